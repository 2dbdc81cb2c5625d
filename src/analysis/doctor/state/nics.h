/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums up the endpoints' traffic and latencies by NIC. */

#ifndef DOCTOR_STATE_NICS_H
#define DOCTOR_STATE_NICS_H

#include "analysis/doctor/state/rank_state.h"

struct nic_stats {
	/* The NIC's first endpoint in the order of the ranks. */
	const struct endpoint *endpoint;
	uint64_t completed_ops;
	/* The bytes that those operations moved through the NIC, in either direction. */
	uint64_t bytes;
	struct latency_stats latencies[LATENCY_SIZE_CLASSES];
};

void nics_derive(struct job_state *state);

/* Returns NULL if no endpoint uses the NIC. */
const struct nic_stats *nic_stats_of(const struct job_state *state, const struct nic *nic);

#endif /* DOCTOR_STATE_NICS_H */
