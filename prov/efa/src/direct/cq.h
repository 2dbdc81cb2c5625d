/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Follows the ring of one CQ, without ever writing to it. Each call that may poll the CQ is
 * enclosed by two steps:
 *
 * - efa_tp_direct_cq_read_ahead() decodes the entries that wait in the ring. The provider has not
 *   polled them, so they and their packets are still intact.
 * - efa_tp_direct_cq_emit() emits the events of the entries that the provider has polled since.
 *   It decodes those that came in between, and checks that the NIC has not written over them.
 *
 * If the provider's consumer index was not found, the second step emits all that is in the ring.
 */

#ifndef EFA_TP_DIRECT_CQ_H
#define EFA_TP_DIRECT_CQ_H

#include "direct/layout.h"
#include "direct/recv_mirror.h"
#include "verbs/pkt_event.h"

/* More than the 50 entries that one poll of the provider takes by default. A power of two. */
#define EFA_TP_READ_AHEAD 64

/* A QP that completes on a CQ. Its owner fills in the first two members. */
struct efa_tp_cq_member {
	const struct efa_tp_qp *qp;
	/* NULL unless the QP receives RDM packets on this CQ. */
	struct efa_tp_mirror *mirror;
	struct efa_tp_cq_member *next, *next_with_mirror;
};

struct efa_tp_decoded_cqe {
	/* Its `ep_state` is NULL if the entry is of no known QP. */
	struct efa_tp_pkt_event event;
	/* The packet has a header, which could not be read. */
	bool lacks_header;
};

/* Pooled, since a thread may poll one CQ of an endpoint while another thread closes the other. */
struct efa_tp_direct_cq {
	struct efa_tp_pool pool;
	const char *ring;
	uint32_t entry_size, size;
	/* NULL if the provider's struct was not found. */
	const struct efa_tp_provider_cq *provider;
	/* Entries have the GID of a sender without an address handle. */
	bool has_gids;

	/* Protects the rest. The atomic members are also read without it. */
	atomic_bool lock;
	/* Entries were skipped while no event was enabled. */
	atomic_bool was_idle;
	/* So far, no event is enabled, and the provider's index alone will say where to go on. */
	atomic_bool is_paused;
	/* Free-running indices of the next entry to emit, and of the next to decode. */
	_Atomic uint32_t emitted, decoded;
	/* Without `provider`: a copy of the entry before `emitted`, which changes in a lap. */
	uint8_t previous[sizeof(struct efa_tp_cqe)];
	/* While there is no member, the CQ may be closed, and its memory is not touched. */
	struct efa_tp_cq_member *members, *members_with_mirror;
	/* The entries from `emitted` to `decoded`. */
	struct efa_tp_decoded_cqe ahead[EFA_TP_READ_AHEAD];
};

/* Returns NULL if the ring has an unknown format, or for lack of memory. */
struct efa_tp_direct_cq *efa_tp_direct_cq_open(struct ibv_cq *ibv_cq, const void *cq_fid);

/* Call once the CQ has no member. `cq` may be NULL. */
void efa_tp_direct_cq_close(struct efa_tp_direct_cq *cq);

/* Returns false for lack of memory. */
bool efa_tp_direct_cq_add(struct efa_tp_direct_cq *cq, struct efa_tp_cq_member *member);

/* Call before the QP is destroyed. Its entries that remain in the ring get no event. */
void efa_tp_direct_cq_remove(struct efa_tp_direct_cq *cq, struct efa_tp_cq_member *member);

/* The two steps. They are safe on a CQ that another thread closes. */
void efa_tp_direct_cq_read_ahead(struct efa_tp_direct_cq *cq);
void efa_tp_direct_cq_emit(struct efa_tp_direct_cq *cq);

EFA_TP_INLINE bool efa_tp_direct_events_enabled(void)
{
	return efa_tracepoint_enabled(packet_recv) || efa_tracepoint_enabled(packet_recv_ids) ||
	       efa_tracepoint_enabled(packet_remote_write) ||
	       efa_tracepoint_enabled(packet_source) || efa_tracepoint_enabled(packet_done) ||
	       efa_tracepoint_enabled(packet_error);
}

EFA_TP_INLINE const struct efa_tp_cqe *efa_tp_direct_cq_entry(const struct efa_tp_direct_cq *cq,
							      uint32_t index)
{
	return (const void *)(cq->ring + (size_t)(index & (cq->size - 1)) * cq->entry_size);
}

/* Returns whether the entry with this index is in its slot, as far as the phase bit shows. */
EFA_TP_INLINE bool efa_tp_direct_cq_has(const struct efa_tp_direct_cq *cq, uint32_t index)
{
	uint8_t flags =
		__atomic_load_n(&efa_tp_direct_cq_entry(cq, index)->flags, __ATOMIC_RELAXED);

	return (flags & EFA_TP_CQE_PHASE) == !(index & cq->size);
}

/* Whether each step has anything to do. They take no lock, so the CQ must stay open meanwhile. */
EFA_TP_INLINE bool efa_tp_direct_cq_can_read_ahead(const struct efa_tp_direct_cq *cq)
{
	return efa_tp_load(&cq->was_idle) ? efa_tp_direct_events_enabled() :
					    efa_tp_direct_cq_has(cq, efa_tp_load(&cq->decoded));
}

EFA_TP_INLINE bool efa_tp_direct_cq_can_emit(const struct efa_tp_direct_cq *cq)
{
	uint32_t emitted = atomic_load_explicit(&cq->emitted, memory_order_acquire);

	if (efa_tp_unlikely(!cq->provider))
		return efa_tp_direct_cq_has(cq, emitted) || !efa_tp_direct_cq_has(cq, emitted - 1);
	return efa_tp_load(&cq->provider->consumed) != (uint16_t)emitted;
}

#endif /* EFA_TP_DIRECT_CQ_H */
