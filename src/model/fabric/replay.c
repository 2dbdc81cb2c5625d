/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands each event to the part that reads it, and notices from the sequence numbers what is
 * missing. */

#include "config.h"

#include "model/fabric/replay.h"

#include <sys/param.h>

#include "model/topology/objects.h"
#include "model/topology/size_limit.h"

/* Stopping and starting a session takes longer. */
#define RESTART_NS 5000000

/* The recorder may take this long to notice a poll, while it changes sessions or saves a snapshot.
 */
#define NOTICE_NS 1000000000

struct match_event *match_event_add(struct host_replay *replay, enum match_kind kind, uint32_t to,
				    uint32_t from)
{
	struct match_event *match_event =
		(void *)buffer_reserve(replay->output, sizeof(*match_event));

	replay->output->len += sizeof(*match_event);
	/* The buffer was last in the matcher's cache. Asking for it early hides most of that delay.
	 */
	__builtin_prefetch((const void *)((uintptr_t)match_event + 16 * sizeof(*match_event)), 1);
	__builtin_prefetch((const void *)((uintptr_t)match_event + 16 * sizeof(*match_event) + 64),
			   1);
	memory_clear(match_event, sizeof(*match_event));
	match_event->packet_time = NO_TIME;
	match_event->time = replay->now;
	match_event->dst = match_event->real_dst = to;
	match_event->src = from;
	match_event->kind = kind;
	return match_event;
}

void ep_lost(struct ep_state *ep, bool sending, bool receiving)
{
	struct host_replay *replay = ep->replay;
	struct peer_state *peer;

	if (sending) {
		if (!replay->has_emitted_loss)
			match_event_add(replay, MATCH_HOST_LOSS, PEER_UNSPEC, PEER_UNSPEC);
		replay->has_emitted_loss = true;
		ep->lost_at = replay->now;
		SLIST_FOREACH(peer, &ep->peers, link)
			sends_flush(peer);
	}
	if (!receiving)
		return;
	if (ep->endpoint->number != PEER_UNSPEC)
		match_event_add(replay, MATCH_RX_LOSS, ep->endpoint->number, PEER_UNSPEC)
			->packet_time = ep->latest_packet;
	recv_queue_flush(ep);
	if (ep->first_on_cq != ep)
		ep_lost(ep->first_on_cq, false, true);
}

static void loss_of_ops(struct ep_state *ep)
{
	ep->op_after_loss = 0;
	activity_resume(ep->activity, ep->replay->now);
	if (ep->replay->emitter.wants.incident)
		incidents_flush(ep, false);
	ep_lost(ep, true, true);
}

static void loss_of_packets(struct ep_state *ep)
{
	ep_lost(ep, true, true);
	loss_of_arrivals(ep);
	if (ep->first_on_cq != ep)
		loss_of_arrivals(ep->first_on_cq);
}

/* A queue has the completions of its endpoints, which the counters credit to those. */
static bool stays_idle(const struct ep_state *ep)
{
	const struct ep_state *counted = ep->endpoint->number == PEER_UNSPEC ? ep->first_on_cq : ep;

	return limit_finds_idle(counted->endpoint, counted->receives_begun);
}

/* What an endpoint does after a size limit is read as if it were a snapshot by itself. */
static void pass_limit(struct host_replay *replay)
{
	replay->now = MAX(replay->now, replay->limited);
	replay->limited = INT64_MAX;
	for (size_t i = 0; i < replay->ep_count; i++) {
		struct ep_state *ep = replay->eps[i];

		ep->is_op_seq_stale = ep->is_packet_seq_stale = !ep->closed;
		if (ep->closed || stays_idle(ep))
			continue;
		loss_of_ops(ep);
		loss_of_packets(ep);
		activity_forget(ep->activity);
	}
}

/* The flight recorder may have begun too late for a process's last steps, or have forgotten them.
 */
static void take_counted_pace(struct host_replay *replay, const struct ep_state *ep)
{
	const struct endpoint *endpoint = ep->endpoint;
	int64_t completed = clock_align(replay->clock, endpoint->counted_completion_time);
	int64_t polled = clock_align(replay->clock, process_of(endpoint)->counted_poll_time);
	struct activity *activity = ep->activity;

	if (endpoint->counted_completion_time && completed > activity->last_op)
		activity_resume(activity, completed);
	if (process_of(endpoint)->counted_poll_time &&
	    (activity->last_poll == NO_TIME || polled - NOTICE_NS > activity->last_poll)) {
		activity->last_poll = polled;
		activity->may_poll_until = MAX(activity->may_poll_until, polled);
	}
}

/* For the first event after that. Returns whether the flight recorder has forgotten earlier ones.
 */
static bool resumes(struct ep_state *ep, uint32_t *seq, bool *is_stale, const struct event *event)
{
	bool has_forgotten = field(event, F_seq) != (uint32_t)(*seq + 1);

	*is_stale = false;
	*seq = field(event, F_seq);
	if (has_forgotten && ep->latest_event != NO_TIME && seq == &ep->op_seq)
		ep->activity->unrecorded_ns =
			MAX(ep->activity->unrecorded_ns, ep->replay->now - ep->latest_event);
	return has_forgotten;
}

/* Threads draw numbers and write events in different orders, so only LTTng can say that theirs are
 * lost. */
static inline bool has_gap(struct ep_state *ep, uint32_t *seq, const struct event *event)
{
	int32_t step = field(event, F_seq) - *seq, tid = field(event, F_vtid);
	bool *is_stale = seq == &ep->op_seq ? &ep->is_op_seq_stale : &ep->is_packet_seq_stale;
	const struct job *job = ep->replay->job;

	if (*is_stale)
		return resumes(ep, seq, is_stale, event);
	ep->is_threaded |= step <= 0 || (ep->tid && tid != ep->tid);
	/* Nothing else can have kept one of the operations out of a whole trace of `record`. */
	ep->is_threaded |= step > 1 && seq == &ep->op_seq && job->enabled.options && !job->is_lossy;
	ep->tid = tid;
	if (step > 0)
		*seq += step;
	if (step <= 1 || (ep->is_threaded && !job->is_lossy))
		return false;
	ep->replay->counts.seq_gaps++;
	return true;
}

/* An event that no session has enabled takes no number, but an operation does. */
static bool was_unrecorded(const struct ep_state *ep, const struct event *event)
{
	/* A queue has been recorded for as long as its endpoints. */
	const struct endpoint *endpoint =
		(ep->endpoint->number == PEER_UNSPEC ? ep->first_on_cq : ep)->endpoint;
	uint32_t op = field(event, F_op) - field(event, F_calls);

	if (ep->latest_event == NO_TIME)
		return !endpoint->traced_from_start &&
		       (op != 1 || event->binding->kind == EV_PEEKS ||
			(!endpoint->maybe_traced_from_start && endpoint->number != PEER_UNSPEC));
	return endpoint->setup_repeated && event->binding->kind == EV_BEGIN && !ep->just_spun &&
	       !ep->is_threaded && op != (uint32_t)(ep->op + 1) &&
	       ep->replay->now - ep->latest_event > RESTART_NS;
}

/* The time of a spin was spent waiting, though it ends with a call. */
static void take_spin(struct ep_state *ep, const struct event *event, bool counts)
{
	struct host_replay *replay = ep->replay;
	struct span spin = event_span(replay, event);

	if (field(event, F_ongoing))
		return;
	if (ep->activity->waiting_since == NO_TIME || spin.begin > ep->activity->waiting_since)
		activity_call(ep->activity, spin.begin, spin.begin, counts);
	if (spin.end > ep->activity->waiting_since)
		activity_completion(ep->activity, spin.end, counts);
	replay->counts.eagain_calls += counts ? field(event, F_calls) : 0;
	replay->counts.eagain_ns += counts ? field_duration(event) : 0;
}

/* The latest of them ended when the application read its completion. */
static void take_peeks(struct ep_state *ep, const struct event *event)
{
	ep->is_peeking = field(event, F_ongoing);
	ep->activity->last_poll = MAX(ep->activity->last_poll, event_span(ep->replay, event).end);
}

static void on_op_event(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = lookup_ep(replay, field(event, F_ep), event);
	enum event_kind kind = event->binding->kind;

	if (has_gap(ep, &ep->op_seq, event)) {
		loss_of_ops(ep);
	} else if (was_unrecorded(ep, event)) {
		loss_of_ops(ep);
		loss_of_arrivals(ep);
	}
	ep->latest_event = ep->activity->last_event = replay->now;
	ep->just_spun = kind == EV_BUSY || kind == EV_REFUSED ||
			(kind == EV_PEEKS && !field(event, F_ongoing));

	if (kind == EV_BEGIN) {
		ops_start(ep, event);
	} else if (kind == EV_END || kind == EV_ERROR || kind == EV_REMOTE_WRITE) {
		ops_complete(ep, event);
	} else {
		bool counts = emitter_in_range(&replay->emitter, replay->now);

		replay->counts.refused_calls += counts && kind == EV_REFUSED;
		if (kind == EV_BUSY)
			take_spin(ep, event, counts);
		if (kind == EV_PEEKS)
			take_peeks(ep, event);
		if (replay->emitter.wants.incident)
			incidents_of_op(ep, event);
	}
}

static void on_packet_event(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep = lookup_ep(replay, field(event, F_ep), event);
	bool counts = emitter_in_range(&replay->emitter, replay->now);
	struct peer_state *peer = NULL;
	uint64_t first = 0;

	if (has_gap(ep, &ep->packet_seq, event))
		loss_of_packets(ep);
	ep->latest_packet = ep->activity->last_event = replay->now;
	if (event->binding->kind != EV_POST)
		ep->activity->last_poll = replay->now;
	switch (event->binding->kind) {
	case EV_POST:
		replay->counts.packets_sent += counts;
		peer = sends_packet_posted(ep, event, &first);
		break;
	case EV_ARRIVAL:
		replay->counts.packets_received += counts;
		ep->activity->last_packet = replay->now;
		peer = arriving_packet(ep, event);
		break;
	case EV_SOURCE:
		ep->source_gid = gid_of_event(event);
		ep->source_qkey = field(event, F_qkey);
		ep->source_seq = field(event, F_seq);
		return;
	case EV_FAILURE:
		*(field(event, F_vendor) == VENDOR_RNR ? &replay->counts.rnr_packets :
							 &replay->counts.packet_errors) += counts;
		sends_packet_failed(ep, event);
		break;
	default:
		ep->activity->last_packet = replay->now;
	}
	if (replay->emitter.wants.incident)
		incidents_of_packet(ep, event, peer);
	if (replay->emitter.wants.packet)
		packets_take(ep, event, peer, first);
}

static void on_poll_event(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	uint32_t id = field(event, F_domain);
	const struct domain *domain = host_object(replay->host, OBJECT_DOMAIN, id, 0);
	struct activity *activity =
		domain ? activity_of(replay, domain->process) : &replay->unknown_activity;
	struct span *gap = hash_table_get(&replay->things, thing_key(THING_GAP, id), 0), span;

	activity->last_event = replay->now;
	if (event->binding->kind == EV_BLOCK) {
		activity->uses_blocking_reads = true;
		activity->last_poll = replay->now;
		return;
	}
	span = event_span(replay, event);
	if (event->binding->kind == EV_IDLE) {
		activity_idle(activity, replay->now, span.end - span.begin);
		return;
	}
	activity_gap(activity, span, emitter_in_range(&replay->emitter, replay->now));
	if (gap)
		*gap = span;
}

static void on_device_mr(void *state, const struct event *event)
{
	struct host_replay *replay = state;

	if (replay->emitter.wants.incident)
		incidents_device_mr(replay, event);
	if (!emitter_in_range(&replay->emitter, replay->now))
		return;
	replay->counts.device_mrs++;
	replay->counts.device_mr_bytes += field(event, F_len);
	replay->counts.device_mr_ns += field_duration(event);
}

static void close_endpoint(struct ep_state *ep)
{
	struct peer_state *peer;

	if (ep->replay->emitter.wants.incident)
		incidents_flush(ep, true);

	SLIST_FOREACH(peer, &ep->peers, link)
		sends_flush(peer);
	loss_of_arrivals(ep);
	recv_queue_flush(ep);
	if (ep->endpoint->number != PEER_UNSPEC && !ep->closed && !ep->endpoint->shares_cq)
		match_event_add(ep->replay, MATCH_CLOSED, ep->endpoint->number, PEER_UNSPEC);
	ep->closed = true;
}

static void on_closed(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	struct ep_state *ep =
		hash_table_get(&replay->things, thing_key(THING_PORT, field(event, F_id)), 0);
	const struct endpoint *endpoint =
		host_object(replay->host, OBJECT_ENDPOINT, field(event, F_id), 0);

	/* Two sessions have it while one takes the place of the other. */
	if (endpoint && !hash_table_put(&replay->things, thing_key(THING_CLOSED, endpoint->id), 0,
					(void *)endpoint)) {
		struct activity *activity = activity_of(replay, process_of(endpoint));

		activity->last_close = activity->last_event = replay->now;
		activity->closed_endpoints++;
	}
	if (!ep || ep->closed)
		return;
	if (ep->op_seq != field(event, F_last_op_seq)) {
		replay->counts.seq_gaps++;
		loss_of_ops(ep);
	} else if (replay->limited != INT64_MAX &&
		   event->raw->time >= replay->host->complete_until && !stays_idle(ep)) {
		/* While the sessions change, its events are not even numbered. */
		loss_of_ops(ep);
	}
	close_endpoint(ep);
}

static void on_pending(void *replay, const struct event *event)
{
	ops_confirm_pending(lookup_ep(replay, field(event, F_ep), event), event);
}

static void on_address_removed(void *replay, const struct event *event)
{
	ports_remove_address(replay, event);
}

/* `detail` is the enum op_kind, where the event's name gives it. */
static const struct event_rule rules[] = {
	{ "efa:op_send efa:op_send_inject", on_op_event, EV_BEGIN, .detail = OP_SEND },
	{ "efa:op_recv", on_op_event, EV_BEGIN, .detail = OP_RECV },
	{ "efa:op_read", on_op_event, EV_BEGIN, .detail = OP_READ },
	{ "efa:op_write", on_op_event, EV_BEGIN, .detail = OP_WRITE },
	{ "efa:op_atomic", on_op_event, EV_BEGIN, .detail = OP_ATOMIC },
	{ "efa:op_refused", on_op_event, .kind = EV_REFUSED },
	{ "efa:op_cancel", on_op_event, .kind = EV_CANCEL },
	{ "efa:op_end", on_op_event, .kind = EV_END },
	{ "efa:op_error", on_op_event, .kind = EV_ERROR },
	{ "efa:op_remote_write", on_op_event, .kind = EV_REMOTE_WRITE },
	{ "efa:wait_busy", on_op_event, .kind = EV_BUSY },
	{ "efa:wait_peek", on_op_event, .kind = EV_PEEKS },
	{ "efa:packet_send efa:packet_send_ids", on_packet_event, EV_POST, .detail = OP_SEND },
	{ "efa:packet_read", on_packet_event, EV_POST, .detail = OP_READ },
	{ "efa:packet_write", on_packet_event, EV_POST, .detail = OP_WRITE },
	{ "efa:packet_done", on_packet_event, .kind = EV_DONE },
	{ "efa:packet_recv efa:packet_recv_ids", on_packet_event, EV_ARRIVAL, .detail = OP_SEND },
	{ "efa:packet_remote_write", on_packet_event, EV_ARRIVAL, .detail = OP_WRITE },
	{ "efa:packet_source", on_packet_event, .kind = EV_SOURCE },
	{ "efa:packet_error", on_packet_event, .kind = EV_FAILURE },
	{ "efa:wait_gap", on_poll_event, .kind = EV_GAP },
	{ "efa:wait_idle", on_poll_event, .kind = EV_IDLE },
	{ "efa:wait_block", on_poll_event, .kind = EV_BLOCK },
	{ "efa:setup_closed", .handle = on_closed },
	{ "efa:setup_pin", .handle = on_device_mr },
	{ "efa:setup_address_removed", .handle = on_address_removed },
	{ "efa:record_pending", .handle = on_pending },
	{ 0 },
};

/* Nothing in these two events tells a copy from the original, so only one session's are read. */
static void unbind_copies(struct binder *binder, const struct job *job)
{
	for_each(each, job->trace->event_classes, job->trace->event_class_count)
		if (job->repeats_setup[(*each)->stream_class->trace_class->index] &&
		    event_name_match("efa:setup_pin efa:setup_closed", (*each)->name))
			binder_unbind(binder, *each);
}

void replay_bind(struct binder *binder, const struct job *job, const struct emitter *emitter)
{
	if (job->is_upstream) {
		binder_add(binder, &upstream_source);
		return;
	}
	binder_add(binder, &(struct event_source){ rules, EFA_FIELDS });
	if (emitter->wants.region)
		binder_add(binder, &region_source);
	unbind_copies(binder, job);
}

void replay_open(struct host_replay *replay, const struct host *host, const struct clocks *clocks,
		 struct emitter emitter, struct activity *activities, struct buffer *output)
{
	const struct host_clock *clock = &clocks->each[host->number];

	*replay = (struct host_replay){
		.job = clocks->job,
		.host = host,
		.clock = clock,
		.emitter = emitter,
		.output = output,
		.activities = activities,
		.limited = host->limit_time ? clock_align(clock, host->limit_time) : INT64_MAX,
	};
	activity_start(&replay->unknown_activity);
}

void replay_event(struct host_replay *replay, const struct event *event)
{
	replay->now = MAX(replay->now, event->time);
	if (replay->now >= replay->limited)
		pass_limit(replay);
	event_handle(replay, event);
}

void replay_finish(struct host_replay *replay)
{
	if (replay->limited != INT64_MAX)
		pass_limit(replay);
	for (size_t i = 0; replay->host->limit_time && i < replay->ep_count; i++)
		take_counted_pace(replay, replay->eps[i]);
	upstream_finish(replay);
	packets_finish(replay);
	for (size_t i = 0; i < replay->ep_count; i++)
		close_endpoint(replay->eps[i]);
	ops_finish(replay);
	regions_finish(replay);
	hash_table_free(&replay->passing, free);
	hash_table_free(&replay->patterns, NULL);
	hash_table_free(&replay->retries, NULL);
	hash_table_free(&replay->things, NULL);
	arena_free(&replay->arena);
}
