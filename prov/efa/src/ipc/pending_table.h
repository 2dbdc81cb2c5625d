/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of a CQ's table of pending operations: a hash table in one flat block, linked by
 * indices. fabric/pending.c maintains it.
 *
 * Under `efa-trace record`, the table is in shared memory, so that the recorder can read
 * it while the process runs, hangs or is dead. The recorder takes no lock and follows no link: it
 * scans `ops`.
 */

#ifndef EFA_TP_IPC_PENDING_TABLE_H
#define EFA_TP_IPC_PENDING_TABLE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define EFA_TP_PENDING_BUCKET_BITS 12
/* 131,072 operations fit, even if each bucket holds a spare entry. */
#define EFA_TP_PENDING_MAX (131072 + (1 << EFA_TP_PENDING_BUCKET_BITS))

/* gcc refuses fences under ThreadSanitizer, which cannot see the other process anyway. */
#ifdef __SANITIZE_THREAD__
#define EFA_TP_IPC_FENCE atomic_signal_fence
#else
#define EFA_TP_IPC_FENCE atomic_thread_fence
#endif

/* What an entry of the table stands for. fabric/peek.h explains the last two. */
enum efa_tp_entry_type {
	/* An ordinary operation. */
	EFA_TP_ENTRY_OP,
	/* A peek whose op_recv event is emitted only if the peek finds a message. */
	EFA_TP_ENTRY_DEFERRED_PEEK,
	/* A loop of peeks that find nothing. No completion ends it. */
	EFA_TP_ENTRY_PEEK_LOOP,
};

struct efa_tp_pending_op {
	uint64_t context, tag, ignore, len;
	/* When the operation began, or 0 if nothing needed the clock. */
	uint64_t time;
	/* The endpoint. This pointer is valid only in the traced process. */
	struct efa_tp_fid_state *ep_state;
	/*
	 * The operation's number, or 0 in a free entry. It is written last, so a copy of the entry
	 * is consistent if `op` was the same before and after copying.
	 */
	_Atomic uint32_t op;
	uint32_t ep, peer;
	/* The next entry in the bucket or in the free list, or 0. */
	_Atomic uint32_t next;
	/* The previous entry in the bucket, or 0. */
	uint32_t previous;
	uint16_t flags;
	uint8_t kind;
	/* An enum efa_tp_entry_type. */
	uint8_t entry_type;
};

/* EFA_TP_RECV and EFA_TP_TAGGED. The recorder cannot include efa_tp_def.h, which needs LTTng. */
#define EFA_TP_PENDING_RECV 2
#define EFA_TP_PENDING_TAGGED 0x1

/* Whether it is an untagged receive from any source, as a runtime's standing buffers are. */
static inline bool efa_tp_accepts_any_message(const struct efa_tp_pending_op *op)
{
	return op->kind == EFA_TP_PENDING_RECV && !(op->flags & EFA_TP_PENDING_TAGGED) &&
	       op->peer == UINT32_MAX;
}

/* A list of entries, oldest first. Threads contend only if their contexts hash to one bucket. */
struct efa_tp_pending_bucket {
	atomic_bool locked;
	uint32_t head, tail;
	/* The index of a free entry, or 0. It is cached here, since contexts tend to be reused. */
	uint32_t spare;
};

struct efa_tp_pending {
	/*
	 * The head of the free list: an index in the low half, and in the high half a count of
	 * changes, against the ABA problem.
	 */
	_Atomic uint64_t free;
	/* The highest index ever used. The pages beyond it are untouched. */
	_Atomic uint32_t used;
	/* An operation has finished since the recorder last cleared this flag. */
	atomic_bool completed;
	/* A call got -FI_EAGAIN since the recorder last cleared this flag. */
	atomic_bool got_eagain;
	/* The CQ has been closed. */
	atomic_bool closed;
	/* The CQ has been read since the recorder last cleared this flag. */
	atomic_bool polled;
	/* The number of threads that are in a blocking read of the CQ. */
	atomic_uint waiters;
	struct efa_tp_pending_bucket buckets[1 << EFA_TP_PENDING_BUCKET_BITS];
	/* Index 0 is never used. */
	struct efa_tp_pending_op ops[EFA_TP_PENDING_MAX + 1];
};

#endif /* EFA_TP_IPC_PENDING_TABLE_H */
