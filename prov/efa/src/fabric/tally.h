/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counting, for `record --level counters`. Times are readings of the trace's clock. */

#ifndef EFA_TP_TALLY_H
#define EFA_TP_TALLY_H

#include "core/ledger.h"
#include "ipc/counters.h"

/* Returns NULL unless the ledger's object is being counted. */
static inline struct efa_tp_counters *efa_tp_tally_of(const struct efa_tp_ledger *ledger)
{
	return efa_tp_load(&ledger->tally);
}

/* libfabric has accepted an operation. Of a receive, only its end tells the size. */
void efa_tp_tally_accepted(struct efa_tp_counters *tally, const struct efa_tp_op *op);

/* A send, a read, a write or an atomic has succeeded. */
void efa_tp_tally_done(struct efa_tp_counters *tally, const struct efa_tp_pending_op *began,
		       uint64_t now);

/* A message or a peer's write has come. With `since` 0, it has no latency. */
void efa_tp_tally_arrived(struct efa_tp_counters *tally, uint8_t kind, uint32_t peer, uint64_t len,
			  uint64_t since, uint64_t now);

/* Takes `kind`, `peer`, `status` and `vendor` of an error completion, or of a `refused` call. */
void efa_tp_tally_failed(struct efa_tp_counters *tally, const struct efa_tp_op *op, bool refused,
			 uint64_t now);

/* A call has got -FI_EAGAIN, as have all in its direction from `since` on. */
void efa_tp_tally_busy(struct efa_tp_counters *tally, uint8_t kind, uint32_t peer, bool first,
		       uint64_t since, uint64_t now);

#endif /* EFA_TP_TALLY_H */
