/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A chained hash table of pending operations, without allocation. */

#include "fabric/pending.h"

#include "core/latch.h"
#include "fabric/tally.h"

/* How many later operations with the same context are searched for a second that fits. */
#define RIVALS 64

static struct efa_tp_bucket *lock(struct efa_tp_bucket *bucket)
{
	efa_tp_latch(&bucket->locked);
	return bucket;
}

static void unlock(struct efa_tp_bucket *bucket)
{
	efa_tp_unlatch(&bucket->locked);
}

/* Receives hash apart: many may wait with one context while sends with it come and go. */
static struct efa_tp_bucket *lock_bucket(struct efa_tp_pending *pending, uint64_t context,
					 bool receive)
{
	return lock(&pending->buckets[efa_tp_hash(context, EFA_TP_PENDING_BUCKET_BITS) ^ receive]);
}

static uint64_t free_list(uint64_t old, uint32_t first)
{
	return ((old >> 32) + 1) << 32 | first;
}

static EFA_TP_OUTLINE uint32_t get_index(struct efa_tp_pending *pending)
{
	uint64_t old = pending->free;
	uint32_t index;

	while ((index = old))
		if (atomic_compare_exchange_weak(
			    &pending->free, &old,
			    free_list(old, efa_tp_load(&pending->ops[index].next))))
			return index;
	index = pending->used;
	while (index < EFA_TP_PENDING_MAX)
		if (atomic_compare_exchange_weak(&pending->used, &index, index + 1))
			return index + 1;
	return 0;
}

static EFA_TP_OUTLINE void put_index(struct efa_tp_pending *pending, uint32_t index)
{
	uint64_t old = pending->free;

	do
		efa_tp_store(&pending->ops[index].next, old);
	while (!atomic_compare_exchange_weak(&pending->free, &old, free_list(old, index)));
}

/* Under the bucket's lock. */
static inline void remove_op(struct efa_tp_pending *pending, struct efa_tp_bucket *bucket,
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
		put_index(pending, index);
	else
		bucket->spare = index;
}

bool efa_tp_pending_add(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			struct efa_tp_ledger *ledger, uint64_t time)
{
	struct efa_tp_bucket *bucket = lock_bucket(pending, op->context, op->kind == EFA_TP_RECV);
	uint32_t index = bucket->spare ? bucket->spare : get_index(pending);
	struct efa_tp_pending_op *entry = &pending->ops[index];

	if (!index) {
		unlock(bucket);
		return false;
	}
	bucket->spare = 0;
	/* A recorder that sees any of what follows also sees that the entry was freed. */
	EFA_TP_IPC_FENCE(memory_order_release);
	entry->context = op->context;
	entry->tag = op->tag;
	entry->ignore = op->ignore;
	entry->len = op->len;
	entry->ledger = ledger;
	entry->time = time;
	entry->ep = ledger->id;
	entry->peer = op->peer;
	entry->flags = op->flags;
	entry->kind = op->kind;
	entry->entry = op->entry;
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

/* Under the bucket's lock. Removes operation `op` of the endpoint, or with 0 all of them. */
static void remove_matching(struct efa_tp_pending *pending, struct efa_tp_bucket *bucket,
			    const struct efa_tp_ledger *ledger, uint32_t op,
			    efa_tp_release_fn *release)
{
	/* Newest first, since a refused operation has only just come. */
	for (uint32_t previous, index = bucket->tail; index; index = previous) {
		const struct efa_tp_pending_op *entry = &pending->ops[index];

		previous = entry->previous;
		if (entry->ledger != ledger || (op && efa_tp_load(&entry->op) != op))
			continue;
		if (release && entry->entry == EFA_TP_ENTRY_HELD_PEEK)
			release(entry);
		if (!op && efa_tp_tally_of(ledger))
			efa_tp_pending_summary_add(
				&efa_tp_tally_of(ledger)->pending_at_close[entry->kind], entry);
		remove_op(pending, bucket, index);
		if (op)
			return;
	}
}

void efa_tp_pending_withdraw(struct efa_tp_pending *pending, const struct efa_tp_op *op,
			     const struct efa_tp_ledger *ledger)
{
	struct efa_tp_bucket *bucket = lock_bucket(pending, op->context, op->kind == EFA_TP_RECV);

	remove_matching(pending, bucket, ledger, op->op, NULL);
	unlock(bucket);
}

void efa_tp_pending_drop(struct efa_tp_pending *pending, const struct efa_tp_ledger *ledger,
			 efa_tp_release_fn *release)
{
	for (size_t i = 0; i < efa_tp_count_of(pending->buckets); i++) {
		remove_matching(pending, lock(&pending->buckets[i]), ledger, 0, release);
		unlock(&pending->buckets[i]);
	}
}

static bool fits(const struct efa_tp_pending_op *entry, const struct efa_tp_answer *answer)
{
	if (entry->context != answer->context || (entry->kind == EFA_TP_RECV) != answer->receive ||
	    (answer->ledger && entry->ledger != answer->ledger) ||
	    entry->entry == EFA_TP_ENTRY_PEEK_LOOP)
		return false;
	/* A claim takes what a peek found, whatever tag it gives. */
	return !answer->has_tag || entry->flags & EFA_TP_CLAIM ||
	       (entry->flags & EFA_TP_TAGGED && !((entry->tag ^ answer->tag) & ~entry->ignore));
}

int efa_tp_pending_answer(struct efa_tp_pending *pending, const struct efa_tp_answer *answer,
			  struct efa_tp_pending_op *found)
{
	struct efa_tp_bucket *bucket = lock_bucket(pending, answer->context, answer->receive);
	uint32_t first = 0, rivals = 0;
	int count = 0;

	for (uint32_t index = bucket->head; index && count < 2;
	     index = efa_tp_load(&pending->ops[index].next)) {
		const struct efa_tp_pending_op *entry = &pending->ops[index];

		if (fits(entry, answer)) {
			if (!count++)
				first = index;
		} else if (first && entry->context == answer->context && ++rivals > RIVALS) {
			count++;
		}
	}
	if (first) {
		memcpy(found, &pending->ops[first], sizeof(*found));
		if (!(found->flags & EFA_TP_MULTI_RECV ? answer->keep_multi : answer->keep))
			remove_op(pending, bucket, first);
	}
	unlock(bucket);
	return count;
}
