/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The fastest message from each host to each other host. A clock's error lengthens the times in one
 * direction as much as it shortens those in the other, so it cannot make both directions slow.
 */

#ifndef DOCTOR_EVIDENCE_HOST_LATENCIES_H
#define DOCTOR_EVIDENCE_HOST_LATENCIES_H

#include "base/pack.h"

/* The messages from one host to another for which the receiver was polling. */
struct host_latency {
	/* The numbers of the two hosts. */
	uint32_t from, to;
	uint64_t count;
	int64_t min_ns;
};

/* Here and below, `table` holds struct host_latency by `from` and `to`, and owns them. */
void host_latencies_add(struct hash_table *table, const struct host_latency *part);

/* Adds all of `part` to `table`, and frees `part`. */
void host_latencies_merge(struct hash_table *table, struct hash_table *part);

/* Unpacking adds to `table`. */
void host_latencies_pack(struct packer *packer, struct hash_table *table);

#endif /* DOCTOR_EVIDENCE_HOST_LATENCIES_H */
