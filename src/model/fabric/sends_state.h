/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to sends.c. */

#ifndef FABRIC_SENDS_STATE_H
#define FABRIC_SENDS_STATE_H

#include <sys/queue.h>

#include "model/fabric/types.h"

TAILQ_HEAD(send_list, pending_op);

struct host_sends {
	/* MATCH_HOST_LOSS has been emitted. */
	bool has_emitted_loss;
};

enum tagged_sends {
	TAGGED_WITH_DATA = 0x1,
	TAGGED_WITHOUT_DATA = 0x2,
};

/* What an endpoint's sends suggest about the messages that it receives. */
struct ep_sends {
	/* Bits of enum tagged_sends: whether its tagged sends have had immediate data. */
	uint8_t tagged;
	/* The endpoint has sent a message to itself. */
	bool has_loopback;
};

struct peer_sends {
	/* The sends, and writes with immediate data, whose first packet has not been seen. */
	struct send_list queue;
	uint32_t queue_len;
	/* The tx_op.ordinal of the next send or atomic. */
	uint32_t next_ordinal;
	/* A send's msg_id is this plus its ordinal, if `knows_msg_ids` is set. */
	uint32_t msg_id_base;
	bool knows_msg_ids;
	/* When the call of the latest send or atomic returned. */
	int64_t last_returned;
	/* The operations of any kind, except receives, that libfabric has accepted for the peer. */
	uint64_t op_count;
};

/* The part of a pending_op for a send, a read, a write or an atomic. */
struct tx_op {
	/* In peer_sends.queue, while pending_op.is_queued is set. */
	TAILQ_ENTRY(pending_op) link;
	/* The process's last pause before the call. */
	struct span pause;
	/* Its place among the sends and atomics to the peer, each of which uses up a msg_id. */
	uint32_t ordinal;
	/* Another thread's call for the peer overlapped this one, so `ordinal` may be wrong. */
	bool overlaps;
	/* MATCH_SEND has been emitted. */
	bool is_emitted;
	/* The matcher needs MATCH_SEND_END too. */
	bool needs_end;
};

/* `has_lost_events`: earlier sends to the peer may be missing from the trace. */
static inline void peer_sends_init(struct peer_sends *sends, bool has_lost_events)
{
	TAILQ_INIT(&sends->queue);
	sends->knows_msg_ids = !has_lost_events;
}

#endif /* FABRIC_SENDS_STATE_H */
