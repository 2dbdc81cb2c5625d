/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A ring that saves a value for each WR, from its post until its completion.
 *
 * A NIC completes WRs mostly in the order of posting, so a ring is faster than a hash table. One
 * thread may post while another polls. The provider's locks serialize the posting threads, and the
 * polling threads. Every call on a ring must pass the same `size` of value, a multiple of 8.
 */

#ifndef EFA_TP_VERBS_WR_RING_H
#define EFA_TP_VERBS_WR_RING_H

#include <string.h>

#include "core/base.h"

/* The depth of a NIC's largest queue. */
#define EFA_TP_RING_SIZE 32768U

/* A ring does not fit the innermost caches, so each end prefetches this many entries ahead. */
#define EFA_TP_RING_PREFETCH 8

struct efa_tp_ring_entry {
	/* Atomic, because a search may read an entry that efa_tp_ring_undo_push() has freed. */
	_Atomic uint64_t wr_id;
	char value[];
};

struct efa_tp_ring {
	/* Free-running indices of the oldest entry, and of the next free one. */
	_Atomic uint32_t head, tail;
	uint64_t slots[];
};

static inline size_t efa_tp_ring_bytes(size_t size)
{
	return sizeof(struct efa_tp_ring) +
	       EFA_TP_RING_SIZE * (sizeof(struct efa_tp_ring_entry) + size);
}

static inline struct efa_tp_ring_entry *efa_tp_ring_at(struct efa_tp_ring *ring, uint32_t index,
						       size_t size)
{
	return (void *)((char *)ring->slots +
			index % EFA_TP_RING_SIZE * (sizeof(struct efa_tp_ring_entry) + size));
}

static inline void efa_tp_ring_entry_set(struct efa_tp_ring_entry *slot, uint64_t wr_id,
					 const void *value, size_t size)
{
	memcpy(slot->value, value, size);
	efa_tp_store(&slot->wr_id, wr_id);
}

/*
 * Returns false if the ring is full. Call it before the post, since another thread may poll the
 * completion immediately.
 */
static inline bool efa_tp_ring_push(struct efa_tp_ring *ring, uint64_t wr_id, const void *value,
				    size_t size)
{
	uint32_t tail = efa_tp_load(&ring->tail);

	if (tail - atomic_load_explicit(&ring->head, memory_order_acquire) >= EFA_TP_RING_SIZE)
		return false;
	efa_tp_ring_entry_set(efa_tp_ring_at(ring, tail, size), wr_id, value, size);
	atomic_store_explicit(&ring->tail, tail + 1, memory_order_release);
	__builtin_prefetch(efa_tp_ring_at(ring, tail + EFA_TP_RING_PREFETCH, size), 1);
	return true;
}

/* Removes the newest `count` entries, whose WRs the NIC refused. */
static inline void efa_tp_ring_undo_push(struct efa_tp_ring *ring, uint32_t count)
{
	uint32_t tail = efa_tp_load(&ring->tail);
	uint32_t used = tail - atomic_load_explicit(&ring->head, memory_order_acquire);

	if ((int32_t)used > 0)
		atomic_store_explicit(&ring->tail, tail - (count < used ? count : used),
				      memory_order_release);
}

/*
 * Removes the oldest entry with this wr_id, and copies its value. Returns false if there is none.
 */
static inline bool efa_tp_ring_remove(struct efa_tp_ring *ring, uint64_t wr_id, void *value,
				      size_t size)
{
	uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
	uint32_t head = efa_tp_load(&ring->head);

	for (uint32_t index = head; (int32_t)(tail - index) > 0; index++) {
		struct efa_tp_ring_entry *slot = efa_tp_ring_at(ring, index, size);

		if (efa_tp_load(&slot->wr_id) != wr_id)
			continue;
		memcpy(value, slot->value, size);
		/*
		 * Shift the older entries into the hole, so that a stuck WR does not pin the head.
		 */
		for (; index != head; index--) {
			struct efa_tp_ring_entry *older = efa_tp_ring_at(ring, index - 1, size);

			efa_tp_ring_entry_set(slot, efa_tp_load(&older->wr_id), older->value, size);
			slot = older;
		}
		atomic_store_explicit(&ring->head, head + 1, memory_order_release);
		__builtin_prefetch(efa_tp_ring_at(ring, head + EFA_TP_RING_PREFETCH, size));
		return true;
	}
	return false;
}

#endif /* EFA_TP_VERBS_WR_RING_H */
