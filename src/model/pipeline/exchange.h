/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes each half to the member of a team that reads its receiver's host. */

#ifndef PIPELINE_EXCHANGE_H
#define PIPELINE_EXCHANGE_H

#include "model/match/event.h"

struct courier {
	const struct job *job;
	/* By endpoint, the member that joins its messages. */
	uint32_t *joiners;
	/* By member. */
	struct packer *bags;
	struct buffer *out, in;
};

void courier_open(struct courier *courier, const struct job *job);

/* Of those before `limit`, it takes the ones for other members, and leaves them as HALF_GONE. */
void courier_collect(struct courier *courier, uint32_t host, struct match_events *match_events,
		     int64_t limit);

/* All members trade. Each half that comes is added to `place(arg, host)`, for the host that told of
 * it. */
void courier_deliver(struct courier *courier,
		     struct match_events *(*place)(void *arg, uint32_t host), void *arg);

void courier_close(struct courier *courier);

#endif /* PIPELINE_EXCHANGE_H */
