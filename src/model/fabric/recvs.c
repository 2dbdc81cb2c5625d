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
#define WAITERS_MAX 16384

/* With more receives than this, counting those of each pattern is quicker than looking through
 * them. */
#define LINEAR_SEARCH_MAX 32

static struct pending_list *source_list(struct pending_op *recv)
{
	return recv->peer ? &recv->peer->receives : &recv->ep->open_to_all;
}

static uint64_t pattern_of(bool is_directed, enum traffic traffic, uint64_t tag, uint64_t ignore)
{
	return hash_mix(hash_mix(hash_mix(is_directed, 2 * traffic), ignore), tag & ~ignore);
}

static uintptr_t pattern_count(const struct ep_state *ep, uint64_t pattern)
{
	return (uintptr_t)hash_table_get(&ep->replay->patterns, ep->id, pattern);
}

static void count_pattern(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;
	size_t mask = 0;

	while (mask < MIN(ep->mask_count, MASKS_MAX) && ep->masks[mask] != recv->ignore)
		mask++;
	if (mask < MASKS_MAX)
		ep->masks[mask] = recv->ignore;
	ep->mask_count = MAX(ep->mask_count, mask + 1);
	recv->pattern = pattern_of(recv->peer, recv->traffic, recv->tag, recv->ignore);
	hash_table_put(&ep->replay->patterns, ep->id, recv->pattern,
		       (void *)(pattern_count(ep, recv->pattern) + 1));
}

/* It is in the lists already. */
static void count_recv(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;

	recv->is_queued = true;
	if (ep->counts_patterns) {
		count_pattern(recv);
	} else if (ep->receive_count >= LINEAR_SEARCH_MAX) {
		ep->counts_patterns = true;
		TAILQ_FOREACH(recv, &ep->receives, far)
			count_pattern(recv);
	}
	ep->receive_count++;
}

static void dequeue(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;
	uintptr_t count = ep->counts_patterns ? pattern_count(ep, recv->pattern) : 0;

	if (count > 1)
		hash_table_put(&ep->replay->patterns, ep->id, recv->pattern, (void *)(count - 1));
	else if (count)
		hash_table_remove(&ep->replay->patterns, ep->id, recv->pattern);
	TAILQ_REMOVE(source_list(recv), recv, near);
	TAILQ_REMOVE(&ep->receives, recv, far);
	recv->is_queued = false;
	if (!--ep->receive_count) {
		ep->counts_patterns = false;
		ep->mask_count = 0;
	}
}

/* Whether another receive, from a given peer or else from anyone, may fit its tag. */
static bool may_have_competitors(const struct pending_op *recv, bool directed)
{
	const struct ep_state *ep = recv->ep;
	size_t count = 0;

	if (!ep->counts_patterns || ep->mask_count > MASKS_MAX)
		return true;
	for (size_t i = 0; i < ep->mask_count; i++) {
		uint64_t pattern = pattern_of(directed, recv->traffic, recv->tag, ep->masks[i]);

		count += pattern_count(ep, pattern) - (pattern == recv->pattern);
	}
	return count;
}

/* One for a given peer may wait for the whole job. If it has a message that is short, it has ended
 * before. */
static bool must_wait_for(const struct pending_op *earlier, struct pending_op *recv)
{
	if (earlier->traffic != recv->traffic || (earlier->tag ^ recv->tag) & ~earlier->ignore)
		return false;
	if (!earlier->source || recv->source)
		return !earlier->source || earlier->source == recv->source;
	if (earlier->ended || (recv->len > EAGER_MAX && !earlier->is_passed))
		return true;
	recv->match_flags |= MATCH_PASSED_EARLIER;
	return false;
}

/* Returns the nearest, so that many which wait form a chain. */
static struct pending_op *find_blocker(struct pending_op *recv)
{
	struct pending_list *others = recv->peer   ? &recv->ep->open_to_all :
				      recv->source ? &recv->source->receives :
						     NULL;
	struct pending_op *earlier = recv;
	bool in_own = may_have_competitors(recv, recv->peer),
	     in_others = may_have_competitors(recv, !recv->peer);

	while ((in_own || (in_others && !others)) &&
	       (earlier = others ? TAILQ_PREV(earlier, pending_list, near) :
				   TAILQ_PREV(earlier, pending_list, far)))
		if (must_wait_for(earlier, recv))
			return earlier;
	for (earlier = others && in_others ? TAILQ_FIRST(others) : NULL;
	     earlier && earlier->op.number < recv->op.number; earlier = TAILQ_NEXT(earlier, near))
		if (must_wait_for(earlier, recv))
			return earlier;
	return NULL;
}

static struct match_event *recv_queue_emit(const struct pending_op *recv)
{
	const struct ep_state *ep = recv->ep;
	struct match_event *match_event =
		match_event_add(ep->replay, MATCH_RECV, ep->endpoint->number,
				recv->source	    ? recv->source->number :
				ep->sends_to_itself ? PEER_UNSPEC :
						      ep->endpoint->only_sender);

	match_event->traffic = recv->traffic;
	match_event->flags = recv->match_flags | (races_involve(recv) ? MATCH_UNORDERED : 0);
	match_event->op = recv->claim ?: recv->op.number;
	match_event->tag = recv->tag;
	match_event->data = recv->data;
	match_event->len = recv->len;
	match_event->packet_time = recv->arrival.time;
	match_event->gap_begin = recv->arrival.gap_begin;
	match_event->gap_end = recv->arrival.gap_end;
	match_event->receive.begin = recv->op.begin;
	match_event->receive.returned = recv->returned;
	match_event->receive.asked = recv->asked;
	match_event->receive.end = recv->end;
	match_event->receive.idle = recv->idle;
	match_event->receive.awaited = recv->awaited;
	match_event->receive.pause = recv->pause;
	match_event->receive.post_pause = recv->post_pause;
	return match_event;
}

/* `call` has ended or is withdrawn, and so may those be that wait for it. */
static void recv_queue_resolve(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;

	recv->next_waiter = NULL;
	for (struct pending_op *next; recv; recv = next) {
		struct pending_op *blocker = recv->ended ? find_blocker(recv) : NULL;

		next = recv->next_waiter;
		for (struct pending_op *waiter; (waiter = recv->waiters); ep->parked--) {
			recv->waiters = waiter->next_waiter;
			waiter->next_waiter = next;
			next = waiter;
		}
		if (blocker) {
			recv->next_waiter = blocker->waiters;
			blocker->waiters = recv;
			ep->parked++;
			continue;
		}
		if (recv->ended)
			recv_queue_emit(recv);
		dequeue(recv);
		pending_op_release(recv);
	}
}

static void shed_waiters(struct ep_state *ep)
{
	struct pending_op *recv, *waiters = NULL;

	TAILQ_FOREACH(recv, &ep->receives, far) {
		recv->is_passed |= !recv->ended;
		for (struct pending_op *waiter; !recv->ended && (waiter = recv->waiters);
		     ep->parked--) {
			recv->waiters = waiter->next_waiter;
			waiter->next_waiter = waiters;
			waiters = waiter;
		}
	}
	while ((recv = waiters)) {
		waiters = recv->next_waiter;
		recv_queue_resolve(recv);
	}
	if (ep->parked > WAITERS_MAX / 2)
		ep_lost(ep, false, true);
}

/* The start of a repeated peek is written with its end, and so may come after later receives. */
static void insert_peek(struct pending_op *peek)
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
		TAILQ_INSERT_TAIL(source_list(peek), peek, near);
}

void recvs_start(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;
	const struct op *op = &recv->op;
	bool peeks = op->flags & FLAG_PEEK;

	if (peeks && !(op->flags & (FLAG_CLAIM | FLAG_DISCARD)))
		return;
	if (!peeks && op->flags & FLAG_CLAIM) {
		uint64_t *peek = hash_table_remove(&ep->replay->passing,
						   thing_key(THING_CLAIM, ep->id), op->context);

		recv->peek = peek ? *peek : 0;
		free(peek);
		return;
	}
	/* It will take a message unseen. */
	if (op->flags & (FLAG_SILENT | FLAG_UNTRACKED)) {
		ep_lost(ep, false, true);
		return;
	}
	recv->traffic = op->flags & FLAG_TAGGED;
	recv->tag = op->tag;
	recv->ignore = op->ignore;
	recv->source = recv->peer;
	recv->asked = op->begin;
	recv->post_pause = ep->activity->last_pause;
	races_record(recv);
	if (peeks) {
		insert_peek(recv);
	} else {
		TAILQ_INSERT_TAIL(source_list(recv), recv, near);
		TAILQ_INSERT_TAIL(&ep->receives, recv, far);
	}
	count_recv(recv);
}

/* libfabric 1.17 does not flag the data of an unexpected message, but Open MPI relies on it being
 * there. */
static bool has_data(const struct pending_op *recv, const struct completion *completion)
{
	const struct process *process = process_of(recv->ep->endpoint);

	if (completion->status || completion->flags & END_NO_DATA || recv->op.flags & FLAG_DISCARD)
		return false;
	return completion->flags & FLAG_DATA ||
	       (completion->flags & END_MAYBE_DATA && runtime_of(process)->sends_rank_as_data &&
		recv->ep->tagged_sends == WITH_DATA && !(recv->op.flags & FLAG_PEEK));
}

static void set_message(struct pending_op *recv, const struct completion *completion, int64_t idle)
{
	struct peer_state *sender;

	recv->arrival.time = NO_TIME;
	sender = headerless_take(recv->ep, completion, idle, &recv->arrival);
	recv->source = sender ?: completion->peer ?: recv->source;
	recv->tag = recv->traffic == TRAFFIC_WRITE ? (uint32_t)completion->data : completion->tag;
	recv->ignore = 0;
	recv->data = completion->data;
	/* What is truncated or discarded may give any length. */
	recv->len = completion->status || recv->op.flags & FLAG_DISCARD ? NO_SIZE : completion->len;
	recv->end = completion->time;
	recv->awaited = recv->ep->activity->waiting_since;
	recv->pause = recv->ep->activity->last_pause;
	recv->idle = idle == NO_TIME ? NO_TIME : MAX(idle, recv->returned);
	recv->match_flags |= (has_data(recv, completion) ? MATCH_HAS_DATA : 0) |
			     (completion->flags & END_GUESSED ? MATCH_ANY_ORDER : 0);
}

static void complete_remote_write(struct ep_state *ep, const struct completion *completion,
				  int64_t idle)
{
	struct pending_op write = { .ep = ep->first_on_cq,
				    .traffic = TRAFFIC_WRITE,
				    .asked = NO_TIME };
	struct match_event *match_event;

	write.op.begin = write.returned = NO_TIME;
	set_message(&write, completion, idle);
	write.ep->idle = write.idle = MAX(write.ep->idle, idle);
	match_event = recv_queue_emit(&write);
	if (write.ep->endpoint->shares_cq && !write.source)
		match_event->src = PEER_UNSPEC;
}

/* One of the messages in a buffer that takes many. */
static struct pending_op *split_multi_recv(struct pending_op *whole)
{
	struct pending_op *part = memory_resize(NULL, 1, sizeof(*part));

	*part = *whole;
	part->open = part->is_indexed = false;
	part->waiters = NULL;
	part->match_flags = MATCH_ANY_ORDER;
	TAILQ_INSERT_BEFORE(whole, part, near);
	TAILQ_INSERT_BEFORE(whole, part, far);
	count_recv(part);
	return part;
}

/* It has taken a message, but the model has no place for it in the order of posting. */
static void complete_unqueued(struct ep_state *ep, const struct completion *completion,
			      int64_t idle)
{
	struct pending_op orphan = { .ep = ep, .match_flags = MATCH_FAILED };

	/*
	 * libfabric 2 gives a buffer back with its last message, which may end before others in it.
	 */
	if (!completion->op && !(completion->flags & FLAG_TAGGED) &&
	    ep->released.number > ep->forgotten_up_to) {
		orphan = (struct pending_op){ ep->released, ep, .returned = ep->released.begin,
					      .match_flags = MATCH_ANY_ORDER,
					      .asked = ep->released.begin };
	} else if (!completion->op || (ep->op_after_loss && completion->op >= ep->op_after_loss &&
				       completion->op > ep->forgotten_up_to)) {
		ep_lost(ep, false, true);
	}
	set_message(&orphan, completion, idle);
	recv_queue_emit(&orphan);
}

static void complete_claim(struct pending_op *claim, const struct completion *completion,
			   int64_t idle)
{
	struct pending_op *peek = pending_op_find(claim->ep, claim->peek);

	if (!peek || !peek->is_queued || peek->ended || peek->op.kind != OP_RECV) {
		complete_unqueued(claim->ep, completion, idle);
		return;
	}
	peek->asked = claim->op.begin;
	peek->end = completion->time;
	peek->claim = claim->op.number;
	peek->ended = true;
	recv_queue_resolve(peek);
}

static void complete_queued(struct pending_op *recv, const struct completion *completion,
			    int64_t idle)
{
	uint16_t flags = recv->op.flags;

	if (flags & FLAG_MULTI_RECV && completion->flags & END_OPEN)
		recv = split_multi_recv(recv);
	recv->match_flags |= flags & FLAG_MULTI_RECV ? MATCH_ANY_ORDER : 0;
	set_message(recv, completion, flags & FLAG_PEEK ? NO_TIME : idle);
	if (flags & FLAG_PEEK && !(flags & FLAG_DISCARD)) {
		uint64_t *number = memory_resize(NULL, 1, sizeof(*number));

		*number = recv->op.number;
		free(hash_table_put(&recv->ep->replay->passing,
				    thing_key(THING_CLAIM, recv->op.endpoint->id), recv->op.context,
				    number));
		return;
	}
	recv->ended = true;
	recv_queue_resolve(recv);
}

void recvs_complete(struct ep_state *ep, struct pending_op *recv,
		    const struct completion *completion)
{
	int64_t idle = completion->flags & END_AFTER_IDLE && !ep->is_threaded ?
			       MAX(ep->latest_end, NO_TIME + 1) :
			       NO_TIME;
	uint16_t flags = recv ? recv->op.flags : 0;
	/* libfabric 2 can give a buffer back with a completion of its own. */
	bool took_none =
		completion->remote_write || status_is_benign(completion->status) ||
		(flags & FLAG_MULTI_RECV && !(completion->flags & END_OPEN) && !completion->len) ||
		(flags & (FLAG_PEEK | FLAG_CLAIM | FLAG_DISCARD)) == FLAG_PEEK;

	if (completion->remote_write)
		complete_remote_write(ep, completion, idle);
	if (took_none) {
		if (recv && recv->is_queued && !(completion->flags & END_OPEN))
			recv_queue_resolve(recv);
	} else if (completion->status && completion->status != FI_ETRUNC) {
		ep_lost(ep, false, true);
	} else if ((flags & (FLAG_PEEK | FLAG_CLAIM)) == FLAG_CLAIM) {
		complete_claim(recv, completion, idle);
	} else if (!recv || !recv->is_queued) {
		complete_unqueued(ep, completion, idle);
	} else if (completion->flags & END_NO_TAG) {
		ep_lost(ep, false, true);
		complete_unqueued(ep, completion, idle);
	} else {
		complete_queued(recv, completion, idle);
	}
	if (flags & FLAG_MULTI_RECV && !(completion->flags & END_OPEN))
		ep->released = recv->op;
	if (ep->parked > WAITERS_MAX)
		shed_waiters(ep);
}

/* Those that have ended no longer know their place among those that have not. */
void recv_queue_flush(struct ep_state *ep)
{
	for (struct pending_op *recv = TAILQ_FIRST(&ep->receives), *next; recv; recv = next) {
		next = TAILQ_NEXT(recv, far);
		if (recv->ended)
			recv_queue_emit(recv)->flags |= MATCH_UNORDERED;
		recv->waiters = NULL;
		dequeue(recv);
		pending_op_release(recv);
	}
	ep->parked = 0;
	ep->forgotten_up_to = ep->op;
}
