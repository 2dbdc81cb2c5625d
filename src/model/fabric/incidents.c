/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Spins, loops of peeks, refusals, failed packets and pins, for a sink that wants them. */

#include "config.h"

#include "model/topology/objects.h"
#include "model/fabric/replay.h"

/* libfabric accepts no more for a peer whose handshake it needs. */
#define OPS_BEFORE_HANDSHAKE_MAX 16

static struct incident new_incident(const struct ep_state *ep, const struct peer_state *peer,
				    enum incident_kind kind)
{
	return (struct incident){ .process = process_of(ep->endpoint),
				  .endpoint = ep->endpoint,
				  .peer = peer ? peer->endpoint : NULL,
				  .span = { ep->replay->now, ep->replay->now },
				  .count = 1,
				  .kind = kind };
}

static void emit_in_range(const struct host_replay *replay, const struct incident *incident)
{
	if (emitter_in_range(&replay->emitter, incident->span.begin))
		emit_incident(&replay->emitter, incident);
}

static bool is_before_handshake(const struct peer_state *peer, int64_t time)
{
	return peer && peer->ep->lost_at == NO_TIME &&
	       (!peer->handshake_time || peer->handshake_time > time);
}

static void end_spin(struct ep_state *ep, struct incident *spin)
{
	if (spin->count)
		emit_in_range(ep->replay, spin);
	spin->count = 0;
}

static void take_spin(struct ep_state *ep, const struct event *event)
{
	const struct peer_state *peer = lookup_av_peer(ep, event, field(event, F_peer));
	enum op_kind kind = field_op_kind(event);
	struct incident *spin = &ep->spins[kind == OP_RECV];

	*spin = new_incident(ep, peer, INCIDENT_EAGAIN);
	spin->span = event_span(ep->replay, event);
	spin->count = field(event, F_calls);
	spin->op_kind = kind;
	spin->is_ongoing = field(event, F_ongoing);
	spin->is_unresolved = !field(event, F_op);
	spin->is_first_contact = kind != OP_RECV && is_before_handshake(peer, spin->span.begin) &&
				 peer->posts <= OPS_BEFORE_HANDSHAKE_MAX &&
				 !ep->endpoint->is_direct;
	if (!spin->is_ongoing)
		end_spin(ep, spin);
}

static void take_refusal(struct ep_state *ep, const struct event *event)
{
	struct incident refusal =
		new_incident(ep, lookup_av_peer(ep, event, field(event, F_peer)), INCIDENT_REFUSED);

	refusal.op_kind = field_op_kind(event);
	refusal.bytes = field(event, F_len);
	refusal.status = field(event, F_status) & INT32_MAX;
	emit_in_range(ep->replay, &refusal);
}

static void take_peeks(struct ep_state *ep, const struct event *event)
{
	struct incident peeks =
		new_incident(ep, lookup_av_peer(ep, event, field(event, F_peer)), INCIDENT_PEEKS);
	struct span span = event_span(ep->replay, event);
	struct op peek = { .endpoint = ep->endpoint,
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
	if (emitter_in_range(&ep->replay->emitter, ep->replay->now))
		emit_incident(&ep->replay->emitter, &peeks);
}

void incidents_of_op(struct ep_state *ep, const struct event *event)
{
	if (event->binding->kind == EV_BUSY)
		take_spin(ep, event);
	else if (event->binding->kind == EV_PEEKS)
		take_peeks(ep, event);
	else if (event->binding->kind == EV_REFUSED)
		take_refusal(ep, event);
}

static void end_rnr(struct peer_state *peer, bool is_unresolved)
{
	struct incident rnr = new_incident(peer->ep, peer, INCIDENT_RNR);

	rnr.span.begin = peer->rnr_span.begin;
	rnr.span.end = is_unresolved ? peer->rnr_span.end : rnr.span.end;
	rnr.count = peer->rnr_count;
	rnr.is_unresolved = is_unresolved;
	rnr.is_first_contact = is_before_handshake(peer, rnr.span.begin);
	if (peer->rnr_count)
		emit_in_range(peer->ep->replay, &rnr);
	peer->rnr_count = 0;
}

static void take_failure(struct ep_state *ep, const struct event *event)
{
	struct peer_state *peer =
		field(event, F_kind) == OP_RECV ? NULL : lookup_packet_peer(ep, event);
	struct incident failure = new_incident(ep, peer, INCIDENT_PACKET_FAILED);

	failure.op_kind = field_op_kind(event);
	failure.type = field(event, F_type);
	failure.vendor = field(event, F_vendor);
	if (failure.vendor != VENDOR_RNR) {
		emit_in_range(ep->replay, &failure);
	} else if (peer) {
		if (!peer->rnr_count++)
			peer->rnr_span.begin = ep->replay->now;
		peer->rnr_span.end = ep->replay->now;
	}
}

/* A receiver is ready again once a packet that was posted after its refusal has got through. */
void incidents_of_packet(struct ep_state *ep, const struct event *event, struct peer_state *peer)
{
	struct hash_table *retries = &ep->replay->retries;
	enum event_kind kind = event->binding->kind;

	if (kind == EV_POST && peer && peer->rnr_count)
		hash_table_put(retries, ep->id, field(event, F_wr), peer);
	if (kind == EV_ARRIVAL && peer && field(event, F_type) == PACKET_HANDSHAKE)
		peer->handshake_time = peer->handshake_time ?: ep->replay->now;
	if (kind != EV_DONE && kind != EV_FAILURE)
		return;
	peer = retries->count ? hash_table_remove(retries, ep->id, field(event, F_wr)) : NULL;
	if (kind == EV_FAILURE)
		take_failure(ep, event);
	if (peer && (kind == EV_DONE || field(event, F_vendor) != VENDOR_RNR))
		end_rnr(peer, false);
}

void incidents_device_mr(struct host_replay *replay, const struct event *event)
{
	struct incident mr = {
		.process = host_object(replay->host, OBJECT_PROCESS, field(event, F_process), 0),
		.span = event_span(replay, event),
		.count = 1,
		.address = field(event, F_addr),
		.bytes = field(event, F_len),
		.kind = INCIDENT_DEVICE_MR,
	};

	if (mr.process)
		emit_in_range(replay, &mr);
}

static void emit_if_not_posted(const struct pending_op *send)
{
	struct incident held = new_incident(send->ep, send->peer, INCIDENT_NOT_POSTED);

	held.span.begin = held.span.end = send->op.begin;
	held.address = send->op.number;
	held.bytes = send->op.bytes;
	if (!send->is_emitted && send->ep->lost_at < send->returned)
		emit_in_range(send->ep->replay, &held);
}

void incidents_flush(struct ep_state *ep, bool has_all_events)
{
	struct peer_state *peer;

	for (struct incident *spin = ep->spins; spin < ep->spins + 2; spin++) {
		spin->is_ongoing = spin->is_unresolved = has_all_events;
		end_spin(ep, spin);
	}
	SLIST_FOREACH(peer, &ep->peers, link) {
		end_rnr(peer, has_all_events);
		if (has_all_events && peer->send_count)
			emit_if_not_posted(TAILQ_LAST(&peer->sends, pending_list));
	}
}
