/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages go to receives in the order of posting, but a long one ends after later short ones.
 * So a receive that has ended waits here for each earlier one that could have taken its message.
 */

#include "config.h"

#include <sys/param.h>

#include "model/fabric/replay.h"

/* When so many wait, the one that they wait for is taken to have no message, or else to have lost
 * its end. */
#define PARKED_MAX 16384

/* With more receives than this, counting those of each pattern is quicker than looking through
 * them. */
#define FEW_RECEIVES 32

static struct pending_list *near_list(struct pending_op *call)
{
	return call->peer ? &call->peer->receives : &call->ep->open_to_all;
}

static uint64_t pattern_of(bool is_directed, enum traffic traffic, uint64_t tag, uint64_t ignore)
{
	return hash_mix(hash_mix(hash_mix(is_directed, 2 * traffic), ignore), tag & ~ignore);
}

static uintptr_t pattern_count(const struct ep_state *ep, uint64_t pattern)
{
	return (uintptr_t)hash_table_get(&ep->replay->patterns, ep->id, pattern);
}

static void count_pattern(struct pending_op *call)
{
	struct ep_state *ep = call->ep;
	size_t mask = 0;

	while (mask < MIN(ep->mask_count, MASKS_MAX) && ep->masks[mask] != call->ignore)
		mask++;
	if (mask < MASKS_MAX)
		ep->masks[mask] = call->ignore;
	ep->mask_count = MAX(ep->mask_count, mask + 1);
	call->pattern = pattern_of(call->peer, call->traffic, call->tag, call->ignore);
	hash_table_put(&ep->replay->patterns, ep->id, call->pattern,
		       (void *)(pattern_count(ep, call->pattern) + 1));
}

/* It is in the lists already. */
static void note_listed(struct pending_op *call)
{
	struct ep_state *ep = call->ep;

	call->listed = true;
	if (ep->counts_patterns) {
		count_pattern(call);
	} else if (ep->receive_count >= FEW_RECEIVES) {
		ep->counts_patterns = true;
		TAILQ_FOREACH(call, &ep->receives, far)
			count_pattern(call);
	}
	ep->receive_count++;
}

static void unlist(struct pending_op *call)
{
	struct ep_state *ep = call->ep;
	uintptr_t count = ep->counts_patterns ? pattern_count(ep, call->pattern) : 0;

	if (count > 1)
		hash_table_put(&ep->replay->patterns, ep->id, call->pattern, (void *)(count - 1));
	else if (count)
		hash_table_remove(&ep->replay->patterns, ep->id, call->pattern);
	TAILQ_REMOVE(near_list(call), call, near);
	TAILQ_REMOVE(&ep->receives, call, far);
	call->listed = false;
	if (!--ep->receive_count) {
		ep->counts_patterns = false;
		ep->mask_count = 0;
	}
}

/* Whether another receive, from a given peer or else from anyone, may fit its tag. */
static bool has_rivals(const struct pending_op *call, bool directed)
{
	const struct ep_state *ep = call->ep;
	size_t count = 0;

	if (!ep->counts_patterns || ep->mask_count > MASKS_MAX)
		return true;
	for (size_t i = 0; i < ep->mask_count; i++) {
		uint64_t pattern = pattern_of(directed, call->traffic, call->tag, ep->masks[i]);

		count += pattern_count(ep, pattern) - (pattern == call->pattern);
	}
	return count;
}

/* One for a given peer may wait for the whole job. If it has a message that is short, it has ended
 * before. */
static bool holds_up(const struct pending_op *earlier, struct pending_op *call)
{
	if (earlier->traffic != call->traffic || (earlier->tag ^ call->tag) & ~earlier->ignore)
		return false;
	if (!earlier->source || call->source)
		return !earlier->source || earlier->source == call->source;
	if (earlier->ended || (call->len > EAGER_MAX && !earlier->is_passed))
		return true;
	call->match_flags |= MATCH_PASSED_EARLIER;
	return false;
}

/* Returns the nearest, so that many which wait form a chain. */
static struct pending_op *blocker_of(struct pending_op *call)
{
	struct pending_list *others = call->peer   ? &call->ep->open_to_all :
				      call->source ? &call->source->receives :
						     NULL;
	struct pending_op *earlier = call;
	bool in_own = has_rivals(call, call->peer), in_others = has_rivals(call, !call->peer);

	while ((in_own || (in_others && !others)) &&
	       (earlier = others ? TAILQ_PREV(earlier, pending_list, near) :
				   TAILQ_PREV(earlier, pending_list, far)))
		if (holds_up(earlier, call))
			return earlier;
	for (earlier = others && in_others ? TAILQ_FIRST(others) : NULL;
	     earlier && earlier->op.number < call->op.number; earlier = TAILQ_NEXT(earlier, near))
		if (holds_up(earlier, call))
			return earlier;
	return NULL;
}

static struct match_event *tell(const struct pending_op *call)
{
	const struct ep_state *ep = call->ep;
	struct match_event *match_event =
		match_event_add(ep->replay, MATCH_RECV, ep->endpoint->number,
				call->source	    ? call->source->number :
				ep->sends_to_itself ? PEER_UNSPEC :
						      ep->endpoint->only_sender);

	match_event->traffic = call->traffic;
	match_event->flags = call->match_flags | (races_involve(call) ? MATCH_UNORDERED : 0);
	match_event->op = call->claim ?: call->op.number;
	match_event->tag = call->tag;
	match_event->data = call->data;
	match_event->len = call->len;
	match_event->packet_time = call->arrival.time;
	match_event->gap_begin = call->arrival.gap_begin;
	match_event->gap_end = call->arrival.gap_end;
	match_event->receive.begin = call->op.begin;
	match_event->receive.returned = call->returned;
	match_event->receive.asked = call->asked;
	match_event->receive.end = call->end;
	match_event->receive.idle = call->idle;
	match_event->receive.awaited = call->awaited;
	match_event->receive.pause = call->pause;
	match_event->receive.post_pause = call->post_pause;
	return match_event;
}

/* `call` has ended or is withdrawn, and so may those be that wait for it. */
static void settle(struct pending_op *call)
{
	struct ep_state *ep = call->ep;

	call->next_waiter = NULL;
	for (struct pending_op *next; call; call = next) {
		struct pending_op *blocker = call->ended ? blocker_of(call) : NULL;

		next = call->next_waiter;
		for (struct pending_op *waiter; (waiter = call->waiters); ep->parked--) {
			call->waiters = waiter->next_waiter;
			waiter->next_waiter = next;
			next = waiter;
		}
		if (blocker) {
			call->next_waiter = blocker->waiters;
			blocker->waiters = call;
			ep->parked++;
			continue;
		}
		if (call->ended)
			tell(call);
		unlist(call);
		call_release(call);
	}
}

static void relieve(struct ep_state *ep)
{
	struct pending_op *call, *waiters = NULL;

	TAILQ_FOREACH(call, &ep->receives, far) {
		call->is_passed |= !call->ended;
		for (struct pending_op *waiter; !call->ended && (waiter = call->waiters);
		     ep->parked--) {
			call->waiters = waiter->next_waiter;
			waiter->next_waiter = waiters;
			waiters = waiter;
		}
	}
	while ((call = waiters)) {
		waiters = call->next_waiter;
		settle(call);
	}
	if (ep->parked > PARKED_MAX / 2)
		ep_lost(ep, false, true);
}

/* The start of a repeated peek is written with its end, and so may come after later receives. */
static void list_peek(struct pending_op *peek)
{
	struct pending_op *next = NULL, *next_near = NULL;

	for (struct pending_op *later = TAILQ_LAST(&peek->ep->receives, pending_list);
	     later && later->op.number > peek->op.number;
	     later = TAILQ_PREV(later, pending_list, far)) {
		next = later;
		if (later->peer == peek->peer)
			next_near = later;
	}
	if (next)
		TAILQ_INSERT_BEFORE(next, peek, far);
	else
		TAILQ_INSERT_TAIL(&peek->ep->receives, peek, far);
	if (next_near)
		TAILQ_INSERT_BEFORE(next_near, peek, near);
	else
		TAILQ_INSERT_TAIL(near_list(peek), peek, near);
}

void receiving_begin(struct pending_op *call)
{
	struct ep_state *ep = call->ep;
	const struct op *op = &call->op;
	bool peeks = op->flags & FLAG_PEEK;

	if (peeks && !(op->flags & (FLAG_CLAIM | FLAG_DISCARD)))
		return;
	if (!peeks && op->flags & FLAG_CLAIM) {
		uint64_t *peek = hash_table_remove(&ep->replay->passing,
						   thing_key(THING_CLAIM, ep->id), op->context);

		call->peek = peek ? *peek : 0;
		free(peek);
		return;
	}
	/* It will take a message unseen. */
	if (op->flags & (FLAG_SILENT | FLAG_UNTRACKED)) {
		ep_lost(ep, false, true);
		return;
	}
	call->traffic = op->flags & FLAG_TAGGED;
	call->tag = op->tag;
	call->ignore = op->ignore;
	call->source = call->peer;
	call->asked = op->begin;
	call->post_pause = ep->activity->last_pause;
	races_note(call);
	if (peeks) {
		list_peek(call);
	} else {
		TAILQ_INSERT_TAIL(near_list(call), call, near);
		TAILQ_INSERT_TAIL(&ep->receives, call, far);
	}
	note_listed(call);
}

/* libfabric 1.17 does not flag the data of an unexpected message, but Open MPI relies on it being
 * there. */
static bool has_data(const struct pending_op *call, const struct ending *ending)
{
	const struct process *process = process_of(call->ep->endpoint);

	if (ending->status || ending->flags & END_NO_DATA || call->op.flags & FLAG_DISCARD)
		return false;
	return ending->flags & FLAG_DATA ||
	       (ending->flags & END_MAYBE_DATA && runtime_of(process)->sends_rank_as_data &&
		call->ep->tagged_sends == WITH_DATA && !(call->op.flags & FLAG_PEEK));
}

static void match(struct pending_op *call, const struct ending *ending, int64_t idle)
{
	struct peer_state *sender;

	call->arrival.time = NO_TIME;
	sender = arriving_completed(call->ep, ending, idle, &call->arrival);
	call->source = sender ?: ending->peer ?: call->source;
	call->tag = call->traffic == TRAFFIC_WRITE ? (uint32_t)ending->data : ending->tag;
	call->ignore = 0;
	call->data = ending->data;
	/* What is truncated or discarded may give any length. */
	call->len = ending->status || call->op.flags & FLAG_DISCARD ? NO_SIZE : ending->len;
	call->end = ending->time;
	call->awaited = call->ep->activity->waiting_since;
	call->pause = call->ep->activity->last_pause;
	call->idle = idle == NO_TIME ? NO_TIME : MAX(idle, call->returned);
	call->match_flags |= (has_data(call, ending) ? MATCH_HAS_DATA : 0) |
			     (ending->flags & END_GUESSED ? MATCH_ANY_ORDER : 0);
}

static void take_write(struct ep_state *ep, const struct ending *ending, int64_t idle)
{
	struct pending_op write = { .ep = ep->first_on_cq,
				    .traffic = TRAFFIC_WRITE,
				    .asked = NO_TIME };
	struct match_event *match_event;

	write.op.begin = write.returned = NO_TIME;
	match(&write, ending, idle);
	write.ep->idle = write.idle = MAX(write.ep->idle, idle);
	match_event = tell(&write);
	if (write.ep->endpoint->shares_cq && !write.source)
		match_event->src = PEER_UNSPEC;
}

/* One of the messages in a buffer that takes many. */
static struct pending_op *part_of(struct pending_op *whole)
{
	struct pending_op *part = memory_resize(NULL, 1, sizeof(*part));

	*part = *whole;
	part->open = part->indexed = false;
	part->waiters = NULL;
	part->match_flags = MATCH_ANY_ORDER;
	TAILQ_INSERT_BEFORE(whole, part, near);
	TAILQ_INSERT_BEFORE(whole, part, far);
	note_listed(part);
	return part;
}

/* It has taken a message, but the model has no place for it in the order of posting. */
static void take_orphan(struct ep_state *ep, const struct ending *ending, int64_t idle)
{
	struct pending_op orphan = { .ep = ep, .match_flags = MATCH_FAILED };

	/*
	 * libfabric 2 gives a buffer back with its last message, which may end before others in it.
	 */
	if (!ending->op && !(ending->flags & FLAG_TAGGED) &&
	    ep->released.number > ep->forgotten_up_to) {
		orphan = (struct pending_op){ ep->released, ep, .returned = ep->released.begin,
					      .match_flags = MATCH_ANY_ORDER,
					      .asked = ep->released.begin };
	} else if (!ending->op || (ep->op_after_loss && ending->op >= ep->op_after_loss &&
				   ending->op > ep->forgotten_up_to)) {
		ep_lost(ep, false, true);
	}
	match(&orphan, ending, idle);
	tell(&orphan);
}

static void take_claim(struct pending_op *claim, const struct ending *ending, int64_t idle)
{
	struct pending_op *peek = call_numbered(claim->ep, claim->peek);

	if (!peek || !peek->listed || peek->ended || peek->op.kind != OP_RECV) {
		take_orphan(claim->ep, ending, idle);
		return;
	}
	peek->asked = claim->op.begin;
	peek->end = ending->time;
	peek->claim = claim->op.number;
	peek->ended = true;
	settle(peek);
}

static void take_message(struct pending_op *call, const struct ending *ending, int64_t idle)
{
	uint16_t flags = call->op.flags;

	if (flags & FLAG_MULTI_RECV && ending->flags & END_OPEN)
		call = part_of(call);
	call->match_flags |= flags & FLAG_MULTI_RECV ? MATCH_ANY_ORDER : 0;
	match(call, ending, flags & FLAG_PEEK ? NO_TIME : idle);
	if (flags & FLAG_PEEK && !(flags & FLAG_DISCARD)) {
		uint64_t *number = memory_resize(NULL, 1, sizeof(*number));

		*number = call->op.number;
		free(hash_table_put(&call->ep->replay->passing,
				    thing_key(THING_CLAIM, call->op.endpoint->id), call->op.context,
				    number));
		return;
	}
	call->ended = true;
	settle(call);
}

void receiving_end(struct ep_state *ep, struct pending_op *call, const struct ending *ending)
{
	int64_t idle = ending->flags & END_AFTER_IDLE && !ep->threaded ?
			       MAX(ep->latest_end, NO_TIME + 1) :
			       NO_TIME;
	uint16_t flags = call ? call->op.flags : 0;
	/* libfabric 2 can give a buffer back with a completion of its own. */
	bool took_none = ending->remote_write || status_is_benign(ending->status) ||
			 (flags & FLAG_MULTI_RECV && !(ending->flags & END_OPEN) && !ending->len) ||
			 (flags & (FLAG_PEEK | FLAG_CLAIM | FLAG_DISCARD)) == FLAG_PEEK;

	if (ending->remote_write)
		take_write(ep, ending, idle);
	if (took_none) {
		if (call && call->listed && !(ending->flags & END_OPEN))
			settle(call);
	} else if (ending->status && ending->status != FI_ETRUNC) {
		ep_lost(ep, false, true);
	} else if ((flags & (FLAG_PEEK | FLAG_CLAIM)) == FLAG_CLAIM) {
		take_claim(call, ending, idle);
	} else if (!call || !call->listed) {
		take_orphan(ep, ending, idle);
	} else if (ending->flags & END_NO_TAG) {
		ep_lost(ep, false, true);
		take_orphan(ep, ending, idle);
	} else {
		take_message(call, ending, idle);
	}
	if (flags & FLAG_MULTI_RECV && !(ending->flags & END_OPEN))
		ep->released = call->op;
	if (ep->parked > PARKED_MAX)
		relieve(ep);
}

/* Those that have ended no longer know their place among those that have not. */
void receiving_forget(struct ep_state *ep)
{
	for (struct pending_op *call = TAILQ_FIRST(&ep->receives), *next; call; call = next) {
		next = TAILQ_NEXT(call, far);
		if (call->ended)
			tell(call)->flags |= MATCH_UNORDERED;
		call->waiters = NULL;
		unlist(call);
		call_release(call);
	}
	ep->parked = 0;
	ep->forgotten_up_to = ep->op;
}
