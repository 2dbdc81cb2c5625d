/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of the replay's state that belongs to headerless.c. */

#ifndef FABRIC_HEADERLESS_STATE_H
#define FABRIC_HEADERLESS_STATE_H

#include <sys/queue.h>

#include "model/fabric/types.h"

/* The packets whose completions the application has not read yet, oldest first. */
struct headerless_queue {
	STAILQ_HEAD(, headerless_packet) list;
	size_t count;
	/* The first packet is known to be the one that causes the next completion. */
	bool is_in_sync;
};

struct ep_headerless {
	struct headerless_queue sends;
	/* Only the first endpoint on a CQ uses this queue, for the writes to all of them. */
	struct headerless_queue writes;
};

static inline void ep_headerless_init(struct ep_headerless *headerless)
{
	STAILQ_INIT(&headerless->sends.list);
	STAILQ_INIT(&headerless->writes.list);
	headerless->sends.is_in_sync = headerless->writes.is_in_sync = true;
}

#endif /* FABRIC_HEADERLESS_STATE_H */
