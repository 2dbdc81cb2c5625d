/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Most incidents are one event. A spin or a run of RNR errors is emitted when it ends. */

#include "config.h"

#include "model/fabric/incidents.h"

#include "model/fabric/lookup.h"
#include "model/fabric/pending_op.h"
#include "model/fabric/times.h"
#include "model/topology/objects.h"

/* The provider queues this many operations that need a handshake, and then returns -FI_EAGAIN. */
#define OPS_BEFORE_HANDSHAKE_MAX 16

/* The NIC's statuses for a packet whose own QP, or whose peer's QP, has been destroyed. */
#define VENDOR_OWN_QP_CLOSED 1
#define VENDOR_PEER_QP_CLOSED 9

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

/* False after a loss of events, since the handshake may have been among them. */
static bool is_before_handshake(const struct peer_state *peer, int64_t time)
{
	return peer && peer->ep->lost_at == NO_TIME &&
	       (!peer->incidents.handshake_time || peer->incidents.handshake_time > time);
}

static void end_spin(struct ep_state *ep, struct incident *spin)
{
	if (spin->count)
		emit_in_range(ep->replay, spin);
	spin->count = 0;
}

void incidents_spin(struct ep_state *ep, const struct event *event)
{
	const struct peer_state *peer = lookup_av_peer(ep, event, field(event, F_peer));
	enum op_kind kind = field_op_kind(event);
	struct incident *spin = kind == OP_RECV ? &ep->incidents.rx_spin : &ep->incidents.tx_spin;

	*spin = new_incident(ep, peer, INCIDENT_EAGAIN);
	spin->span = event_span(ep->replay, event);
	spin->count = field(event, F_calls);
	spin->op_kind = kind;
	spin->is_ongoing = field(event, F_ongoing);
	spin->is_unresolved = !field(event, F_op);
	spin->is_first_contact = kind != OP_RECV && is_before_handshake(peer, spin->span.begin) &&
				 peer->sends.op_count <= OPS_BEFORE_HANDSHAKE_MAX &&
				 !ep->endpoint->is_direct;
	if (!spin->is_ongoing)
		end_spin(ep, spin);
}

void incidents_refused(struct ep_state *ep, const struct event *event)
{
	struct incident refusal =
		new_incident(ep, lookup_av_peer(ep, event, field(event, F_peer)), INCIDENT_REFUSED);

	refusal.op_kind = field_op_kind(event);
	refusal.bytes = field(event, F_len);
	refusal.status = field(event, F_status) & INT32_MAX;
	emit_in_range(ep->replay, &refusal);
}

void incidents_peeks(struct ep_state *ep, const struct event *event)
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
	/* The loop may have begun long before the user's range, so the event's time decides. */
	if (now_is_in_range(ep->replay))
		emit_incident(&ep->replay->emitter, &peeks);
}

static void end_rnr(struct peer_state *peer, bool is_unresolved)
{
	struct incident rnr = new_incident(peer->ep, peer, INCIDENT_RNR);

	rnr.span.begin = peer->incidents.rnr_span.begin;
	if (is_unresolved)
		rnr.span.end = peer->incidents.rnr_span.end;
	rnr.count = peer->incidents.rnr_count;
	rnr.is_unresolved = is_unresolved;
	rnr.is_first_contact = is_before_handshake(peer, rnr.span.begin);
	if (rnr.count)
		emit_in_range(peer->ep->replay, &rnr);
	peer->incidents.rnr_count = 0;
}

/* A run of RNR errors ends when a packet that was posted during the run completes without RNR. */
void incidents_packet_posted(struct peer_state *peer, const struct event *event)
{
	struct ep_state *ep = peer->ep;

	if (peer->incidents.rnr_count)
		hash_table_put(&ep->replay->incidents.rnr_retries, ep->id, field(event, F_wr),
			       peer);
}

/* For a packet's completion. Returns its peer if it was posted during a run of RNR, or NULL. */
static struct peer_state *remove_retry(struct ep_state *ep, const struct event *event)
{
	struct hash_table *retries = &ep->replay->incidents.rnr_retries;

	return retries->count ? hash_table_remove(retries, ep->id, field(event, F_wr)) : NULL;
}

void incidents_packet_done(struct ep_state *ep, const struct event *event)
{
	struct peer_state *retried = remove_retry(ep, event) ?: ep->incidents.rnr_peer;

	ep->incidents.rnr_peer = NULL;
	if (retried)
		end_rnr(retried, false);
}

/* Without its post, a packet's peer is known only if the endpoint can have sent to no other. */
static struct peer_state *only_destination(const struct ep_state *ep)
{
	struct peer_state *peer, *only = NULL;

	if (!ep->endpoint->has_packets || !ep->endpoint->traced_from_start ||
	    ep->lost_at != NO_TIME)
		return NULL;
	SLIST_FOREACH(peer, &ep->peers, link) {
		/* The provider answers each RDM packet from a new peer with a handshake. */
		if (!peer->sends.op_count && !peer->uses_nic)
			continue;
		if (only)
			return NULL;
		only = peer;
	}
	return only;
}

/*
 * Without its post, a failure is reported only if the application reads no error after it, since
 * that error says more. An RDM packet for a closed QP may be a mere handshake or acknowledgement.
 */
static void hold_failure(struct ep_state *ep, const struct incident *failure)
{
	struct incident *held = &ep->incidents.unread_failure;

	if (!ep->endpoint->is_direct &&
	    (failure->vendor == VENDOR_OWN_QP_CLOSED || failure->vendor == VENDOR_PEER_QP_CLOSED))
		return;
	if (!held->count)
		*held = *failure;
	else
		held->count += held->vendor == failure->vendor;
}

void incidents_op_failed(struct ep_state *ep, const struct event *event)
{
	if (!status_is_benign(field(event, F_status), field(event, F_vendor)))
		ep->incidents.unread_failure.count = 0;
}

void incidents_packet_failed(struct ep_state *ep, const struct event *event)
{
	bool is_recv = field(event, F_kind) == OP_RECV;
	bool lacks_post = !is_recv && ep->endpoint->lacks_posts;
	struct peer_state *retried = remove_retry(ep, event);
	struct peer_state *peer = is_recv    ? NULL :
				  lacks_post ? only_destination(ep) :
					       lookup_packet_peer(ep, event);
	struct incident failure = new_incident(ep, peer, INCIDENT_PACKET_FAILED);

	failure.op_kind = field_op_kind(event);
	failure.type = field(event, F_type);
	failure.vendor = field(event, F_vendor);
	if (failure.vendor != VENDOR_RNR) {
		if (lacks_post)
			hold_failure(ep, &failure);
		else
			emit_in_range(ep->replay, &failure);
		if (retried)
			end_rnr(retried, false);
	} else if (!peer) {
		ep->replay->counts.peerless_rnr_packets +=
			lacks_post && now_is_in_range(ep->replay);
	} else {
		if (lacks_post)
			ep->incidents.rnr_peer = peer;
		if (!peer->incidents.rnr_count++)
			peer->incidents.rnr_span.begin = ep->replay->now;
		peer->incidents.rnr_span.end = ep->replay->now;
	}
}

void incidents_packet_received(struct peer_state *peer, const struct event *event)
{
	if (field(event, F_type) == PACKET_HANDSHAKE && !peer->incidents.handshake_time)
		peer->incidents.handshake_time = peer->ep->replay->now;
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

/* Skips a send that seems to have used shared memory, or whose packet's event may be lost. */
static void emit_if_not_posted(const struct pending_op *send)
{
	struct incident not_posted = new_incident(send->ep, send->peer, INCIDENT_NOT_POSTED);

	not_posted.span.begin = not_posted.span.end = send->op.begin;
	not_posted.bytes = send->op.bytes;
	if (!send->tx.is_emitted && send->ep->lost_at < send->returned)
		emit_in_range(send->ep->replay, &not_posted);
}

static void flush_spin(struct ep_state *ep, struct incident *spin, bool is_final)
{
	spin->is_ongoing = spin->is_unresolved = is_final;
	end_spin(ep, spin);
}

void incidents_flush(struct ep_state *ep, bool is_final)
{
	struct peer_state *peer;

	flush_spin(ep, &ep->incidents.tx_spin, is_final);
	flush_spin(ep, &ep->incidents.rx_spin, is_final);
	if (is_final && ep->incidents.unread_failure.count)
		emit_in_range(ep->replay, &ep->incidents.unread_failure);
	ep->incidents.unread_failure.count = 0;
	SLIST_FOREACH(peer, &ep->peers, link) {
		end_rnr(peer, is_final);
		if (is_final && peer->sends.queue_len)
			emit_if_not_posted(TAILQ_LAST(&peer->sends.queue, send_list));
	}
}
