/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libfabric gives a message to the first posted receive that accepts its source and tag. The
 * matcher repeats that choice, so it needs competing receives in the order of posting. But they
 * complete in another order: a long message completes after short ones that were matched later.
 * So a completed receive waits here for each earlier one that could have taken its message.
 */

#include "config.h"

#include "model/fabric/recv_queue.h"

#include <sys/param.h>

#include "model/fabric/match_output.h"
#include "model/fabric/races.h"

/* The most completed receives that may wait on one endpoint. */
#define WAITERS_MAX 16384

/* With a longer queue, counting the receives of each pattern is quicker than searching it. */
#define LINEAR_SEARCH_MAX 32

static struct recv_list *source_list(struct pending_op *recv)
{
	return recv->peer ? &recv->peer->recvs.directed : &recv->ep->recvs.any_source;
}

/* A pattern is a hash of what a receive accepts, except for which peer a directed one names. */
static uint64_t pattern_of(bool is_directed, enum traffic traffic, uint64_t tag, uint64_t ignore)
{
	return hash_mix(hash_mix(hash_mix(is_directed, 2 * traffic), ignore), tag & ~ignore);
}

static uintptr_t pattern_count(const struct ep_state *ep, uint64_t pattern)
{
	return (uintptr_t)hash_table_get(&ep->replay->recvs.pattern_counts, ep->id, pattern);
}

static void count_pattern(struct pending_op *recv)
{
	struct ep_state *ep = recv->ep;
	struct recv_patterns *patterns = &ep->recvs.patterns;
	struct rx_op *rx = &recv->rx;
	size_t i = 0;

	while (i < MIN(patterns->mask_count, IGNORE_MASKS_MAX) && patterns->masks[i] != rx->ignore)
		i++;
	if (i < IGNORE_MASKS_MAX)
		patterns->masks[i] = rx->ignore;
	patterns->mask_count = MAX(patterns->mask_count, i + 1);
	rx->pattern = pattern_of(recv->peer, rx->traffic, rx->tag, rx->ignore);
	hash_table_put(&ep->replay->recvs.pattern_counts, ep->id, rx->pattern,
		       (void *)(pattern_count(ep, rx->pattern) + 1));
}

static void uncount_pattern(const struct pending_op *recv)
{
	const struct ep_state *ep = recv->ep;
	struct hash_table *counts = &ep->replay->recvs.pattern_counts;
	uintptr_t count = pattern_count(ep, recv->rx.pattern);

	if (count > 1)
		hash_table_put(counts, ep->id, recv->rx.pattern, (void *)(count - 1));
	else if (count)
		hash_table_remove(counts, ep->id, recv->rx.pattern);
}

/* Whether another directed receive, or else another any-source one, may accept `recv`'s tag. */
static bool may_have_competitors(const struct pending_op *recv, bool directed)
{
	const struct recv_patterns *patterns = &recv->ep->recvs.patterns;
	size_t count = 0;

	if (!patterns->is_counting || patterns->mask_count > IGNORE_MASKS_MAX)
		return true;
	for (size_t i = 0; i < patterns->mask_count; i++) {
		uint64_t pattern =
			pattern_of(directed, recv->rx.traffic, recv->rx.tag, patterns->masks[i]);

		count += pattern_count(recv->ep, pattern) - (pattern == recv->rx.pattern);
	}
	return count;
}

/* For a receive that has just been linked into both of its lists. */
static void count_recv(struct pending_op *recv)
{
	struct ep_recvs *recvs = &recv->ep->recvs;
	struct pending_op *each;

	recv->is_queued = true;
	if (recvs->patterns.is_counting) {
		count_pattern(recv);
	} else if (recvs->queue_len >= LINEAR_SEARCH_MAX) {
		recvs->patterns.is_counting = true;
		TAILQ_FOREACH(each, &recvs->queue, rx.queue_link)
			count_pattern(each);
	}
	recvs->queue_len++;
}

/* A repeated peek's start is written with its completion, so it may follow later receives. */
static void insert_peek(struct pending_op *peek)
{
	struct recv_list *queue = &peek->ep->recvs.queue;
	struct pending_op *next = NULL, *next_of_source = NULL;

	for (struct pending_op *later = TAILQ_LAST(queue, recv_list);
	     later && later->op.number > peek->op.number;
	     later = TAILQ_PREV(later, recv_list, rx.queue_link)) {
		next = later;
		if (later->peer == peek->peer)
			next_of_source = later;
	}
	if (next)
		TAILQ_INSERT_BEFORE(next, peek, rx.queue_link);
	else
		TAILQ_INSERT_TAIL(queue, peek, rx.queue_link);
	if (next_of_source)
		TAILQ_INSERT_BEFORE(next_of_source, peek, rx.source_link);
	else
		TAILQ_INSERT_TAIL(source_list(peek), peek, rx.source_link);
}

void recv_queue_add(struct pending_op *recv)
{
	if (recv->op.flags & FLAG_PEEK) {
		insert_peek(recv);
	} else {
		TAILQ_INSERT_TAIL(source_list(recv), recv, rx.source_link);
		TAILQ_INSERT_TAIL(&recv->ep->recvs.queue, recv, rx.queue_link);
	}
	count_recv(recv);
}

void recv_queue_add_before(struct pending_op *recv, struct pending_op *next)
{
	TAILQ_INSERT_BEFORE(next, recv, rx.source_link);
	TAILQ_INSERT_BEFORE(next, recv, rx.queue_link);
	count_recv(recv);
}

static void dequeue(struct pending_op *recv)
{
	struct ep_recvs *recvs = &recv->ep->recvs;

	if (recvs->patterns.is_counting)
		uncount_pattern(recv);
	TAILQ_REMOVE(source_list(recv), recv, rx.source_link);
	TAILQ_REMOVE(&recvs->queue, recv, rx.queue_link);
	if (!--recvs->queue_len) {
		recvs->patterns.is_counting = false;
		recvs->patterns.mask_count = 0;
	}
	recv->is_queued = false;
	pending_op_release(recv);
}

/* Whether `earlier` could have taken the message of `rx`. May set MATCH_PASSED_EARLIER on `rx`. */
static bool must_wait_for(const struct rx_op *earlier, struct rx_op *rx)
{
	if (earlier->traffic != rx->traffic || (earlier->tag ^ rx->tag) & ~earlier->ignore)
		return false;
	if (!earlier->source || rx->source)
		return !earlier->source || earlier->source == rx->source;
	/*
	 * `earlier` is for one peer, and the sender of this message is unknown. Such a receive may
	 * stay pending for the whole job. If it had taken a short message, it would have completed
	 * first. So a receive with a short message need not wait: the two cannot be confused.
	 */
	if (earlier->is_completed || (rx->len > EAGER_MAX && !earlier->is_stale))
		return true;
	rx->match_flags |= MATCH_PASSED_EARLIER;
	return false;
}

/* Searches all earlier receives, the nearest first. */
static struct pending_op *find_blocker_in_queue(struct pending_op *recv)
{
	struct pending_op *earlier = recv;

	while ((earlier = TAILQ_PREV(earlier, recv_list, rx.queue_link)))
		if (must_wait_for(&earlier->rx, &recv->rx))
			break;
	return earlier;
}

/*
 * Returns an earlier receive that `recv` must wait for, or NULL. It prefers the nearest, so that
 * many waiting receives form a chain, and each completion wakes only the next.
 */
static struct pending_op *find_blocker(struct pending_op *recv)
{
	bool search_own = may_have_competitors(recv, recv->peer);
	bool search_other = may_have_competitors(recv, !recv->peer);
	struct pending_op *earlier = recv;
	struct recv_list *other;

	if (!recv->peer && !recv->rx.source)
		return search_own || search_other ? find_blocker_in_queue(recv) : NULL;
	/* Two lists compete: the sender's directed receives, and the any-source ones. */
	other = recv->peer ? &recv->ep->recvs.any_source : &recv->rx.source->recvs.directed;
	while (search_own && (earlier = TAILQ_PREV(earlier, recv_list, rx.source_link)))
		if (must_wait_for(&earlier->rx, &recv->rx))
			return earlier;
	for (earlier = search_other ? TAILQ_FIRST(other) : NULL;
	     earlier && earlier->op.number < recv->op.number;
	     earlier = TAILQ_NEXT(earlier, rx.source_link))
		if (must_wait_for(&earlier->rx, &recv->rx))
			return earlier;
	return NULL;
}

struct match_event *recv_queue_emit(const struct pending_op *recv)
{
	const struct ep_state *ep = recv->ep;
	const struct rx_op *rx = &recv->rx;
	struct match_event *match_event =
		match_event_add(ep->replay, MATCH_RECV, ep->endpoint->number,
				rx->source	       ? rx->source->number :
				ep->sends.has_loopback ? PEER_UNSPEC :
							 ep->endpoint->only_sender);

	match_event->traffic = rx->traffic;
	match_event->flags = rx->match_flags | (races_involve(recv) ? MATCH_UNORDERED : 0);
	match_event->op = rx->claim_op ?: recv->op.number;
	match_event->tag = rx->tag;
	match_event->data = recv->data;
	match_event->len = rx->len;
	match_event->packet_time = rx->arrival.time;
	match_event->gap_begin = rx->arrival.poll_gap.begin;
	match_event->gap_end = rx->arrival.poll_gap.end;
	match_event->receive.begin = recv->op.begin;
	match_event->receive.returned = recv->returned;
	match_event->receive.take_begin = rx->take_begin;
	match_event->receive.end = rx->end;
	match_event->receive.cq_empty_at = rx->cq_empty_at;
	match_event->receive.waiting_since = rx->waiting_since;
	match_event->receive.pause = rx->completion_pause;
	match_event->receive.post_pause = rx->post_pause;
	return match_event;
}

/* Moves the receives that wait for `recv` to the front of a list that `next_waiter` links. */
static void take_waiters(struct pending_op *recv, struct pending_op **list)
{
	struct pending_op *waiter;

	while ((waiter = recv->rx.waiters)) {
		recv->rx.waiters = waiter->rx.next_waiter;
		waiter->rx.next_waiter = *list;
		*list = waiter;
		recv->ep->recvs.waiter_count--;
	}
}

void recv_queue_resolve(struct pending_op *recv)
{
	recv->rx.next_waiter = NULL;
	for (struct pending_op *next; recv; recv = next) {
		struct pending_op *blocker = recv->rx.is_completed ? find_blocker(recv) : NULL;

		next = recv->rx.next_waiter;
		take_waiters(recv, &next);
		if (blocker) {
			recv->rx.next_waiter = blocker->rx.waiters;
			blocker->rx.waiters = recv;
			recv->ep->recvs.waiter_count++;
			continue;
		}
		if (recv->rx.is_completed)
			recv_queue_emit(recv);
		dequeue(recv);
	}
}

/*
 * First assumes that the pending receives have no message yet, which lets some waiters pass them.
 * If many still wait, a completion must be missing from the trace.
 */
static void shed_waiters(struct ep_state *ep)
{
	struct pending_op *recv, *waiters = NULL;

	TAILQ_FOREACH(recv, &ep->recvs.queue, rx.queue_link) {
		if (!recv->rx.is_completed) {
			recv->rx.is_stale = true;
			take_waiters(recv, &waiters);
		}
	}
	while ((recv = waiters)) {
		waiters = recv->rx.next_waiter;
		recv_queue_resolve(recv);
	}
	if (ep->recvs.waiter_count > WAITERS_MAX / 2)
		recv_queue_report_loss(ep);
}

void recv_queue_limit_waiters(struct ep_state *ep)
{
	if (ep->recvs.waiter_count > WAITERS_MAX)
		shed_waiters(ep);
}

void recv_queue_flush(struct ep_state *ep)
{
	for (struct pending_op *recv = TAILQ_FIRST(&ep->recvs.queue), *next; recv; recv = next) {
		next = TAILQ_NEXT(recv, rx.queue_link);
		if (recv->rx.is_completed)
			recv_queue_emit(recv)->flags |= MATCH_UNORDERED;
		recv->rx.waiters = NULL;
		dequeue(recv);
	}
	ep->recvs.waiter_count = 0;
	ep->recvs.flushed_up_to = ep->ops.last_number;
}

void recv_queue_report_loss(struct ep_state *ep)
{
	if (ep_is_known(ep))
		match_event_add(ep->replay, MATCH_RX_LOSS, ep->endpoint->number, PEER_UNSPEC)
			->packet_time = ep->sequence.last_packet_time;
	recv_queue_flush(ep);
	if (ep->first_on_cq != ep)
		recv_queue_report_loss(ep->first_on_cq);
}
