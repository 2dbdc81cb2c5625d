/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Updates the rows of a struct efa_tp_counters. Taking one spinlock costs less than an atomic
 * addition for each word.
 */

#include "fabric/counters.h"

#include "core/spinlock.h"
#include "ipc/pending_table.h"

/* All static functions of this file need the lock held. The store is atomic for the recorder. */
static inline void add(_Atomic uint64_t *word, uint64_t n)
{
	efa_tp_store(word, efa_tp_load(word) + n);
}

static inline void raise_to(_Atomic uint64_t *word, uint64_t value)
{
	if (efa_tp_unlikely(value > efa_tp_load(word)))
		efa_tp_store(word, value);
}

/* Returns the length of a send or a receive without the room of FI_MSG_PREFIX. */
static inline uint64_t payload_len(const struct efa_tp_counters *counters, uint8_t kind,
				   uint64_t len)
{
	return kind <= EFA_TP_RECV && len != EFA_TP_NONE64 && len >= counters->prefix ?
		       len - counters->prefix :
		       len;
}

static inline struct efa_tp_size_row *size_row(struct efa_tp_counters *counters, uint8_t kind,
					       uint64_t len)
{
	unsigned int class = efa_tp_size_class(len);

	efa_tp_store(&counters->sizes_used[kind],
		     efa_tp_load(&counters->sizes_used[kind]) | UINT64_C(1) << class);
	return &counters->sizes[kind][class];
}

static EFA_TP_NOINLINE struct efa_tp_peer_row *
new_peer_row(struct efa_tp_counters *counters, uint16_t *slot, uint8_t kind, uint32_t peer)
{
	uint32_t used = efa_tp_load(&counters->peers_used);
	struct efa_tp_peer_row *row;

	if (used >= EFA_TP_PEER_ROWS)
		return &counters->peers[kind];
	*slot = EFA_TP_COUNTERS_KINDS + used;
	row = &counters->peers[EFA_TP_COUNTERS_KINDS + used];
	row->peer = peer;
	row->kind = kind;
	atomic_store_explicit(&counters->peers_used, used + 1, memory_order_release);
	return row;
}

/* Uses linear probing. At least half of the slots are empty, so the search ends. */
static inline struct efa_tp_peer_row *peer_row(struct efa_tp_counters *counters, uint8_t kind,
					       uint32_t peer)
{
	for (uint32_t at = efa_tp_hash((uint64_t)kind << 32 | peer, EFA_TP_PEER_BITS + 1);; at++) {
		uint16_t *slot =
			&counters->peer_slots[at % efa_tp_array_size(counters->peer_slots)];
		struct efa_tp_peer_row *row = &counters->peers[*slot];

		if (efa_tp_unlikely(!*slot))
			return new_peer_row(counters, slot, kind, peer);
		if (row->peer == peer && row->kind == kind)
			return row;
	}
}

static inline void add_message(struct efa_tp_sums *sums, uint64_t len)
{
	add(&sums->count, 1);
	add(&sums->bytes, len == EFA_TP_NONE64 ? 0 : len);
}

/* The sum saturates. With thousands of receives always posted, it would wrap within weeks. */
static inline void add_time(struct efa_tp_sums *sums, uint64_t ns)
{
	uint64_t sum = efa_tp_load(&sums->sum) + ns;

	efa_tp_store(&sums->sum, sum < ns ? UINT64_MAX : sum);
	raise_to(&sums->inverse_min, ~ns);
	raise_to(&sums->max, ns);
}

static inline void add_latency(struct efa_tp_size_row *by_size, struct efa_tp_peer_row *by_peer,
			       uint64_t since, uint64_t now)
{
	uint64_t ns = now > since ? now - since : 0;

	add_time(&by_size->sums, ns);
	add(&by_size->buckets[efa_tp_bucket_of(ns, EFA_TP_SIZE_PRECISION)], 1);
	add_time(&by_peer->sums, ns);
	add(&by_peer->buckets[efa_tp_bucket_of(ns, EFA_TP_PEER_PRECISION)], 1);
}

static inline void update_completion_times(struct efa_tp_counters *counters, uint64_t now)
{
	if (efa_tp_unlikely(!efa_tp_load(&counters->first)))
		efa_tp_store(&counters->first, now);
	efa_tp_store(&counters->latest, now);
}

void efa_tp_counters_add_accepted(struct efa_tp_counters *counters, const struct efa_tp_op *op)
{
	efa_tp_spin_lock(&counters->locked);
	if (op->kind == EFA_TP_RECV) {
		add(&counters->posted, 1);
	} else {
		uint64_t len = payload_len(counters, op->kind, op->len);

		add_message(&size_row(counters, op->kind, len)->sums, len);
		add_message(&peer_row(counters, op->kind, op->peer)->sums, len);
	}
	efa_tp_spin_unlock(&counters->locked);
}

void efa_tp_counters_add_tx_completion(struct efa_tp_counters *counters,
				       const struct efa_tp_pending_op *posted, uint64_t now)
{
	efa_tp_spin_lock(&counters->locked);
	add_latency(
		size_row(counters, posted->kind, payload_len(counters, posted->kind, posted->len)),
		peer_row(counters, posted->kind, posted->peer), posted->time, now);
	update_completion_times(counters, now);
	efa_tp_spin_unlock(&counters->locked);
}

void efa_tp_counters_add_rx_completion(struct efa_tp_counters *counters, uint8_t kind,
				       uint32_t peer, uint64_t len, uint64_t since, uint64_t now)
{
	struct efa_tp_size_row *by_size;
	struct efa_tp_peer_row *by_peer;

	efa_tp_spin_lock(&counters->locked);
	len = payload_len(counters, kind, len);
	by_size = size_row(counters, kind, len);
	by_peer = peer_row(counters, kind, peer);
	add_message(&by_size->sums, len);
	add_message(&by_peer->sums, len);
	if (since)
		add_latency(by_size, by_peer, since, now);
	update_completion_times(counters, now);
	efa_tp_spin_unlock(&counters->locked);
}

static struct efa_tp_error_row *error_row(struct efa_tp_counters *counters,
					  const struct efa_tp_op *op, bool refused)
{
	struct efa_tp_error_row *row = &counters->errors[EFA_TP_COUNTERS_KINDS];
	uint32_t used = efa_tp_load(&counters->errors_used);

	for (uint32_t i = 0; i < used; i++, row++)
		if (row->status == op->status && row->vendor == op->vendor &&
		    row->kind == op->kind && row->refused == refused)
			return row;
	if (used >= EFA_TP_ERROR_ROWS)
		return &counters->errors[op->kind];
	row->status = op->status;
	row->vendor = op->vendor;
	row->peer = op->peer;
	row->kind = op->kind;
	row->refused = refused;
	atomic_store_explicit(&counters->errors_used, used + 1, memory_order_release);
	return row;
}

void efa_tp_counters_add_error(struct efa_tp_counters *counters, const struct efa_tp_op *op,
			       bool refused, uint64_t now)
{
	struct efa_tp_error_row *row;

	efa_tp_spin_lock(&counters->locked);
	row = error_row(counters, op, refused);
	if (!efa_tp_load(&row->first))
		efa_tp_store(&row->first, now);
	efa_tp_store(&row->latest, now);
	add(&row->count, 1);
	if (!efa_tp_is_benign_status(op->status, op->vendor))
		add(&peer_row(counters, op->kind, op->peer)->errors, 1);
	efa_tp_spin_unlock(&counters->locked);
}

void efa_tp_counters_add_eagain(struct efa_tp_counters *counters, uint8_t kind, uint32_t peer,
				bool first, uint64_t since, uint64_t now)
{
	struct efa_tp_eagain_row *row = &counters->eagain[kind];
	uint64_t counted;

	efa_tp_spin_lock(&counters->locked);
	counted = efa_tp_load(&row->latest) > since ? efa_tp_load(&row->latest) : since;
	add(&row->spins, first);
	add(&row->calls, 1);
	efa_tp_store(&row->since, since);
	efa_tp_store(&row->peer, peer);
	if (now > counted) {
		add(&row->duration, now - counted);
		raise_to(&row->longest, now - since);
		efa_tp_store(&row->latest, now);
	}
	efa_tp_spin_unlock(&counters->locked);
}
