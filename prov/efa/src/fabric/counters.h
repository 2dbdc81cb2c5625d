/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counting, for `record --level counters`. Times are readings of the trace's clock. */

#ifndef EFA_TP_FABRIC_COUNTERS_H
#define EFA_TP_FABRIC_COUNTERS_H

#include "core/fid_state.h"
#include "ipc/counters.h"

/* Returns NULL unless the ledger's object is being counted. */
static inline struct efa_tp_counters *efa_tp_counters_of(const struct efa_tp_fid_state *state)
{
	return efa_tp_load(&state->counters);
}

/* libfabric has accepted an operation. Of a receive, only its end tells the size. */
void efa_tp_counters_add_accepted(struct efa_tp_counters *counters, const struct efa_tp_op *op);

/* A send, a read, a write or an atomic has succeeded. */
void efa_tp_counters_add_tx_completion(struct efa_tp_counters *counters,
				       const struct efa_tp_pending_op *posted, uint64_t now);

/* A message or a peer's write has come. With `since` 0, it has no latency. */
void efa_tp_counters_add_rx_completion(struct efa_tp_counters *counters, uint8_t kind,
				       uint32_t peer, uint64_t len, uint64_t since, uint64_t now);

/* Takes `kind`, `peer`, `status` and `vendor` of an error completion, or of a `refused` call. */
void efa_tp_counters_add_error(struct efa_tp_counters *counters, const struct efa_tp_op *op,
			       bool refused, uint64_t now);

/* A call has got -FI_EAGAIN, as have all in its direction from `since` on. */
void efa_tp_counters_add_eagain(struct efa_tp_counters *counters, uint8_t kind, uint32_t peer,
				bool first, uint64_t since, uint64_t now);

#endif /* EFA_TP_FABRIC_COUNTERS_H */
