/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums up the endpoints' traffic and latencies by NIC. */

#ifndef DOCTOR_STATE_NICS_H
#define DOCTOR_STATE_NICS_H

#include "analysis/doctor/state/rank_state.h"

/* One NIC's transfers of one measure, role and size class, which are all slow. */
struct slow_class {
	const struct latency_stats *stats;
	/* The lowest and the highest GID at the other end, which are equal if there is only one. */
	uint64_t peers[2];
	/* The least that the fastest took, and the most that the median NIC's did. */
	int64_t least_ns, norm_ns;
	/* The time that they lost. */
	double excess_ns;
	/* Another NIC of the process is much faster, so neither end just polls late. */
	bool has_fast_sibling;
};

struct slow_transfers {
	struct slow_class *classes;
	size_t class_count;
	/* The fastest transfer that the NIC initiated, or 0 if it has no class with REPEATS. */
	int64_t fastest_ns;
};

struct nic_stats {
	/* The NIC's first endpoint in the order of the ranks. */
	const struct endpoint *endpoint;
	uint64_t completed_ops;
	/* The bytes that those operations moved through the NIC, in either direction. */
	uint64_t bytes;
	/* By enum latency_measure: a bit for each size class that has latencies, in either role. */
	uint64_t size_classes[LATENCY_MEASURES];
	/* slow_transfers.c */
	struct slow_transfers slow;
};

void nics_derive(struct job_state *state);

/* Returns NULL if no endpoint uses the NIC. */
const struct nic_stats *nic_stats_of(const struct job_state *state, const struct nic *nic);

/* Returns NULL if the NIC has no such latencies. `nic` may be NULL. */
static inline const struct latency_stats *nic_latencies(const struct job_state *state,
							const struct nic_stats *nic,
							enum latency_measure measure,
							enum nic_role role, unsigned int size_class)
{
	if (!nic || !(nic->size_classes[measure] >> size_class & 1))
		return NULL;
	return latency_stats_find(
		&state->evidence->latencies,
		(struct latency_key){ nic->endpoint->gid, measure, role, size_class });
}

#endif /* DOCTOR_STATE_NICS_H */
