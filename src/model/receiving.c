/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Messages go to receives in the order of posting, but a long one ends after later short ones.
 * So a receive that has ended waits here for each earlier one that could have taken its message.
 */

#include "config.h"

#include <sys/param.h>

#include "model/scribe.h"

/* When so many wait, the one that they wait for is taken to have lost its end. */
#define PARKED_MAX 65536

static struct calls *near_list(struct call *call)
{
	return call->channel ? &call->channel->receives : &call->port->open_to_all;
}

static void unlist(struct call *call)
{
	TAILQ_REMOVE(near_list(call), call, near);
	TAILQ_REMOVE(&call->port->receives, call, far);
	call->listed = false;
}

static bool could_take(const struct call *earlier, const struct call *call)
{
	return earlier->traffic == call->traffic &&
	       !((earlier->tag ^ call->tag) & ~earlier->ignore) &&
	       (!earlier->source || !call->source || earlier->source == call->source);
}

/* Returns the nearest, so that many which wait form a chain. */
static struct call *blocker_of(struct call *call)
{
	struct calls *others = call->channel ? &call->port->open_to_all :
			       call->source  ? &call->source->receives :
					       NULL;
	struct call *earlier = call, *found = NULL;

	while ((earlier = others ? TAILQ_PREV(earlier, calls, near) :
				   TAILQ_PREV(earlier, calls, far)))
		if (could_take(earlier, call))
			return earlier;
	for (earlier = others ? TAILQ_FIRST(others) : NULL;
	     earlier && earlier->op.number < call->op.number; earlier = TAILQ_NEXT(earlier, near))
		if (could_take(earlier, call))
			found = earlier;
	return found;
}

static struct half *tell(const struct call *call)
{
	const struct port *port = call->port;
	struct half *half = half_add(port->scribe, HALF_RECEIVE, port->endpoint->number,
				     call->source	   ? call->source->peer :
				     port->sends_to_itself ? ANYONE :
							     port->endpoint->sender);

	half->traffic = call->traffic;
	half->flags = call->half_flags | (port->racy ? HALF_UNORDERED : 0);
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
	if (port->parked > PARKED_MAX)
		port_lost(port, false, true);
}

void receiving_begin(struct call *call)
{
	struct port *port = call->port;
	const struct op *op = &call->op;
	bool peeks = op->flags & FLAG_PEEK;

	if (peeks && !(op->flags & (FLAG_CLAIM | FLAG_DISCARD)))
		return;
	if (!peeks && op->flags & FLAG_CLAIM) {
		uint64_t *peek = index_take(&port->scribe->passing,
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
	port->racy |= call_races(&port->last_receive, call);
	TAILQ_INSERT_TAIL(near_list(call), call, near);
	TAILQ_INSERT_TAIL(&port->receives, call, far);
	call->listed = true;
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
	call->idle = idle == NO_TIME ? NO_TIME : MAX(idle, call->returned);
	call->half_flags |=
		((ending->flags & (FLAG_DATA | END_NO_DATA)) == FLAG_DATA && !ending->status ?
			 HALF_DATA :
			 0) |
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
	return part;
}

/* It has taken a message, but the model has no place for it in the order of posting. */
static void take_orphan(struct port *port, const struct ending *ending, int64_t idle)
{
	struct call orphan = { .port = port, .half_flags = HALF_FAILED };

	if (!ending->op || (port->op_after_loss && ending->op >= port->op_after_loss &&
			    ending->op > port->forgotten_up_to))
		port_lost(port, false, true);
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
		free(index_put(&call->port->scribe->passing,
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
	bool took_none = ending->remote_write || ending->status == FI_ECANCELED ||
			 ending->status == FI_ENOMSG ||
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
