/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the transfers of each NIC that are slow beside those of the other NICs. A busy host delays
 * some transfers, but only a slow NIC delays the fastest. Each slow transfer shows at both of its
 * NICs, and rules/slow_nic.c decides between them.
 */

#ifndef DOCTOR_STATE_SLOW_TRANSFERS_H
#define DOCTOR_STATE_SLOW_TRANSFERS_H

#include "analysis/doctor/state/rank_state.h"

/* One NIC's transfers of one measure, role and size class, which are all slow. */
struct slow_class {
	const struct latency_stats *stats;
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

/* Sets nic_stats.slow. */
void slow_transfers_derive(struct job_state *state);

#endif /* DOCTOR_STATE_SLOW_TRANSFERS_H */
