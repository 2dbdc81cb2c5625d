/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a reusable number, such as an fi_addr_t or a QP number, stood for at each time. */

#ifndef TOPOLOGY_ID_BINDING_H
#define TOPOLOGY_ID_BINDING_H

#include "model/topology/job.h"

/* One meaning of a reusable number. Times are on the clock of the host whose event gave it. */
struct id_binding {
	/* When the number got this meaning. */
	int64_t since;
	/* An fi_addr_t has address_hash(), an address handle its GID's hash, and a QP its qkey. */
	uint64_t value;
	/* The peer behind an fi_addr_t or a QP. */
	uint32_t peer;
	/* The number's previous meaning, or NULL. */
	struct id_binding *earlier;
};

/* Adds a meaning to the number with the key `a`, `b` in `index`. Returns NULL if it is a repeat. */
struct id_binding *id_binding_add(struct job *job, struct hash_table *index, uint64_t a, uint64_t b,
				  int64_t since, uint64_t value);

/*
 * Returns the binding that was in effect at `time`, or the earliest if none was yet, or NULL if
 * `latest` is. Lowers `*until` to the time when the next binding takes effect.
 */
const struct id_binding *id_binding_at(const struct id_binding *latest, int64_t time,
				       int64_t *until);

#endif /* TOPOLOGY_ID_BINDING_H */
