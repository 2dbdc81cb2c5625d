/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of a queue's pending operations: one flat block that links by index.
 *
 * For the flight recorder and for counters it is shared memory, which the recorder reads
 * while the process runs, hangs or is dead. It takes no lock, and follows no link.
 */

#ifndef EFA_TP_IPC_PENDING_TABLE_H
#define EFA_TP_IPC_PENDING_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define EFA_TP_PENDING_BUCKET_BITS 12
/* 131,072 operations fit, even if each bucket holds a spare. */
#define EFA_TP_PENDING_MAX (131072 + (1 << EFA_TP_PENDING_BUCKET_BITS))

/* gcc refuses fences under ThreadSanitizer, which cannot see the other process anyway. */
#ifdef __SANITIZE_THREAD__
#define EFA_TP_IPC_FENCE atomic_signal_fence
#else
#define EFA_TP_IPC_FENCE atomic_thread_fence
#endif

/* What an entry of the table stands for. See fabric/peek.h for the last two. */
enum efa_tp_entry_type {
	EFA_TP_ENTRY_OP,
	/* A peek whose start is written only if it finds a message. */
	EFA_TP_ENTRY_DEFERRED_PEEK,
	/* A loop of peeks that find nothing. No completion ends it. */
	EFA_TP_ENTRY_PEEK_LOOP,
};

struct efa_tp_pending_op {
	uint64_t context, tag, ignore, len;
	/* When it began, or 0 if nothing needed the clock. */
	uint64_t time;
	/* For the process alone. */
	struct efa_tp_fid_state *ep_state;
	/* 0 in a free entry, and written last. A copy is whole if this was the same around it. */
	_Atomic uint32_t op;
	uint32_t ep, peer;
	/* In a bucket or in the free list. Index 0 ends either. */
	_Atomic uint32_t next;
	/* In a bucket. */
	uint32_t previous;
	uint16_t flags;
	uint8_t kind;
	/* An enum efa_tp_entry_type. */
	uint8_t entry_type;
};

/* Oldest first. Threads meet on a bucket's lock only if their contexts hash alike. */
struct efa_tp_pending_bucket {
	atomic_bool locked;
	uint32_t head, tail;
	/* A free index, kept here because a context is soon used again. */
	uint32_t spare;
};

struct efa_tp_pending {
	/* The first free index, under a count of changes that tells a stale value apart. */
	_Atomic uint64_t free;
	/* The highest index ever used: pages beyond it are untouched. */
	_Atomic uint32_t used;
	/*
	 * Since the recorder last cleared each: an operation has finished; a
	 * call got -FI_EAGAIN.
	 */
	atomic_bool completed, got_eagain;
	atomic_bool closed;
	/* For counters: the queue has been read since the recorder last cleared this. */
	atomic_bool polled;
	/* Threads that are in a blocking read of it. */
	atomic_uint waiters;
	struct efa_tp_pending_bucket buckets[1 << EFA_TP_PENDING_BUCKET_BITS];
	struct efa_tp_pending_op ops[EFA_TP_PENDING_MAX + 1];
};

#endif /* EFA_TP_IPC_PENDING_TABLE_H */
