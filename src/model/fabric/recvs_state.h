/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to recvs.c and recv_queue.c. */

#ifndef FABRIC_RECVS_STATE_H
#define FABRIC_RECVS_STATE_H

#include <sys/queue.h>

#include "model/fabric/types.h"
#include "model/sink/records.h"

TAILQ_HEAD(recv_list, pending_op);

#define IGNORE_MASKS_MAX 8

struct host_recvs {
	/*
	 * By endpoint ID and context, the number of an FI_PEEK that has reserved a message for an
	 * FI_CLAIM. Each item is an allocated uint64_t.
	 */
	struct hash_table claimable;
	/* By endpoint ID and rx_op.pattern, how many queued receives have it, cast to a pointer. */
	struct hash_table pattern_counts;
};

/* Once an endpoint's queue is long, its receives are counted by pattern, until it is empty. */
struct recv_patterns {
	bool is_counting;
	/* The distinct `ignore` masks of the counted receives. */
	uint64_t masks[IGNORE_MASKS_MAX];
	/* IGNORE_MASKS_MAX + 1 if they did not all fit. */
	size_t mask_count;
};

struct ep_recvs {
	/* The receives whose MATCH_RECV has not been emitted, in the order of posting. */
	struct recv_list queue;
	size_t queue_len;
	/* Those of `queue` that were posted with FI_ADDR_UNSPEC. */
	struct recv_list any_source;
	/* How many of `queue` have completed, and wait for an earlier one. */
	size_t waiter_count;
	/* The receives up to this operation number were dropped by the latest flush. */
	uint64_t flushed_up_to;
	struct recv_patterns patterns;
	/* The FI_MULTI_RECV buffer that the provider released last. */
	struct op released_buffer;
};

struct peer_recvs {
	/* Those of ep_recvs.queue that were posted for this peer. */
	struct recv_list directed;
};

/* The part of a pending_op for a receive. */
struct rx_op {
	/* In ep_recvs.queue. */
	TAILQ_ENTRY(pending_op) queue_link;
	/* In ep_recvs.any_source, or in peer_recvs.directed. */
	TAILQ_ENTRY(pending_op) source_link;
	/* A list of the completed receives that wait for this one, linked by `next_waiter`. */
	struct pending_op *waiters, *next_waiter;
	/* What it is counted under in host_recvs.pattern_counts. */
	uint64_t pattern;
	/* It has taken its message. For an FI_PEEK, that is once the FI_CLAIM has completed. */
	bool is_completed;
	/* It was still pending when too many receives were waiting: see shed_waiters(). */
	bool is_stale;

	/* An enum traffic, and bits of enum match_flag. */
	uint8_t traffic, match_flags;
	/* What the receive accepts. Once it has a message, that message's sender and tag. */
	struct peer_state *source;
	uint64_t tag, ignore;
	/* The message's length, or NO_SIZE. */
	uint64_t len;
	/* The bytes of all its completions, of which an FI_MULTI_RECV buffer has many. */
	uint64_t total_len;
	/* Of the message's packet, if that had no header. */
	struct arrival arrival;
	/* Of an FI_CLAIM, the number of its FI_PEEK. Of an FI_PEEK, that of its FI_CLAIM. Or 0. */
	uint64_t peek_op, claim_op;

	/* The start of the call that takes the message. After an FI_PEEK, that is the FI_CLAIM. */
	int64_t take_begin;
	/* When the application read the completion. */
	int64_t end;
	/* All that reached the endpoint before this time had completed earlier; or NO_TIME. */
	int64_t cq_empty_at;
	/* From this time to the completion, the process did nothing but wait. */
	int64_t waiting_since;
	/* The process's last pause before the receive was posted, and before it completed. */
	struct span post_pause, completion_pause;
};

static inline void ep_recvs_init(struct ep_recvs *recvs)
{
	TAILQ_INIT(&recvs->queue);
	TAILQ_INIT(&recvs->any_source);
}

static inline void peer_recvs_init(struct peer_recvs *recvs)
{
	TAILQ_INIT(&recvs->directed);
}

#endif /* FABRIC_RECVS_STATE_H */
