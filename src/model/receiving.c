/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages go to receives in the order of posting, but a long one ends after later short ones.
 * So a receive that has ended waits here for each earlier one that could have taken its message.
 */

#include "config.h"

#include <sys/param.h>

#include "model/scribe.h"

/* When so many wait, the one that they wait for is taken to have no message, or else to have lost
 * its end. */
#define PARKED_MAX 16384

/* With more receives than this, counting those of each pattern is quicker than looking through
 * them. */
#define FEW_RECEIVES 32

static struct calls *near_list(struct call *call)
{
	return call->channel ? &call->channel->receives : &call->port->open_to_all;
}

static uint64_t pattern_of(bool is_directed, enum traffic traffic, uint64_t tag, uint64_t ignore)
{
	return hash_mix(hash_mix(hash_mix(is_directed, 2 * traffic), ignore), tag & ~ignore);
}

static uintptr_t pattern_count(const struct port *port, uint64_t pattern)
{
	return (uintptr_t)hash_table_get(&port->scribe->patterns, port->id, pattern);
}

static void count_pattern(struct call *call)
{
	struct port *port = call->port;
	size_t mask = 0;

	while (mask < MIN(port->mask_count, MASKS_MAX) && port->masks[mask] != call->ignore)
		mask++;
	if (mask < MASKS_MAX)
		port->masks[mask] = call->ignore;
	port->mask_count = MAX(port->mask_count, mask + 1);
	call->pattern = pattern_of(call->channel, call->traffic, call->tag, call->ignore);
	hash_table_put(&port->scribe->patterns, port->id, call->pattern,
		       (void *)(pattern_count(port, call->pattern) + 1));
}

/* It is in the lists already. */
static void note_listed(struct call *call)
{
	struct port *port = call->port;

	call->listed = true;
	if (port->counts_patterns) {
		count_pattern(call);
	} else if (port->receive_count >= FEW_RECEIVES) {
		port->counts_patterns = true;
		TAILQ_FOREACH(call, &port->receives, far)
			count_pattern(call);
	}
	port->receive_count++;
}

static void unlist(struct call *call)
{
	struct port *port = call->port;
	uintptr_t count = port->counts_patterns ? pattern_count(port, call->pattern) : 0;

	if (count > 1)
		hash_table_put(&port->scribe->patterns, port->id, call->pattern,
			       (void *)(count - 1));
	else if (count)
		hash_table_remove(&port->scribe->patterns, port->id, call->pattern);
	TAILQ_REMOVE(near_list(call), call, near);
	TAILQ_REMOVE(&port->receives, call, far);
	call->listed = false;
	if (!--port->receive_count) {
		port->counts_patterns = false;
		port->mask_count = 0;
	}
}

/* Whether another receive, from a given peer or else from anyone, may fit its tag. */
static bool has_rivals(const struct call *call, bool directed)
{
	const struct port *port = call->port;
	size_t count = 0;

	if (!port->counts_patterns || port->mask_count > MASKS_MAX)
		return true;
	for (size_t i = 0; i < port->mask_count; i++) {
		uint64_t pattern = pattern_of(directed, call->traffic, call->tag, port->masks[i]);

		count += pattern_count(port, pattern) - (pattern == call->pattern);
	}
	return count;
}

/* One for a given peer may wait for the whole job. If it has a message that is short, it has ended
 * before. */
static bool holds_up(const struct call *earlier, struct call *call)
{
	if (earlier->traffic != call->traffic || (earlier->tag ^ call->tag) & ~earlier->ignore)
		return false;
	if (!earlier->source || call->source)
		return !earlier->source || earlier->source == call->source;
	if (earlier->ended || (call->len > EAGER_MAX && !earlier->is_passed))
		return true;
	call->half_flags |= HALF_PASSING;
	return false;
}

/* Returns the nearest, so that many which wait form a chain. */
static struct call *blocker_of(struct call *call)
{
	struct calls *others = call->channel ? &call->port->open_to_all :
			       call->source  ? &call->source->receives :
					       NULL;
	struct call *earlier = call;
	bool in_own = has_rivals(call, call->channel), in_others = has_rivals(call, !call->channel);

	while ((in_own || (in_others && !others)) &&
	       (earlier = others ? TAILQ_PREV(earlier, calls, near) :
				   TAILQ_PREV(earlier, calls, far)))
		if (holds_up(earlier, call))
			return earlier;
	for (earlier = others && in_others ? TAILQ_FIRST(others) : NULL;
	     earlier && earlier->op.number < call->op.number; earlier = TAILQ_NEXT(earlier, near))
		if (holds_up(earlier, call))
			return earlier;
	return NULL;
}

static struct half *tell(const struct call *call)
{
	const struct port *port = call->port;
	struct half *half = half_add(port->scribe, HALF_RECEIVE, port->endpoint->number,
				     call->source	   ? call->source->peer :
				     port->sends_to_itself ? ANYONE :
							     port->endpoint->sender);

	half->traffic = call->traffic;
	half->flags = call->half_flags | (races_involve(call) ? HALF_UNORDERED : 0);
	half->op = call->claim ?: call->op.number;
	half->tag = call->tag;
	half->data = call->data;
	half->len = call->len;
	half->packet = call->arrival.time;
	half->gap_begin = call->arrival.gap_begin;
	half->gap_end = call->arrival.gap_end;
	half->receive.begin = call->op.begin;
	half->receive.returned = call->returned;
	half->receive.asked = call->asked;
	half->receive.end = call->end;
	half->receive.idle = call->idle;
	half->receive.awaited = call->awaited;
	half->receive.pause = call->pause;
	half->receive.post_pause = call->post_pause;
	return half;
}

/* `call` has ended or is withdrawn, and so may those be that wait for it. */
static void settle(struct call *call)
{
	struct port *port = call->port;

	call->next_waiter = NULL;
	for (struct call *next; call; call = next) {
		struct call *blocker = call->ended ? blocker_of(call) : NULL;

		next = call->next_waiter;
		for (struct call *waiter; (waiter = call->waiters); port->parked--) {
			call->waiters = waiter->next_waiter;
			waiter->next_waiter = next;
			next = waiter;
		}
		if (blocker) {
			call->next_waiter = blocker->waiters;
			blocker->waiters = call;
			port->parked++;
			continue;
		}
		if (call->ended)
			tell(call);
		unlist(call);
		call_release(call);
	}
}

static void relieve(struct port *port)
{
	struct call *call, *waiters = NULL;

	TAILQ_FOREACH(call, &port->receives, far) {
		call->is_passed |= !call->ended;
		for (struct call *waiter; !call->ended && (waiter = call->waiters);
		     port->parked--) {
			call->waiters = waiter->next_waiter;
			waiter->next_waiter = waiters;
			waiters = waiter;
		}
	}
	while ((call = waiters)) {
		waiters = call->next_waiter;
		settle(call);
	}
	if (port->parked > PARKED_MAX / 2)
		port_lost(port, false, true);
}

/* The start of a repeated peek is written with its end, and so may come after later receives. */
static void list_peek(struct call *peek)
{
	struct call *next = NULL, *next_near = NULL;

	for (struct call *later = TAILQ_LAST(&peek->port->receives, calls);
	     later && later->op.number > peek->op.number; later = TAILQ_PREV(later, calls, far)) {
		next = later;
		if (later->channel == peek->channel)
			next_near = later;
	}
	if (next)
		TAILQ_INSERT_BEFORE(next, peek, far);
	else
		TAILQ_INSERT_TAIL(&peek->port->receives, peek, far);
	if (next_near)
		TAILQ_INSERT_BEFORE(next_near, peek, near);
	else
		TAILQ_INSERT_TAIL(near_list(peek), peek, near);
}

void receiving_begin(struct call *call)
{
	struct port *port = call->port;
	const struct op *op = &call->op;
	bool peeks = op->flags & FLAG_PEEK;

	if (peeks && !(op->flags & (FLAG_CLAIM | FLAG_DISCARD)))
		return;
	if (!peeks && op->flags & FLAG_CLAIM) {
		uint64_t *peek = hash_table_remove(&port->scribe->passing,
						   thing_key(THING_CLAIM, port->id), op->context);

		call->peek = peek ? *peek : 0;
		free(peek);
		return;
	}
	/* It will take a message unseen. */
	if (op->flags & (FLAG_SILENT | FLAG_UNTRACKED)) {
		port_lost(port, false, true);
		return;
	}
	call->traffic = op->flags & FLAG_TAGGED;
	call->tag = op->tag;
	call->ignore = op->ignore;
	call->source = call->channel;
	call->asked = op->begin;
	call->post_pause = port->pace->pause;
	races_note(call);
	if (peeks) {
		list_peek(call);
	} else {
		TAILQ_INSERT_TAIL(near_list(call), call, near);
		TAILQ_INSERT_TAIL(&port->receives, call, far);
	}
	note_listed(call);
}

/* libfabric 1.17 does not flag the data of an unexpected message, but Open MPI relies on it being
 * there. */
static bool has_data(const struct call *call, const struct ending *ending)
{
	const struct process *process = process_of(call->port->endpoint);

	if (ending->status || ending->flags & END_NO_DATA || call->op.flags & FLAG_DISCARD)
		return false;
	return ending->flags & FLAG_DATA ||
	       (ending->flags & END_MAYBE_DATA && process->open_mpi &&
		call->port->tagged_sends == WITH_DATA && !(call->op.flags & FLAG_PEEK));
}

static void match(struct call *call, const struct ending *ending, int64_t idle)
{
	struct channel *sender;

	call->arrival.time = NO_TIME;
	sender = arriving_completed(call->port, ending, idle, &call->arrival);
	call->source = sender ?: ending->channel ?: call->source;
	call->tag = call->traffic == TRAFFIC_WRITE ? (uint32_t)ending->data : ending->tag;
	call->ignore = 0;
	call->data = ending->data;
	/* What is truncated or discarded may give any length. */
	call->len = ending->status || call->op.flags & FLAG_DISCARD ? NO_SIZE : ending->len;
	call->end = ending->time;
	call->awaited = call->port->pace->quiet;
	call->pause = call->port->pace->pause;
	call->idle = idle == NO_TIME ? NO_TIME : MAX(idle, call->returned);
	call->half_flags |= (has_data(call, ending) ? HALF_DATA : 0) |
			    (ending->flags & END_GUESSED ? HALF_LOOSE : 0);
}

static void take_write(struct port *port, const struct ending *ending, int64_t idle)
{
	struct call write = { .port = port->first_on_queue,
			      .traffic = TRAFFIC_WRITE,
			      .asked = NO_TIME };
	struct half *half;

	write.op.begin = write.returned = NO_TIME;
	match(&write, ending, idle);
	write.port->idle = write.idle = MAX(write.port->idle, idle);
	half = tell(&write);
	if (write.port->endpoint->shares_queue && !write.source)
		half->from = ANYONE;
}

/* One of the messages in a buffer that takes many. */
static struct call *part_of(struct call *whole)
{
	struct call *part = memory_resize(NULL, 1, sizeof(*part));

	*part = *whole;
	part->open = part->indexed = false;
	part->waiters = NULL;
	part->half_flags = HALF_LOOSE;
	TAILQ_INSERT_BEFORE(whole, part, near);
	TAILQ_INSERT_BEFORE(whole, part, far);
	note_listed(part);
	return part;
}

/* It has taken a message, but the model has no place for it in the order of posting. */
static void take_orphan(struct port *port, const struct ending *ending, int64_t idle)
{
	struct call orphan = { .port = port, .half_flags = HALF_FAILED };

	/*
	 * libfabric 2 gives a buffer back with its last message, which may end before others in it.
	 */
	if (!ending->op && !(ending->flags & FLAG_TAGGED) &&
	    port->released.number > port->forgotten_up_to) {
		orphan = (struct call){ port->released, port, .returned = port->released.begin,
					.half_flags = HALF_LOOSE, .asked = port->released.begin };
	} else if (!ending->op || (port->op_after_loss && ending->op >= port->op_after_loss &&
				   ending->op > port->forgotten_up_to)) {
		port_lost(port, false, true);
	}
	match(&orphan, ending, idle);
	tell(&orphan);
}

static void take_claim(struct call *claim, const struct ending *ending, int64_t idle)
{
	struct call *peek = call_numbered(claim->port, claim->peek);

	if (!peek || !peek->listed || peek->ended || peek->op.kind != OP_RECV) {
		take_orphan(claim->port, ending, idle);
		return;
	}
	peek->asked = claim->op.begin;
	peek->end = ending->time;
	peek->claim = claim->op.number;
	peek->ended = true;
	settle(peek);
}

static void take_message(struct call *call, const struct ending *ending, int64_t idle)
{
	uint16_t flags = call->op.flags;

	if (flags & FLAG_MULTI_RECV && ending->flags & END_OPEN)
		call = part_of(call);
	call->half_flags |= flags & FLAG_MULTI_RECV ? HALF_LOOSE : 0;
	match(call, ending, flags & FLAG_PEEK ? NO_TIME : idle);
	if (flags & FLAG_PEEK && !(flags & FLAG_DISCARD)) {
		uint64_t *number = memory_resize(NULL, 1, sizeof(*number));

		*number = call->op.number;
		free(hash_table_put(&call->port->scribe->passing,
				    thing_key(THING_CLAIM, call->op.endpoint->id), call->op.context,
				    number));
		return;
	}
	call->ended = true;
	settle(call);
}

void receiving_end(struct port *port, struct call *call, const struct ending *ending)
{
	int64_t idle = ending->flags & END_AFTER_IDLE && !port->threaded ?
			       MAX(port->latest_end, NO_TIME + 1) :
			       NO_TIME;
	uint16_t flags = call ? call->op.flags : 0;
	/* libfabric 2 can give a buffer back with a completion of its own. */
	bool took_none = ending->remote_write || status_is_everyday(ending->status) ||
			 (flags & FLAG_MULTI_RECV && !(ending->flags & END_OPEN) && !ending->len) ||
			 (flags & (FLAG_PEEK | FLAG_CLAIM | FLAG_DISCARD)) == FLAG_PEEK;

	if (ending->remote_write)
		take_write(port, ending, idle);
	if (took_none) {
		if (call && call->listed && !(ending->flags & END_OPEN))
			settle(call);
	} else if (ending->status && ending->status != FI_ETRUNC) {
		port_lost(port, false, true);
	} else if ((flags & (FLAG_PEEK | FLAG_CLAIM)) == FLAG_CLAIM) {
		take_claim(call, ending, idle);
	} else if (!call || !call->listed) {
		take_orphan(port, ending, idle);
	} else if (ending->flags & END_NO_TAG) {
		port_lost(port, false, true);
		take_orphan(port, ending, idle);
	} else {
		take_message(call, ending, idle);
	}
	if (flags & FLAG_MULTI_RECV && !(ending->flags & END_OPEN))
		port->released = call->op;
	if (port->parked > PARKED_MAX)
		relieve(port);
}

/* Those that have ended no longer know their place among those that have not. */
void receiving_forget(struct port *port)
{
	for (struct call *call = TAILQ_FIRST(&port->receives), *next; call; call = next) {
		next = TAILQ_NEXT(call, far);
		if (call->ended)
			tell(call)->flags |= HALF_UNORDERED;
		call->waiters = NULL;
		unlist(call);
		call_release(call);
	}
	port->parked = 0;
	port->forgotten_up_to = port->op;
}
