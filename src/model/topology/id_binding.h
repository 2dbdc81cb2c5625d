/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a reusable number, such as an fi_addr_t or a QP number, stood for at each time. */

#ifndef TOPOLOGY_ID_BINDING_H
#define TOPOLOGY_ID_BINDING_H

#include "model/topology/job.h"

/*
 * One meaning of a number that may be reused. Times are on the clock of the host that told of it.
 */
struct id_binding {
	int64_t since;
	/* Of an address: a hash of its text. Of a handle: the GID. Of a queue pair: its key. */
	uint64_t value;
	uint32_t peer;
	struct id_binding *earlier;
};

/* Returns NULL if it is there already. */
struct id_binding *id_binding_add(struct job *job, struct hash_table *index, uint64_t a, uint64_t b,
				  int64_t since, uint64_t value);

/* The one at `time`, or else the first, or NULL. Lowers `*until` to when the next begins. */
const struct id_binding *id_binding_at(const struct id_binding *latest, int64_t time,
				       int64_t *until);

#endif /* TOPOLOGY_ID_BINDING_H */
