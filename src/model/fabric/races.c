/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A call's event is written after the call, so two threads' events need not be in the order in
 * which libfabric saw them. That matters only where both use one tag, and then for as long as the
 * port lives.
 */

#include "config.h"

#include "model/fabric/replay.h"

/* Tags that share a slot share its verdict. */
#define SLOTS 512

struct races {
	struct user {
		uint64_t key;
		int64_t returned;
		int32_t tid;
		bool is_set, has_rival;
	} by_tag[SLOTS], receiver;
	/* Some receive takes many tags, and so competes with all. */
	bool has_wildcard;
};

static uint64_t protocol_bits(const struct pending_op *call)
{
	return runtime_of(process_of(call->op.endpoint))->protocol_tag_bits;
}

static uint64_t key_of(const struct pending_op *call)
{
	return hash_mix(call->op.kind == OP_RECV ? PEER_UNSPEC : call->peer->number,
			(call->op.kind == OP_RECV ? call->tag : call->op.tag) &
				~protocol_bits(call));
}

static void use(struct user *user, uint64_t key, const struct pending_op *call)
{
	bool is_rival = user->is_set && user->key == key &&
			(user->tid != call->op.tid || call->op.begin < user->returned);

	*user = (struct user){ key, call->returned, call->op.tid, true,
			       user->has_rival || is_rival };
}

static void note(struct races *races, const struct pending_op *call)
{
	use(&races->by_tag[key_of(call) % SLOTS], key_of(call), call);
	if (call->op.kind == OP_RECV) {
		use(&races->receiver, 0, call);
		races->has_wildcard |= call->op.ignore & ~protocol_bits(call);
	}
}

void races_note(const struct pending_op *call)
{
	struct ep_state *ep = call->ep;
	const struct pending_op *earlier;

	if (!ep->threaded)
		return;
	if (!ep->races) {
		ep->races = arena_new(&ep->replay->arena, struct races);
		TAILQ_FOREACH(earlier, &ep->receives, far)
			note(ep->races, earlier);
	}
	note(ep->races, call);
}

bool races_involve(const struct pending_op *call)
{
	const struct races *races = call->ep->races;

	if (!races || (call->op.kind != OP_RECV && call->op.kind != OP_SEND))
		return false;
	return races->by_tag[key_of(call) % SLOTS].has_rival ||
	       (call->op.kind == OP_RECV && races->has_wildcard && races->receiver.has_rival);
}
