/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A copy of the descriptors of an RDM endpoint's receive queue, by req_id. A completion has only
 * the req_id, and the copy leads from there to the packet's buffer.
 *
 * Once the provider has polled a completion, it posts the req_id and the buffer again, and the NIC
 * may then write another packet there. So a header that was read after the poll counts only if
 * efa_tp_mirror_is_intact() rules that out. The lock of the receive CQ protects a mirror.
 */

#ifndef EFA_TP_DIRECT_RECV_MIRROR_H
#define EFA_TP_DIRECT_RECV_MIRROR_H

#include "direct/layout.h"

/* How many descriptors the NIC is assumed to have started on at most, beyond its completions. */
#define EFA_TP_RECVS_IN_PROGRESS 32

struct efa_tp_mirror {
	const struct efa_tp_provider_wq *wq;
	const struct efa_tp_recv_desc *ring;
	uint16_t mask;
	/* The ring's index of the next descriptor to copy. */
	uint16_t copied;
	/* Completions have been skipped, so `by_id` is wrong until the next update. */
	bool is_stale;
	/* `addr` is 0 for a req_id that has completed. */
	struct efa_tp_recv_desc by_id[];
};

/* Returns NULL for lack of memory. Release the mirror with free(). */
struct efa_tp_mirror *efa_tp_mirror_open(const struct efa_tp_provider_wq *wq,
					 const struct efa_tp_ring_attr *ring);

/* Returns the provider's producer index. */
static inline uint16_t efa_tp_mirror_produced(const struct efa_tp_mirror *mirror)
{
	return atomic_load_explicit(&mirror->wq->produced, memory_order_acquire);
}

/*
 * Copies the descriptors up to the index `produced`. Every completion that the provider had polled
 * when it wrote them must have been passed to efa_tp_mirror_take().
 */
void efa_tp_mirror_update(struct efa_tp_mirror *mirror, uint16_t produced);

/*
 * For a completion. Returns its descriptor, whose `len` is 0 unless the buffer is known to be one
 * of the provider's own packets.
 */
struct efa_tp_recv_desc efa_tp_mirror_take(struct efa_tp_mirror *mirror, uint16_t req_id);

/* Returns whether the provider has posted descriptors that the mirror lacks. */
static inline bool efa_tp_mirror_is_behind(const struct efa_tp_mirror *mirror)
{
	return efa_tp_mirror_produced(mirror) != mirror->copied;
}

/*
 * Returns whether the NIC cannot have used the descriptor's req_id or buffer a second time.
 * `unpolled` is the number of completions in the CQ that the provider has yet to poll.
 */
bool efa_tp_mirror_is_intact(const struct efa_tp_mirror *mirror,
			     const struct efa_tp_recv_desc *taken, uint32_t unpolled);

#endif /* EFA_TP_DIRECT_RECV_MIRROR_H */
