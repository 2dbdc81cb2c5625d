/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A chained hash table of pending operations, keyed by context. It never allocates memory. */

#include "fabric/pending.h"

#include "core/spinlock.h"
#include "fabric/counters.h"
#include "ipc/counters.h"

/*
 * After a match, the search looks for a second one. It gives up, and reports an ambiguous match,
 * after this many operations that have the same context but do not match.
 */
#define MAX_MISMATCHES 64

static struct efa_tp_pending_bucket *lock(struct efa_tp_pending_bucket *bucket)
{
	efa_tp_spin_lock(&bucket->locked);
	return bucket;
}

static void unlock(struct efa_tp_pending_bucket *bucket)
{
	efa_tp_spin_unlock(&bucket->locked);
}

/*
 * Receives use another bucket than transmits with the same context. Many receives can be pending
 * with one context, and a send with that context should not have to search them.
 */
static struct efa_tp_pending_bucket *lock_bucket(struct efa_tp_pending *pending, uint64_t context,
						 bool receive)
{
	return lock(&pending->buckets[efa_tp_hash(context, EFA_TP_PENDING_BUCKET_BITS) ^ receive]);
}

/* Returns the next value of efa_tp_pending.free, for a list that starts at the index `first`. */
static uint64_t new_free_head(uint64_t old, uint32_t first)
{
	return ((old >> 32) + 1) << 32 | first;
}

/* Returns the index of a free entry, or 0 if the table is full. Needs no lock. */
static EFA_TP_NOINLINE uint32_t alloc_index(struct efa_tp_pending *pending)
{
	uint64_t old = pending->free;
	uint32_t index;

	while ((index = old))
		if (atomic_compare_exchange_weak(
			    &pending->free, &old,
			    new_free_head(old, efa_tp_load(&pending->ops[index].next))))
			return index;
	index = pending->used;
	while (index < EFA_TP_PENDING_MAX)
		if (atomic_compare_exchange_weak(&pending->used, &index, index + 1))
			return index + 1;
	return 0;
}

static EFA_TP_NOINLINE void free_index(struct efa_tp_pending *pending, uint32_t index)
{
	uint64_t old = pending->free;

	do
		efa_tp_store(&pending->ops[index].next, old);
	while (!atomic_compare_exchange_weak(&pending->free, &old, new_free_head(old, index)));
}

/* Under the bucket's lock. */
static inline void remove_op(struct efa_tp_pending *pending, struct efa_tp_pending_bucket *bucket,
			     uint32_t index)
{
	uint32_t next = efa_tp_load(&pending->ops[index].next);
	uint32_t previous = pending->ops[index].previous;

	efa_tp_store(&pending->ops[index].op, 0);
	if (previous)
		efa_tp_store(&pending->ops[previous].next, next);
	else
		bucket->head = next;
	if (next)
		pending->ops[next].previous = previous;
	else
		bucket->tail = previous;

	if (bucket->spare)
		free_index(pending, index);
	else
		bucket->spare = index;
}

bool efa_tp_pending_add(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			struct efa_tp_fid_state *ep_state, uint64_t time)
{
	struct efa_tp_pending_bucket *bucket =
		lock_bucket(pending, op->context, op->kind == EFA_TP_RECV);
	uint32_t index = bucket->spare ? bucket->spare : alloc_index(pending);
	struct efa_tp_pending_op *entry = &pending->ops[index];

	if (!index) {
		unlock(bucket);
		return false;
	}
	bucket->spare = 0;
	/* A recorder that sees any of the stores below must also see that `op` was set to 0. */
	EFA_TP_IPC_FENCE(memory_order_release);
	entry->context = op->context;
	entry->tag = op->tag;
	entry->ignore = op->ignore;
	entry->len = op->len;
	entry->ep_state = ep_state;
	entry->time = time;
	entry->ep = ep_state->id;
	entry->peer = op->peer;
	entry->flags = op->flags;
	entry->kind = op->kind;
	entry->entry_type = op->entry_type;
	entry->previous = bucket->tail;
	efa_tp_store(&entry->next, 0);
	atomic_store_explicit(&entry->op, op->op, memory_order_release);

	if (bucket->tail)
		efa_tp_store(&pending->ops[bucket->tail].next, index);
	else
		bucket->head = index;
	bucket->tail = index;
	unlock(bucket);
	return true;
}

/*
 * Under the bucket's lock. Removes the endpoint's operation `op`, or all its operations if `op` is
 * 0.
 */
static void remove_matching(struct efa_tp_pending *pending, struct efa_tp_pending_bucket *bucket,
			    const struct efa_tp_fid_state *ep_state, uint32_t op,
			    efa_tp_pending_op_fn *on_deferred_peek)
{
	/* Search newest first, since a refused operation has only just been added. */
	for (uint32_t previous, index = bucket->tail; index; index = previous) {
		const struct efa_tp_pending_op *entry = &pending->ops[index];

		previous = entry->previous;
		if (entry->ep_state != ep_state || (op && efa_tp_load(&entry->op) != op))
			continue;
		if (on_deferred_peek && entry->entry_type == EFA_TP_ENTRY_DEFERRED_PEEK)
			on_deferred_peek(entry);
		if (!op && efa_tp_counters_of(ep_state))
			efa_tp_pending_summary_add(
				&efa_tp_counters_of(ep_state)->pending_at_close[entry->kind],
				entry);
		remove_op(pending, bucket, index);
		if (op)
			return;
	}
}

void efa_tp_pending_remove(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			   const struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_pending_bucket *bucket =
		lock_bucket(pending, op->context, op->kind == EFA_TP_RECV);

	remove_matching(pending, bucket, ep_state, op->op, NULL);
	unlock(bucket);
}

void efa_tp_pending_remove_ep(struct efa_tp_pending *pending,
			      const struct efa_tp_fid_state *ep_state,
			      efa_tp_pending_op_fn *on_deferred_peek)
{
	for (size_t i = 0; i < efa_tp_array_size(pending->buckets); i++) {
		remove_matching(pending, lock(&pending->buckets[i]), ep_state, 0, on_deferred_peek);
		unlock(&pending->buckets[i]);
	}
}

static bool matches(const struct efa_tp_pending_op *entry, const struct efa_tp_pending_query *query)
{
	if (entry->context != query->context || (entry->kind == EFA_TP_RECV) != query->receive ||
	    (query->ep_state && entry->ep_state != query->ep_state) ||
	    entry->entry_type == EFA_TP_ENTRY_PEEK_LOOP)
		return false;
	/* An FI_CLAIM receive gets the message that a peek found, whatever its own tag is. */
	return !query->has_tag || entry->flags & EFA_TP_CLAIM ||
	       (entry->flags & EFA_TP_TAGGED && !((entry->tag ^ query->tag) & ~entry->ignore));
}

int efa_tp_pending_match(struct efa_tp_pending *pending, const struct efa_tp_pending_query *query,
			 struct efa_tp_pending_op *found)
{
	struct efa_tp_pending_bucket *bucket = lock_bucket(pending, query->context, query->receive);
	uint32_t first = 0, mismatches = 0;
	int count = 0;

	for (uint32_t index = bucket->head; index && count < 2;
	     index = efa_tp_load(&pending->ops[index].next)) {
		const struct efa_tp_pending_op *entry = &pending->ops[index];

		if (matches(entry, query)) {
			if (!count++)
				first = index;
		} else if (first && entry->context == query->context &&
			   ++mismatches > MAX_MISMATCHES) {
			count++;
		}
	}
	if (first) {
		memcpy(found, &pending->ops[first], sizeof(*found));
		if (!(found->flags & EFA_TP_MULTI_RECV ? query->keep_multi : query->keep))
			remove_op(pending, bucket, first);
	}
	unlock(bucket);
	return count;
}
