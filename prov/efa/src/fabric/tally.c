/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds to an endpoint's rows. One lock costs less than an atomic addition for each word. */

#include "fabric/tally.h"

#include "core/latch.h"

/* Under the lock, like all below. The recorder sees each word whole. */
static inline void add(_Atomic uint64_t *word, uint64_t n)
{
	efa_tp_store(word, efa_tp_load(word) + n);
}

static inline void raise_to(_Atomic uint64_t *word, uint64_t value)
{
	if (efa_tp_unlikely(value > efa_tp_load(word)))
		efa_tp_store(word, value);
}

static inline uint64_t payload(const struct efa_tp_counters *tally, uint8_t kind, uint64_t len)
{
	return kind <= EFA_TP_RECV && len != EFA_TP_NONE64 && len >= tally->prefix ?
		       len - tally->prefix :
		       len;
}

static inline struct efa_tp_size_row *size_row(struct efa_tp_counters *tally, uint8_t kind,
					       uint64_t len)
{
	unsigned int class = efa_tp_size_class(len);

	efa_tp_store(&tally->sizes_used[kind],
		     efa_tp_load(&tally->sizes_used[kind]) | UINT64_C(1) << class);
	return &tally->sizes[kind][class];
}

static EFA_TP_OUTLINE struct efa_tp_peer_row *
new_peer_row(struct efa_tp_counters *tally, uint16_t *place, uint8_t kind, uint32_t peer)
{
	uint32_t used = efa_tp_load(&tally->peers_used);
	struct efa_tp_peer_row *row;

	if (used >= EFA_TP_PEER_ROWS)
		return &tally->peers[kind];
	*place = EFA_TP_COUNTERS_KINDS + used;
	row = &tally->peers[EFA_TP_COUNTERS_KINDS + used];
	row->peer = peer;
	row->kind = kind;
	atomic_store_explicit(&tally->peers_used, used + 1, memory_order_release);
	return row;
}

/* At least half of the places are empty, so the search ends. */
static inline struct efa_tp_peer_row *peer_row(struct efa_tp_counters *tally, uint8_t kind,
					       uint32_t peer)
{
	for (uint32_t at = efa_tp_hash((uint64_t)kind << 32 | peer, EFA_TP_PEER_BITS + 1);; at++) {
		uint16_t *place = &tally->peer_slots[at % efa_tp_count_of(tally->peer_slots)];
		struct efa_tp_peer_row *row = &tally->peers[*place];

		if (efa_tp_unlikely(!*place))
			return new_peer_row(tally, place, kind, peer);
		if (row->peer == peer && row->kind == kind)
			return row;
	}
}

static inline void add_message(struct efa_tp_sums *sums, uint64_t len)
{
	add(&sums->count, 1);
	add(&sums->bytes, len == EFA_TP_NONE64 ? 0 : len);
}

/* Thousands of receives that are always posted would make the sum wrap within weeks. */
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

static inline void note_completion(struct efa_tp_counters *tally, uint64_t now)
{
	if (efa_tp_unlikely(!efa_tp_load(&tally->first)))
		efa_tp_store(&tally->first, now);
	efa_tp_store(&tally->latest, now);
}

void efa_tp_tally_accepted(struct efa_tp_counters *tally, const struct efa_tp_op *op)
{
	efa_tp_latch(&tally->locked);
	if (op->kind == EFA_TP_RECV) {
		add(&tally->posted, 1);
	} else {
		uint64_t len = payload(tally, op->kind, op->len);

		add_message(&size_row(tally, op->kind, len)->sums, len);
		add_message(&peer_row(tally, op->kind, op->peer)->sums, len);
	}
	efa_tp_unlatch(&tally->locked);
}

void efa_tp_tally_done(struct efa_tp_counters *tally, const struct efa_tp_pending_op *began,
		       uint64_t now)
{
	efa_tp_latch(&tally->locked);
	add_latency(size_row(tally, began->kind, payload(tally, began->kind, began->len)),
		    peer_row(tally, began->kind, began->peer), began->time, now);
	note_completion(tally, now);
	efa_tp_unlatch(&tally->locked);
}

void efa_tp_tally_arrived(struct efa_tp_counters *tally, uint8_t kind, uint32_t peer, uint64_t len,
			  uint64_t since, uint64_t now)
{
	struct efa_tp_size_row *by_size;
	struct efa_tp_peer_row *by_peer;

	efa_tp_latch(&tally->locked);
	len = payload(tally, kind, len);
	by_size = size_row(tally, kind, len);
	by_peer = peer_row(tally, kind, peer);
	add_message(&by_size->sums, len);
	add_message(&by_peer->sums, len);
	if (since)
		add_latency(by_size, by_peer, since, now);
	note_completion(tally, now);
	efa_tp_unlatch(&tally->locked);
}

static struct efa_tp_error_row *error_row(struct efa_tp_counters *tally, const struct efa_tp_op *op,
					  bool refused)
{
	struct efa_tp_error_row *row = &tally->errors[EFA_TP_COUNTERS_KINDS];
	uint32_t used = efa_tp_load(&tally->errors_used);

	for (uint32_t i = 0; i < used; i++, row++)
		if (row->status == op->status && row->vendor == op->vendor &&
		    row->kind == op->kind && row->refused == refused)
			return row;
	if (used >= EFA_TP_ERROR_ROWS)
		return &tally->errors[op->kind];
	row->status = op->status;
	row->vendor = op->vendor;
	row->peer = op->peer;
	row->kind = op->kind;
	row->refused = refused;
	atomic_store_explicit(&tally->errors_used, used + 1, memory_order_release);
	return row;
}

void efa_tp_tally_failed(struct efa_tp_counters *tally, const struct efa_tp_op *op, bool refused,
			 uint64_t now)
{
	struct efa_tp_error_row *row;

	efa_tp_latch(&tally->locked);
	row = error_row(tally, op, refused);
	if (!efa_tp_load(&row->first))
		efa_tp_store(&row->first, now);
	efa_tp_store(&row->latest, now);
	add(&row->count, 1);
	if (!efa_tp_is_benign_status(op->status))
		add(&peer_row(tally, op->kind, op->peer)->errors, 1);
	efa_tp_unlatch(&tally->locked);
}

void efa_tp_tally_busy(struct efa_tp_counters *tally, uint8_t kind, uint32_t peer, bool first,
		       uint64_t since, uint64_t now)
{
	struct efa_tp_eagain_row *row = &tally->eagain[kind];
	uint64_t counted;

	efa_tp_latch(&tally->locked);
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
	efa_tp_unlatch(&tally->locked);
}
