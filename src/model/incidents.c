/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Spins, loops of peeks, refusals, failed packets and pins, for a sink that wants them. */

#include "config.h"

#include "model/directory.h"
#include "model/scribe.h"

/* libfabric accepts no more for a peer whose handshake it needs. */
#define EARLY_POSTS_MAX 16

static struct incident between(const struct port *port, const struct channel *channel,
			       enum incident_kind kind)
{
	return (struct incident){ .process = process_of(port->endpoint),
				  .endpoint = port->endpoint,
				  .peer = channel ? channel->endpoint : NULL,
				  .span = { port->scribe->now, port->scribe->now },
				  .count = 1,
				  .kind = kind };
}

static void tell(const struct scribe *scribe, const struct incident *incident)
{
	if (outlet_wants(&scribe->outlet, incident->span.begin))
		scribe->outlet.sink->incident(scribe->outlet.part, incident);
}

static bool is_new_at(const struct channel *channel, int64_t time)
{
	return channel && channel->port->lost_at == NO_TIME &&
	       (!channel->greeted || channel->greeted > time);
}

static void end_spin(struct port *port, struct incident *spin)
{
	if (spin->count)
		tell(port->scribe, spin);
	spin->count = 0;
}

static void take_spin(struct port *port, const struct event *event)
{
	const struct channel *channel = channel_at_address(port, event, field(event, F_peer));
	enum op_kind kind = event_op_kind(event);
	struct incident *spin = &port->spins[kind == OP_RECV];

	*spin = between(port, channel, INCIDENT_SPIN);
	spin->span = span_of(port->scribe, event);
	spin->count = field(event, F_calls);
	spin->op_kind = kind;
	spin->is_ongoing = field(event, F_ongoing);
	spin->is_unresolved = !field(event, F_op);
	spin->is_first_contact = kind != OP_RECV && is_new_at(channel, spin->span.begin) &&
				 channel->posts <= EARLY_POSTS_MAX && !port->endpoint->direct;
	if (!spin->is_ongoing)
		end_spin(port, spin);
}

static void take_refusal(struct port *port, const struct event *event)
{
	struct incident refusal = between(
		port, channel_at_address(port, event, field(event, F_peer)), INCIDENT_REFUSED);

	refusal.op_kind = event_op_kind(event);
	refusal.bytes = field(event, F_len);
	refusal.status = field(event, F_status) & INT32_MAX;
	tell(port->scribe, &refusal);
}

static void take_peeks(struct port *port, const struct event *event)
{
	struct incident peeks = between(port, channel_at_address(port, event, field(event, F_peer)),
					INCIDENT_PEEKS);
	struct span span = span_of(port->scribe, event);
	struct op peek = { .endpoint = port->endpoint,
			   .peer = peeks.peer,
			   .number = field(event, F_op),
			   .tag = field(event, F_tag),
			   .ignore = field(event, F_ignore),
			   .begin = span.begin,
			   .end = span.end,
			   .status = FI_ENOMSG,
			   .flags = field(event, F_flags),
			   .kind = OP_RECV };

	peeks.peek = &peek;
	peeks.span = span;
	peeks.count = field(event, F_calls);
	peeks.is_ongoing = field(event, F_ongoing);
	/* It may have begun long before the range of time that was asked for. */
	if (outlet_wants(&port->scribe->outlet, port->scribe->now))
		port->scribe->outlet.sink->incident(port->scribe->outlet.part, &peeks);
}

void incidents_of_op(struct port *port, const struct event *event)
{
	if (event->shape->kind == EV_BUSY)
		take_spin(port, event);
	else if (event->shape->kind == EV_PEEKS)
		take_peeks(port, event);
	else if (event->shape->kind == EV_REFUSED)
		take_refusal(port, event);
}

static void end_rebuffs(struct channel *channel, bool is_unresolved)
{
	struct incident storm = between(channel->port, channel, INCIDENT_NOT_READY);

	storm.span.begin = channel->rebuffed.begin;
	storm.span.end = is_unresolved ? channel->rebuffed.end : storm.span.end;
	storm.count = channel->rebuffs;
	storm.is_unresolved = is_unresolved;
	storm.is_first_contact = is_new_at(channel, storm.span.begin);
	if (channel->rebuffs)
		tell(channel->port->scribe, &storm);
	channel->rebuffs = 0;
}

static void take_failure(struct port *port, const struct event *event)
{
	struct channel *channel =
		field(event, F_kind) == OP_RECV ? NULL : channel_of_packet(port, event);
	struct incident failure = between(port, channel, INCIDENT_PACKET_FAILED);

	failure.op_kind = event_op_kind(event);
	failure.type = field(event, F_type);
	failure.vendor = field(event, F_vendor);
	if (failure.vendor != VENDOR_NOT_READY) {
		tell(port->scribe, &failure);
	} else if (channel) {
		if (!channel->rebuffs++)
			channel->rebuffed.begin = port->scribe->now;
		channel->rebuffed.end = port->scribe->now;
	}
}

/* A receiver is ready again once a packet that was posted after its refusal has got through. */
void incidents_of_packet(struct port *port, const struct event *event, struct channel *channel)
{
	struct hash_table *retries = &port->scribe->retries;
	enum event_kind kind = event->shape->kind;

	if (kind == EV_POST && channel && channel->rebuffs)
		hash_table_put(retries, port->id, field(event, F_wr), channel);
	if (kind == EV_ARRIVAL && channel && field(event, F_type) == PACKET_HANDSHAKE)
		channel->greeted = channel->greeted ?: port->scribe->now;
	if (kind != EV_DONE && kind != EV_FAILURE)
		return;
	channel = retries->count ? hash_table_remove(retries, port->id, field(event, F_wr)) : NULL;
	if (kind == EV_FAILURE)
		take_failure(port, event);
	if (channel && (kind == EV_DONE || field(event, F_vendor) != VENDOR_NOT_READY))
		end_rebuffs(channel, false);
}

void incidents_of_pin(struct scribe *scribe, const struct event *event)
{
	struct incident pin = {
		.process = host_object(scribe->host, OBJECT_PROCESS, field(event, F_process), 0),
		.span = span_of(scribe, event),
		.count = 1,
		.address = field(event, F_addr),
		.bytes = field(event, F_len),
		.kind = INCIDENT_PIN,
	};

	if (pin.process)
		tell(scribe, &pin);
}

static void tell_if_held(const struct call *call)
{
	struct incident held = between(call->port, call->channel, INCIDENT_HELD);

	held.span.begin = held.span.end = call->op.begin;
	held.address = call->op.number;
	held.bytes = call->op.bytes;
	if (!call->told && call->port->lost_at < call->returned)
		tell(call->port->scribe, &held);
}

void incidents_finish(struct port *port, bool was_seen_to_the_end)
{
	struct channel *channel;

	for (struct incident *spin = port->spins; spin < port->spins + 2; spin++) {
		spin->is_ongoing = spin->is_unresolved = was_seen_to_the_end;
		end_spin(port, spin);
	}
	SLIST_FOREACH(channel, &port->channels, link) {
		end_rebuffs(channel, was_seen_to_the_end);
		if (was_seen_to_the_end && channel->send_count)
			tell_if_held(TAILQ_LAST(&channel->sends, calls));
	}
}
