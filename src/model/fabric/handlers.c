/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A handler finds the event's endpoint and checks its sequence number. It then updates the host's
 * counts and the process's activity, and passes the event to the files that need it.
 */

#include "config.h"

#include "model/fabric/handlers.h"

#include <sys/param.h>

#include "model/fabric/close.h"
#include "model/fabric/cq_reads.h"
#include "model/fabric/headerless.h"
#include "model/fabric/incidents.h"
#include "model/fabric/lookup.h"
#include "model/fabric/loss.h"
#include "model/fabric/ops.h"
#include "model/fabric/packets.h"
#include "model/fabric/recv_queue.h"
#include "model/fabric/reorder.h"
#include "model/fabric/sends.h"
#include "model/fabric/sequence.h"
#include "model/fabric/times.h"
#include "model/topology/objects.h"

/* A value of the field `what` of efa:packet_missed. */
#define MISSED_HEADERS 1

/* The first step for each event about operations. Returns the event's endpoint. */
static inline struct ep_state *begin_op_event(struct host_replay *replay, const struct event *event,
					      enum seq_event kind)
{
	struct ep_state *ep = lookup_ep(replay, field(event, F_ep), event);

	sequence_check_op(ep, event, kind);
	ep->activity->last_event = replay->now;
	return ep;
}

static void on_op_start(void *state, const struct event *event)
{
	ops_start(begin_op_event(state, event, SEQ_START), event, event->binding->kind);
}

static void on_op_end(void *state, const struct event *event)
{
	ops_complete(begin_op_event(state, event, SEQ_OTHER), event, false);
}

static void on_op_error(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_op_event(replay, event, SEQ_OTHER);

	ops_complete(ep, event, false);
	if (replay->emitter.wants.incident)
		incidents_op_failed(ep, event);
}

static void on_op_remote_write(void *state, const struct event *event)
{
	ops_complete(begin_op_event(state, event, SEQ_OTHER), event, true);
}

/* If fi_cancel() takes effect, an efa:op_error follows. So only the sequence number matters. */
static void on_op_cancel(void *state, const struct event *event)
{
	begin_op_event(state, event, SEQ_OTHER);
}

static void on_op_refused(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_op_event(replay, event, SEQ_REFUSED);

	replay->counts.refused_calls += now_is_in_range(replay);
	if (replay->emitter.wants.incident)
		incidents_refused(ep, event);
}

/* A spin on -FI_EAGAIN counts as waiting, although it ends with a call and not a completion. */
static void count_spin(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	struct span spin = event_span(replay, event);
	bool in_range = now_is_in_range(replay);

	if (ep->activity->waiting_since == NO_TIME || spin.begin > ep->activity->waiting_since)
		activity_call(ep->activity, spin.begin, spin.begin, in_range);
	if (spin.end > ep->activity->waiting_since) {
		const struct peer_state *peer = lookup_av_peer(ep, event, field(event, F_peer));
		struct op refused = { ep->endpoint, .peer = peer ? peer->endpoint : NULL };

		ops_report_wait(ep, &refused,
				(struct span){ ep->activity->waiting_since, spin.end });
		activity_completion(ep->activity, spin.end, in_range);
	}
	if (in_range) {
		replay->counts.eagain_calls += field(event, F_calls);
		replay->counts.eagain_ns += field_duration(event);
	}
}

static void on_wait_busy(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_op_event(replay, event, SEQ_REFUSED);

	if (!field(event, F_ongoing))
		count_spin(ep, event);
	if (replay->emitter.wants.incident)
		incidents_spin(ep, event);
}

static void on_wait_peek(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_op_event(replay, event, SEQ_PEEKS);

	ep->ops.is_peeking = field(event, F_ongoing);
	/* The span ends when the application polled the completion of the latest peek. */
	ep->activity->last_poll = MAX(ep->activity->last_poll, event_span(replay, event).end);
	if (replay->emitter.wants.incident)
		incidents_peeks(ep, event);
}

/* The first step for each event about packets. Returns the event's endpoint. */
static inline struct ep_state *begin_packet_event(struct host_replay *replay,
						  const struct event *event)
{
	struct ep_state *ep = lookup_ep(replay, field(event, F_ep), event);

	sequence_check_packet(ep, event);
	ep->activity->last_event = replay->now;
	return ep;
}

static void on_packet_post(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);
	enum op_kind wr_kind = event->binding->kind;
	uint64_t first_of_op = 0;
	struct peer_state *peer = sends_packet_posted(ep, event, wr_kind, &first_of_op);

	replay->counts.packets_sent += now_is_in_range(replay);
	if (replay->emitter.wants.incident && peer)
		incidents_packet_posted(peer, event);
	if (replay->emitter.wants.packet_time && peer)
		cq_reads_packet_posted(peer, event);
	if (replay->emitter.wants.packet)
		packets_posted(ep, event, peer, wr_kind, first_of_op);
}

/* Under data path direct, a sent packet shows only by its completion. */
static void complete_packet(struct ep_state *ep, const struct event *event)
{
	struct host_replay *replay = ep->replay;
	bool is_unposted = ep->endpoint->lacks_posts && field(event, F_kind) != OP_RECV;

	replay->counts.packets_sent += is_unposted && now_is_in_range(replay);
	if (replay->emitter.wants.packet && is_unposted)
		packets_completed_without_post(ep, event);
	else if (replay->emitter.wants.packet)
		packets_completed(ep, event);
}

static void on_packet_done(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);

	ep->activity->last_poll = ep->activity->last_packet = replay->now;
	if (replay->emitter.wants.incident)
		incidents_packet_done(ep, event);
	if (replay->emitter.wants.packet_time)
		cq_reads_packet_done(ep, event);
	complete_packet(ep, event);
}

static void on_packet_error(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);

	ep->activity->last_poll = replay->now;
	if (field(event, F_vendor) == VENDOR_RNR)
		replay->counts.rnr_packets += now_is_in_range(replay);
	else
		replay->counts.packet_errors += now_is_in_range(replay);
	sends_packet_failed(ep, event);
	if (replay->emitter.wants.incident)
		incidents_packet_failed(ep, event);
	complete_packet(ep, event);
}

static void on_packet_missed(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);
	uint64_t count = now_is_in_range(replay) ? field(event, F_count) : 0;

	if (field(event, F_what) == MISSED_HEADERS)
		replay->counts.missed_headers += count;
	else
		replay->counts.missed_completions += count;
	loss_of_packets(ep);
}

static void on_packet_source(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);

	ep->activity->last_poll = replay->now;
	lookup_set_source(ep, event);
}

static void on_packet_recv(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = begin_packet_event(replay, event);
	struct peer_state *peer = lookup_packet_peer(ep, event);
	enum op_kind wr_kind = event->binding->kind;
	uint8_t type = field(event, F_type);

	replay->counts.packets_received += now_is_in_range(replay);
	ep->activity->last_poll = ep->activity->last_packet = replay->now;
	if (!type) {
		if (wr_kind == OP_WRITE || ep->endpoint->packets != PACKETS_DIRECT_NO_HEADERS)
			headerless_add(ep, event, peer, wr_kind == OP_WRITE);
	} else if (peer) {
		reorder_packet(peer, event);
	} else if (packet_types[type].kind == OP_SEND) {
		/* Some receive will take this message, of which the matcher knows nothing. */
		recv_queue_report_loss(ep);
	}
	if (replay->emitter.wants.incident && peer)
		incidents_packet_received(peer, event);
	if (replay->emitter.wants.packet)
		packets_received(ep, event, peer, wr_kind);
}

/* The first step for each event about a domain's polls. Returns the activity of its process. */
static struct activity *begin_poll_event(struct host_replay *replay, const struct event *event)
{
	const struct domain *domain =
		host_object(replay->host, OBJECT_DOMAIN, field(event, F_domain), 0);
	struct activity *activity =
		domain ? activity_of(replay, domain->process) : &replay->unknown_activity;

	activity->last_event = replay->now;
	return activity;
}

static void on_wait_gap(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct span *latest = lookup_poll_gap(replay, field(event, F_domain));
	struct span gap = event_span(replay, event);

	activity_gap(begin_poll_event(replay, event), gap, now_is_in_range(replay));
	if (latest)
		*latest = gap;
}

static void on_wait_idle(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct span idle = event_span(replay, event);

	activity_idle(begin_poll_event(replay, event), replay->now, idle.end - idle.begin);
}

static void on_wait_block(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct activity *activity = begin_poll_event(replay, event);

	activity->uses_blocking_reads = true;
	activity->last_poll = replay->now;
}

static void on_closed(void *state, const struct event *event)
{
	close_object(state, event);
}

static void on_device_mr(void *state, const struct event *event)
{
	struct host_replay *replay = state;

	if (replay->emitter.wants.incident)
		incidents_device_mr(replay, event);
	if (!now_is_in_range(replay))
		return;
	replay->counts.device_mrs++;
	replay->counts.device_mr_bytes += field(event, F_len);
	replay->counts.device_mr_ns += field_duration(event);
}

/* After fi_av_remove(), the provider forgets the peer, and msg_id restarts in both directions. */
static void on_address_removed(void *state, const struct event *event)
{
	for (struct ep_state *ep = lookup_first_on_av(state, field(event, F_table)); ep;
	     ep = ep->lookup.next_on_av) {
		struct peer_state *peer = lookup_av_peer(ep, event, field(event, F_peer));

		if (peer) {
			sends_restart(peer);
			reorder_restart(peer);
		}
	}
}

static void on_pending(void *state, const struct event *event)
{
	ops_confirm_pending(lookup_ep(state, field(event, F_ep), event), event);
}

/* `kind` is an enum op_kind: that of the operation, or of the packet's work request. */
static const struct event_rule rules[] = {
	{ "efa:op_send efa:op_send_inject", on_op_start, .kind = OP_SEND },
	{ "efa:op_recv", on_op_start, .kind = OP_RECV },
	{ "efa:op_read", on_op_start, .kind = OP_READ },
	{ "efa:op_write", on_op_start, .kind = OP_WRITE },
	{ "efa:op_atomic", on_op_start, .kind = OP_ATOMIC },
	{ "efa:op_end", .handle = on_op_end },
	{ "efa:op_error", .handle = on_op_error },
	{ "efa:op_remote_write", .handle = on_op_remote_write },
	{ "efa:op_cancel", .handle = on_op_cancel },
	{ "efa:op_refused", .handle = on_op_refused },
	{ "efa:wait_busy", .handle = on_wait_busy },
	{ "efa:wait_peek", .handle = on_wait_peek },
	{ "efa:packet_send efa:packet_send_ids", on_packet_post, .kind = OP_SEND },
	{ "efa:packet_read", on_packet_post, .kind = OP_READ },
	{ "efa:packet_write", on_packet_post, .kind = OP_WRITE },
	{ "efa:packet_done", .handle = on_packet_done },
	{ "efa:packet_error", .handle = on_packet_error },
	{ "efa:packet_missed", .handle = on_packet_missed },
	{ "efa:packet_source", .handle = on_packet_source },
	{ "efa:packet_recv efa:packet_recv_ids", on_packet_recv, .kind = OP_SEND },
	{ "efa:packet_remote_write", on_packet_recv, .kind = OP_WRITE },
	{ "efa:wait_gap", .handle = on_wait_gap },
	{ "efa:wait_idle", .handle = on_wait_idle },
	{ "efa:wait_block", .handle = on_wait_block },
	{ "efa:setup_closed", .handle = on_closed },
	{ "efa:setup_pin", .handle = on_device_mr },
	{ "efa:setup_address_removed", .handle = on_address_removed },
	{ "efa:record_pending", .handle = on_pending },
	{ 0 },
};

const struct event_source traffic_source = { rules, EFA_FIELDS };
