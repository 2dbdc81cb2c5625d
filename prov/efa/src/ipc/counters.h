/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of the counters of one endpoint or CQ: a flat block of shared memory that starts as
 * all zeros.
 *
 * Only the traced process writes it, in fabric/counters.c. The recorder reads it without taking the
 * lock. Untouched pages use no memory, so the recorder reads only the rows that are marked as used.
 * All times are in the trace's clock.
 */

#ifndef EFA_TP_IPC_COUNTERS_H
#define EFA_TP_IPC_COUNTERS_H

#include <errno.h>

#include "ipc/pending_table.h"

/*
 * A row's kind is an enum efa_tp_kind, 0 if unknown, or this value for a peer's write with
 * immediate data.
 */
#define EFA_TP_COUNTERS_REMOTE_WRITE 6
#define EFA_TP_COUNTERS_KINDS 7

/* Size class 0 holds empty messages, and class c holds those of up to 2^(c-1) bytes. */
#define EFA_TP_SIZE_LARGEST 41
#define EFA_TP_SIZE_UNKNOWN 42
#define EFA_TP_SIZES 43

/*
 * Each pair of peer and kind gets a row. When the rows run out, all further peers share one
 * overflow row for each kind, which is reported as the peer EFA_TP_OTHER_PEERS.
 */
#define EFA_TP_PEER_BITS 12
#define EFA_TP_PEER_ROWS (1 << EFA_TP_PEER_BITS)
#define EFA_TP_OTHER_PEERS (UINT32_MAX - 1)

/*
 * Each distinct error gets a row. When the rows run out, all further errors share one overflow row
 * for each kind, which is reported with the status EFA_TP_OTHER_ERRORS.
 */
#define EFA_TP_ERROR_ROWS 64
#define EFA_TP_OTHER_ERRORS (-1)

/* A latency histogram has 2^precision buckets for each power of two, up to 2^40 ns. */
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

/* Returns the smallest latency, in ns, that falls into a bucket. */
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

/* libfabric's FI_EFA_ERR_PEER_ABORTED. It comes with FI_ECANCELED, though nobody has cancelled. */
#define EFA_TP_PEER_ABORTED 4127

/* A cancelled receive and a peek that found nothing are normal results, and count as no failure. */
static inline bool efa_tp_is_benign_status(int status, int vendor)
{
	return (status == ECANCELED && vendor != EFA_TP_PEER_ABORTED) || status == ENOMSG;
}

struct efa_tp_sums {
	_Atomic uint64_t count, bytes;
	/* The sum of the latencies, in ns. It saturates. */
	_Atomic uint64_t sum;
	/* The smallest latency with its bits inverted, so that the initial 0 means none. */
	_Atomic uint64_t inverse_min;
	/* The largest latency. */
	_Atomic uint64_t max;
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
	/* The peer of the first occurrence. */
	uint32_t peer;
	uint8_t kind;
	/* 1 if the call itself failed, and 0 for an error completion. */
	uint8_t refused;
	_Atomic uint64_t count;
	/* The times of the first and of the latest occurrence. */
	_Atomic uint64_t first, latest;
};

/* The totals of the spins of one kind. A spin is a series of calls that all got -FI_EAGAIN. */
struct efa_tp_eagain_row {
	_Atomic uint64_t spins, calls;
	/* The total duration of all spins, and the duration of the longest, in ns. */
	_Atomic uint64_t duration, longest;
	/* When the latest spin began. */
	_Atomic uint64_t since;
	/* When the latest refused call returned. */
	_Atomic uint64_t latest;
	/* The peer of the latest spin. */
	_Atomic uint32_t peer;
};

/* The pending operations of one kind. */
struct efa_tp_pending_summary {
	uint64_t count;
	struct efa_tp_pending_op oldest;
	/* How many of them fail efa_tp_accepts_any_message(), and the oldest of those. */
	uint64_t other_count;
	struct efa_tp_pending_op oldest_other;
};

static inline void efa_tp_pending_summary_add(struct efa_tp_pending_summary *summary,
					      const struct efa_tp_pending_op *op)
{
	if (!summary->count++ || op->time < summary->oldest.time)
		__builtin_memcpy(&summary->oldest, op, sizeof(*op));
	if (!efa_tp_accepts_any_message(op) &&
	    (!summary->other_count++ || op->time < summary->oldest_other.time))
		__builtin_memcpy(&summary->oldest_other, op, sizeof(*op));
}

struct efa_tp_counters {
	/* A spinlock among the threads that write. No other lock is taken while it is held. */
	atomic_bool locked;
	/* Set when the object is closed, after its last count. */
	atomic_bool closed;
	/* False for a CQ, which counts the completions that cannot be attributed to an endpoint. */
	atomic_bool of_endpoint;
	/* The bytes that FI_MSG_PREFIX puts before each message. They are not counted. */
	uint32_t prefix;
	/*
	 * How many rows of `peers` and `errors` are in use, without the overflow rows. Each is
	 * increased only after the key of the new row has been written.
	 */
	_Atomic uint32_t peers_used, errors_used;
	/* The number of receives that libfabric accepted. */
	_Atomic uint64_t posted;
	/* When the first and the latest completion were read. */
	_Atomic uint64_t first, latest;
	/* For each kind, bit c is set if the row of size class c is in use. */
	_Atomic uint64_t sizes_used[EFA_TP_COUNTERS_KINDS];
	struct efa_tp_eagain_row eagain[EFA_TP_COUNTERS_KINDS];
	/* The operations that were still pending when the endpoint closed. */
	struct efa_tp_pending_summary pending_at_close[EFA_TP_COUNTERS_KINDS];
	/* Both arrays start with the overflow rows, indexed by kind. */
	struct efa_tp_error_row errors[EFA_TP_COUNTERS_KINDS + EFA_TP_ERROR_ROWS];
	struct efa_tp_peer_row peers[EFA_TP_COUNTERS_KINDS + EFA_TP_PEER_ROWS];
	/* A hash table of indices into `peers`, where 0 is empty. The recorder ignores it. */
	uint16_t peer_slots[2 * EFA_TP_PEER_ROWS];
	struct efa_tp_size_row sizes[EFA_TP_COUNTERS_KINDS][EFA_TP_SIZES];
};

#endif /* EFA_TP_IPC_COUNTERS_H */
