/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the latest call for each tag, and compares each new call with it. */

#include "config.h"

#include "model/fabric/races.h"

#include "model/runtime/runtimes.h"

/* If tags share a slot, a race on one of them counts for all. */
#define SLOTS 512

struct last_call {
	/* From key_of(). */
	uint64_t key;
	int64_t returned;
	int32_t tid;
	/* There has been a call. */
	bool is_set;
	/* At some time, two successive calls with one key were from two threads, or overlapped. */
	bool has_race;
};

struct races {
	struct last_call by_tag[SLOTS];
	/* The latest receive, whatever its tag. */
	struct last_call any_recv;
	/* Some receive has accepted many tags, so receives with different tags compete too. */
	bool has_wildcard;
};

static uint64_t protocol_bits(const struct pending_op *pending)
{
	return runtime_of(process_of(pending->op.endpoint))->protocol_tag_bits;
}

/* Sends compete if they have the same peer and tag, and receives if they have the same tag. */
static uint64_t key_of(const struct pending_op *pending)
{
	bool is_recv = pending->op.kind == OP_RECV;

	return hash_mix(is_recv ? PEER_UNSPEC : pending->peer->number,
			(is_recv ? pending->rx.tag : pending->op.tag) & ~protocol_bits(pending));
}

static void update(struct last_call *last, uint64_t key, const struct pending_op *pending)
{
	bool is_race = last->is_set && last->key == key &&
		       (last->tid != pending->op.tid || pending->op.begin < last->returned);

	*last = (struct last_call){ key, pending->returned, pending->op.tid, true,
				    last->has_race || is_race };
}

static void record_call(struct races *races, const struct pending_op *pending)
{
	update(&races->by_tag[key_of(pending) % SLOTS], key_of(pending), pending);
	if (pending->op.kind == OP_RECV) {
		update(&races->any_recv, 0, pending);
		races->has_wildcard |= pending->op.ignore & ~protocol_bits(pending);
	}
}

void races_record(const struct pending_op *pending)
{
	struct ep_state *ep = pending->ep;
	const struct pending_op *earlier;

	if (!ep->is_threaded)
		return;
	if (!ep->races) {
		ep->races = arena_new(&ep->replay->arena, struct races);
		TAILQ_FOREACH(earlier, &ep->recvs.queue, rx.queue_link)
			record_call(ep->races, earlier);
	}
	record_call(ep->races, pending);
}

bool races_involve(const struct pending_op *pending)
{
	const struct races *races = pending->ep->races;

	if (!races || (pending->op.kind != OP_RECV && pending->op.kind != OP_SEND))
		return false;
	return races->by_tag[key_of(pending) % SLOTS].has_race ||
	       (pending->op.kind == OP_RECV && races->has_wildcard && races->any_recv.has_race);
}
