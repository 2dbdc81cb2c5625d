/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The state that the handlers of setup events share while one host is read. */

#ifndef TOPOLOGY_SETUP_PASS_H
#define TOPOLOGY_SETUP_PASS_H

#include "model/topology/objects.h"

struct setup_pass {
	struct job *job;
	struct host *host;
	/* The QPs of all hosts so far, and the index of this host's first. */
	struct qp_list *qps;
	size_t first_qp;
	/* When traffic was turned off at a size limit, until efa:record_limit follows; or 0. */
	int64_t traffic_off_time;
	/* Holds the result of setup_text(). */
	struct buffer text;
};

/* Returns a text field, which is valid until the next call. */
static inline const char *setup_text(struct setup_pass *pass, const struct event *event,
				     const char *name)
{
	return field_text(event, name, &pass->text);
}

/* Returns a copy of a text field, which is valid for as long as the job. */
const char *setup_text_copy(struct setup_pass *pass, const struct event *event, const char *name);

/* Returns the host's process with this ID, and adds it if no event has named it yet. */
struct process *setup_process(struct setup_pass *pass, uint32_t id);

#endif /* TOPOLOGY_SETUP_PASS_H */
