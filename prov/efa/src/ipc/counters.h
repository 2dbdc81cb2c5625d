/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of an endpoint's counts: one flat block of shared memory, all zeros at first.
 *
 * The process only adds, and the recorder only reads, without the lock. Pages that no
 * count has touched cost nothing, so the recorder reads only what is marked as used.
 */

#ifndef EFA_TP_IPC_COUNTERS_H
#define EFA_TP_IPC_COUNTERS_H

#include <errno.h>

#include "ipc/pending_table.h"

/* An enum efa_tp_kind, 0 if that is not known, or this: a peer's write with immediate data. */
#define EFA_TP_COUNTERS_REMOTE_WRITE 6
#define EFA_TP_COUNTERS_KINDS 7

/* Class 0 is for empty messages, and class c for those of up to 2^(c-1) bytes. */
#define EFA_TP_SIZE_LARGEST 41
#define EFA_TP_SIZE_UNKNOWN 42
#define EFA_TP_SIZES 43

/* Rows for a peer and a kind. Once they are taken, further peers share one for each kind. */
#define EFA_TP_PEER_BITS 12
#define EFA_TP_PEER_ROWS (1 << EFA_TP_PEER_BITS)
#define EFA_TP_OTHER_PEERS (UINT32_MAX - 1)

/* Rows for errors that differ. Further ones share one for each kind, with this status. */
#define EFA_TP_ERROR_ROWS 64
#define EFA_TP_OTHER_ERRORS (-1)

/* A histogram has 2^precision buckets for each power of two, up to 2^40 ns. */
#define EFA_TP_SIZE_PRECISION 3
#define EFA_TP_PEER_PRECISION 0
#define EFA_TP_LATENCY_BITS 40
#define EFA_TP_BUCKETS(precision) ((EFA_TP_LATENCY_BITS + 1 - (precision)) << (precision))

static inline unsigned int efa_tp_bucket_of(uint64_t ns, unsigned int precision)
{
	uint64_t capped = ns >> EFA_TP_LATENCY_BITS ? (UINT64_C(1) << EFA_TP_LATENCY_BITS) - 1 : ns;
	unsigned int shift = 63 - __builtin_clzll(capped >> precision | 1);

	return (shift << precision) + (capped >> shift);
}

/* The least time that falls into a bucket. */
static inline uint64_t efa_tp_bucket_start(unsigned int bucket, unsigned int precision)
{
	unsigned int shift = bucket >> precision ? (bucket >> precision) - 1 : 0;

	return (uint64_t)(bucket - (shift << precision)) << shift;
}

static inline unsigned int efa_tp_size_class(uint64_t len)
{
	if (len > UINT64_C(1) << (EFA_TP_SIZE_LARGEST - 1))
		return len == UINT64_MAX ? EFA_TP_SIZE_UNKNOWN : EFA_TP_SIZE_LARGEST;
	return len <= 1 ? len : 65 - (uint64_t)__builtin_clzll(len - 1);
}

/* A cancelled receive and a peek that found nothing are everyday answers, and no errors. */
static inline bool efa_tp_is_benign_status(int status)
{
	return status == ECANCELED || status == ENOMSG;
}

struct efa_tp_sums {
	_Atomic uint64_t count, bytes;
	/* Of the latencies. The least has its bits inverted, so that 0 stands for none. */
	_Atomic uint64_t sum, inverse_min, max;
};

struct efa_tp_size_row {
	struct efa_tp_sums sums;
	_Atomic uint64_t buckets[EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)];
};

struct efa_tp_peer_row {
	uint32_t peer, kind;
	_Atomic uint64_t errors;
	struct efa_tp_sums sums;
	_Atomic uint64_t buckets[EFA_TP_BUCKETS(EFA_TP_PEER_PRECISION)];
};

struct efa_tp_error_row {
	int32_t status, vendor;
	/* That of the first. */
	uint32_t peer;
	uint8_t kind, refused;
	_Atomic uint64_t count, first, latest;
};

/* Runs of calls that got -FI_EAGAIN. */
struct efa_tp_eagain_row {
	_Atomic uint64_t spins, calls, duration, longest;
	/* The latest spin began; its latest call returned. */
	_Atomic uint64_t since, latest;
	_Atomic uint32_t peer;
};

/* The pending operations of one kind. */
struct efa_tp_pending_summary {
	uint64_t count;
	struct efa_tp_pending_op oldest;
};

static inline void efa_tp_pending_summary_add(struct efa_tp_pending_summary *summary,
					      const struct efa_tp_pending_op *op)
{
	if (!summary->count++ || op->time < summary->oldest.time)
		__builtin_memcpy(&summary->oldest, op, sizeof(*op));
}

struct efa_tp_counters {
	/* Held by a thread that counts. No other lock is taken under it. */
	atomic_bool locked;
	/* Written last. */
	atomic_bool closed;
	/* A queue has a tally too, for completions that cannot be traced to an endpoint. */
	atomic_bool of_endpoint;
	/* The room that FI_MSG_PREFIX puts before each message. */
	uint32_t prefix;
	/* Each is written after the key of its new row. Neither counts the shared rows. */
	_Atomic uint32_t peers_used, errors_used;
	/* Receives that were accepted. */
	_Atomic uint64_t posted;
	/* When the first and the latest completion were read. */
	_Atomic uint64_t first, latest;
	/* A bit for each class. */
	_Atomic uint64_t sizes_used[EFA_TP_COUNTERS_KINDS];
	struct efa_tp_eagain_row eagain[EFA_TP_COUNTERS_KINDS];
	/* What was still pending when the endpoint closed. */
	struct efa_tp_pending_summary pending_at_close[EFA_TP_COUNTERS_KINDS];
	/* These two start with the shared rows, by kind. */
	struct efa_tp_error_row errors[EFA_TP_COUNTERS_KINDS + EFA_TP_ERROR_ROWS];
	struct efa_tp_peer_row peers[EFA_TP_COUNTERS_KINDS + EFA_TP_PEER_ROWS];
	/* For the process alone: indices into `peers`, by hash, or 0. */
	uint16_t peer_slots[2 * EFA_TP_PEER_ROWS];
	struct efa_tp_size_row sizes[EFA_TP_COUNTERS_KINDS][EFA_TP_SIZES];
};

#endif /* EFA_TP_IPC_COUNTERS_H */
