/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Works out the msg_id that the provider gives to each send of an RDM endpoint. The header of a
 * sent packet is not seen, but the provider simply counts the sends and atomics that it accepts for
 * each peer. Counting here, and not in the trace, keeps the number right in a trace that starts
 * late or has lost events.
 */

#ifndef EFA_TP_DIRECT_MSG_IDS_H
#define EFA_TP_DIRECT_MSG_IDS_H

#include "core/base.h"

/* Sends to a higher fi_addr_t are not numbered. */
#define EFA_TP_NUMBERED_PEERS (1U << 20)

/* A peer's word has the accepted calls in its high half, and the calls in progress in its low. */
#define EFA_TP_MSG_ID_SHIFT 32

struct efa_tp_msg_ids {
	/* In the list of all endpoints that are numbered. Under the setup lock. */
	struct efa_tp_msg_ids *next;
	/* The provider's struct fid_av. */
	const void *av;
	/* By fi_addr_t. A page uses no memory until it is touched. */
	_Atomic uint64_t peers[EFA_TP_NUMBERED_PEERS];
};

/* Returns NULL for lack of memory. */
struct efa_tp_msg_ids *efa_tp_msg_ids_open(const void *av);

/* `ids` may be NULL. */
void efa_tp_msg_ids_close(struct efa_tp_msg_ids *ids);

/* For fi_av_remove(), after which the count starts again. Call with the setup lock held. */
void efa_tp_msg_ids_forget_peer(const void *av, uint64_t peer);

/* Call before the provider, for an `op` whose `peer` is set. */
EFA_TP_INLINE void efa_tp_msg_ids_begin(struct efa_tp_msg_ids *ids, struct efa_tp_op *op)
{
	uint64_t word;

	op->msg_id = EFA_TP_NONE32;
	op->numbering = EFA_TP_UNNUMBERED;
	if (!ids || op->peer >= EFA_TP_NUMBERED_PEERS)
		return;
	word = atomic_fetch_add_explicit(&ids->peers[op->peer], 1, memory_order_acquire);
	op->msg_id = word >> EFA_TP_MSG_ID_SHIFT;
	op->numbering = (uint32_t)word ? EFA_TP_NUMBERED_AT_LEAST : EFA_TP_NUMBERED_EXACTLY;
}

/* Call after the provider. If another thread's call overlapped, either may have been first. */
EFA_TP_INLINE void efa_tp_msg_ids_end(struct efa_tp_msg_ids *ids, struct efa_tp_op *op,
				      bool accepted)
{
	uint64_t word;

	if (op->numbering == EFA_TP_UNNUMBERED)
		return;
	word = atomic_fetch_add_explicit(&ids->peers[op->peer],
					 ((uint64_t)accepted << EFA_TP_MSG_ID_SHIFT) - 1,
					 memory_order_release);
	if (word != ((uint64_t)op->msg_id << EFA_TP_MSG_ID_SHIFT | 1))
		op->numbering = EFA_TP_NUMBERED_AT_LEAST;
}

#endif /* EFA_TP_DIRECT_MSG_IDS_H */
