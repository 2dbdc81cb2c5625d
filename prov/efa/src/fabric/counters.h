/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Keeps the totals and latency histograms that the recorder emits as efa:count_* events. All times
 * are in the trace's clock. For libfabric's own counter objects, see fabric/cntr.h.
 */

#ifndef EFA_TP_FABRIC_COUNTERS_H
#define EFA_TP_FABRIC_COUNTERS_H

#include "core/fid_state.h"
#include "ipc/counters.h"

/* Returns the counters of an endpoint or a CQ, or NULL if none are kept. */
static inline struct efa_tp_counters *efa_tp_counters_of(const struct efa_tp_fid_state *state)
{
	return efa_tp_load(&state->counters);
}

/* Counts an accepted operation. A receive's size is not known yet, so it only counts as posted. */
void efa_tp_counters_add_accepted(struct efa_tp_counters *counters, const struct efa_tp_op *op);

/* Adds the latency of a send, read, write or atomic that has succeeded. */
void efa_tp_counters_add_tx_completion(struct efa_tp_counters *counters,
				       const struct efa_tp_pending_op *posted, uint64_t now);

/*
 * Counts a received message or a peer's write. `since` is when it was posted, or 0 for no latency.
 */
void efa_tp_counters_add_rx_completion(struct efa_tp_counters *counters, uint8_t kind,
				       uint32_t peer, uint64_t len, uint64_t since, uint64_t now);

/*
 * Counts an error completion, or with `refused` a failed call. Reads only `kind`, `peer`, `status`
 * and `vendor` of `op`.
 */
void efa_tp_counters_add_error(struct efa_tp_counters *counters, const struct efa_tp_op *op,
			       bool refused, uint64_t now);

/* Counts a call that got -FI_EAGAIN, in a spin that began at `since`. `first` starts a new spin. */
void efa_tp_counters_add_eagain(struct efa_tp_counters *counters, uint8_t kind, uint32_t peer,
				bool first, uint64_t since, uint64_t now);

#endif /* EFA_TP_FABRIC_COUNTERS_H */
