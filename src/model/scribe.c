/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands each event to the part that reads it, and notices from the sequence numbers what is
 * missing. */

#include "config.h"

#include "model/scribe.h"

#include <sys/param.h>

#include "model/directory.h"
#include "model/limit.h"

/* Stopping and starting a session takes longer. */
#define RESTART_NS 5000000

/* The recorder may take this long to notice a poll, while it changes sessions or saves a snapshot.
 */
#define NOTICE_NS 1000000000

struct half *half_add(struct scribe *scribe, enum half_kind kind, uint32_t to, uint32_t from)
{
	struct half *half = halves_push(scribe->halves);

	half_fetch_ahead(half);
	memory_clear(half, sizeof(*half));
	half->packet = NO_TIME;
	half->at = scribe->now;
	half->to = half->target = to;
	half->from = from;
	half->kind = kind;
	return half;
}

void port_lost(struct port *port, bool sending, bool receiving)
{
	struct scribe *scribe = port->scribe;
	struct channel *channel;

	if (sending) {
		if (!scribe->told_of_loss)
			half_add(scribe, HALF_LOSSY, ANYONE, ANYONE);
		scribe->told_of_loss = true;
		port->lost_at = scribe->now;
		SLIST_FOREACH(channel, &port->channels, link)
			sending_forget(channel);
	}
	if (!receiving)
		return;
	if (port->endpoint->number != ANYONE)
		half_add(scribe, HALF_LOSS, port->endpoint->number, ANYONE)->packet =
			port->latest_packet;
	receiving_forget(port);
	if (port->first_on_queue != port)
		port_lost(port->first_on_queue, false, true);
}

static void lose_ops(struct port *port)
{
	port->op_after_loss = 0;
	pace_resume(port->pace, port->scribe->now);
	if (port->scribe->outlet.sink->incident)
		incidents_finish(port, false);
	port_lost(port, true, true);
}

static void lose_packets(struct port *port)
{
	port_lost(port, true, true);
	arriving_forget(port);
	if (port->first_on_queue != port)
		arriving_forget(port->first_on_queue);
}

/* A queue has the completions of its endpoints, which the counters credit to those. */
static bool stays_idle(const struct port *port)
{
	const struct port *counted = port->endpoint->number == ANYONE ? port->first_on_queue : port;

	return limit_finds_idle(counted->endpoint, counted->receives_begun);
}

/* What an endpoint does after a size limit is read as if it were a snapshot by itself. */
static void pass_limit(struct scribe *scribe)
{
	scribe->now = MAX(scribe->now, scribe->limited);
	scribe->limited = INT64_MAX;
	for (size_t i = 0; i < scribe->port_count; i++) {
		struct port *port = scribe->ports[i];

		port->is_op_seq_stale = port->is_packet_seq_stale = !port->closed;
		if (port->closed || stays_idle(port))
			continue;
		lose_ops(port);
		lose_packets(port);
		pace_forget(port->pace);
	}
}

/* The flight recorder may have begun too late for a process's last steps, or have forgotten them.
 */
static void take_counted_pace(struct scribe *scribe, const struct port *port)
{
	const struct endpoint *endpoint = port->endpoint;
	int64_t completed = clock_align(scribe->clock, endpoint->completed);
	int64_t polled = clock_align(scribe->clock, process_of(endpoint)->polled);
	struct pace *pace = port->pace;

	if (endpoint->completed && completed > pace->active)
		pace_resume(pace, completed);
	if (process_of(endpoint)->polled &&
	    (pace->polled == NO_TIME || polled - NOTICE_NS > pace->polled)) {
		pace->polled = polled;
		pace->may_have_polled = MAX(pace->may_have_polled, polled);
	}
}

/* For the first event after that. Returns whether the flight recorder has forgotten earlier ones.
 */
static bool resumes(struct port *port, uint32_t *seq, bool *is_stale, const struct event *event)
{
	bool has_forgotten = field(event, F_seq) != (uint32_t)(*seq + 1);

	*is_stale = false;
	*seq = field(event, F_seq);
	if (has_forgotten && port->latest_event != NO_TIME && seq == &port->op_seq)
		port->pace->unrecorded =
			MAX(port->pace->unrecorded, port->scribe->now - port->latest_event);
	return has_forgotten;
}

/* Threads draw numbers and write events in different orders, so only LTTng can say that theirs are
 * lost. */
static inline bool has_gap(struct port *port, uint32_t *seq, const struct event *event)
{
	int32_t step = field(event, F_seq) - *seq, tid = field(event, F_vtid);
	bool *is_stale = seq == &port->op_seq ? &port->is_op_seq_stale : &port->is_packet_seq_stale;
	const struct job *job = port->scribe->job;

	if (*is_stale)
		return resumes(port, seq, is_stale, event);
	port->threaded |= step <= 0 || (port->tid && tid != port->tid);
	/* Nothing else can have kept one of the operations out of a whole trace of `record`. */
	port->threaded |=
		step > 1 && seq == &port->op_seq && job_shows(job, EV_OPTIONS) && !job->lossy;
	port->tid = tid;
	if (step > 0)
		*seq += step;
	if (step <= 1 || (port->threaded && !job->lossy))
		return false;
	port->scribe->tally.gaps++;
	return true;
}

/* An event that no session has enabled takes no number, but an operation does. */
static bool was_unrecorded(const struct port *port, const struct event *event)
{
	/* A queue has been recorded for as long as its endpoints. */
	const struct endpoint *endpoint =
		(port->endpoint->number == ANYONE ? port->first_on_queue : port)->endpoint;
	uint32_t op = field(event, F_op) - field(event, F_calls);

	if (port->latest_event == NO_TIME)
		return !endpoint->witnessed &&
		       (op != 1 || event->shape->kind == EV_PEEKS ||
			(!endpoint->nearly_witnessed && endpoint->number != ANYONE));
	return endpoint->repeated && event->shape->kind == EV_BEGIN && !port->just_spun &&
	       !port->threaded && op != (uint32_t)(port->op + 1) &&
	       port->scribe->now - port->latest_event > RESTART_NS;
}

/* The time of a spin was spent waiting, though it ends with a call. */
static void take_spin(struct port *port, const struct event *event, bool counts)
{
	struct scribe *scribe = port->scribe;
	struct span spin = span_of(scribe, event);

	if (field(event, F_ongoing))
		return;
	if (port->pace->quiet == NO_TIME || spin.begin > port->pace->quiet)
		pace_call(port->pace, spin.begin, spin.begin, counts);
	if (spin.end > port->pace->quiet)
		pace_wake(port->pace, spin.end, counts);
	scribe->tally.busy_calls += counts ? field(event, F_calls) : 0;
	scribe->tally.busy_ns += counts ? event_duration(event) : 0;
}

/* The latest of them ended when the application read its completion. */
static void take_peeks(struct port *port, const struct event *event)
{
	port->is_peeking = field(event, F_ongoing);
	port->pace->polled = MAX(port->pace->polled, span_of(port->scribe, event).end);
}

static void take_op(struct port *port, const struct event *event)
{
	struct scribe *scribe = port->scribe;
	enum event_kind kind = event->shape->kind;

	if (has_gap(port, &port->op_seq, event)) {
		lose_ops(port);
	} else if (was_unrecorded(port, event)) {
		lose_ops(port);
		arriving_forget(port);
	}
	port->latest_event = port->pace->seen = scribe->now;
	port->just_spun = kind == EV_BUSY || kind == EV_REFUSED ||
			  (kind == EV_PEEKS && !field(event, F_ongoing));

	if (kind == EV_BEGIN) {
		calls_begin(port, event);
	} else if (kind >= EV_END && kind <= EV_REMOTE_WRITE) {
		calls_end(port, event);
	} else {
		bool counts = outlet_wants(&scribe->outlet, scribe->now);

		scribe->tally.refused += counts && kind == EV_REFUSED;
		if (kind == EV_BUSY)
			take_spin(port, event, counts);
		if (kind == EV_PEEKS)
			take_peeks(port, event);
		if (scribe->outlet.sink->incident)
			incidents_of_op(port, event);
	}
}

static void take_packet(struct port *port, const struct event *event)
{
	struct scribe *scribe = port->scribe;
	bool counts = outlet_wants(&scribe->outlet, scribe->now);
	struct channel *channel = NULL;
	uint64_t first = 0;

	if (has_gap(port, &port->packet_seq, event))
		lose_packets(port);
	port->latest_packet = port->pace->seen = scribe->now;
	if (event->shape->kind != EV_POST)
		port->pace->polled = scribe->now;
	switch (event->shape->kind) {
	case EV_POST:
		scribe->tally.packets_sent += counts;
		channel = sending_post(port, event, &first);
		break;
	case EV_ARRIVAL:
		scribe->tally.packets_received += counts;
		port->pace->moved = scribe->now;
		channel = arriving_packet(port, event);
		break;
	case EV_SOURCE:
		port->source_gid = gid_of_event(event);
		port->source_qkey = field(event, F_qkey);
		port->source_seq = field(event, F_seq);
		return;
	case EV_FAILURE:
		*(field(event, F_vendor) == VENDOR_NOT_READY ? &scribe->tally.not_ready :
							       &scribe->tally.packet_errors) +=
			counts;
		sending_failure(port, event);
		break;
	default:
		port->pace->moved = scribe->now;
	}
	if (scribe->outlet.sink->incident)
		incidents_of_packet(port, event, channel);
	if (scribe->outlet.sink->packet)
		packets_take(port, event, channel, first);
}

static void take_polling(struct scribe *scribe, const struct event *event)
{
	uint32_t id = field(event, F_domain);
	const struct domain *domain = host_object(scribe->host, OBJECT_DOMAIN, id, 0);
	struct pace *pace = domain ? pace_of(scribe, domain->process) : &scribe->nobodys_pace;
	struct span *gap = hash_table_get(&scribe->things, thing_key(THING_GAP, id), 0), span;

	pace->seen = scribe->now;
	if (event->shape->kind == EV_BLOCK) {
		pace->blocks = true;
		pace->polled = scribe->now;
		return;
	}
	span = span_of(scribe, event);
	if (event->shape->kind == EV_IDLE) {
		pace_idle(pace, scribe->now, span.end - span.begin);
		return;
	}
	pace_gap(pace, span, outlet_wants(&scribe->outlet, scribe->now));
	if (gap)
		*gap = span;
}

static void take_pin(struct scribe *scribe, const struct event *event)
{
	if (scribe->outlet.sink->incident)
		incidents_of_pin(scribe, event);
	if (!outlet_wants(&scribe->outlet, scribe->now))
		return;
	scribe->tally.pins++;
	scribe->tally.pinned_bytes += field(event, F_len);
	scribe->tally.pin_ns += event_duration(event);
}

static void close_port(struct port *port)
{
	struct channel *channel;

	if (port->scribe->outlet.sink->incident)
		incidents_finish(port, true);

	SLIST_FOREACH(channel, &port->channels, link)
		sending_forget(channel);
	arriving_forget(port);
	receiving_forget(port);
	if (port->endpoint->number != ANYONE && !port->closed && !port->endpoint->shares_queue)
		half_add(port->scribe, HALF_CLOSED, port->endpoint->number, ANYONE);
	port->closed = true;
}

static void take_closed(struct scribe *scribe, const struct event *event)
{
	struct port *port =
		hash_table_get(&scribe->things, thing_key(THING_PORT, field(event, F_id)), 0);
	const struct endpoint *endpoint =
		host_object(scribe->host, OBJECT_ENDPOINT, field(event, F_id), 0);

	/* Two sessions have it while one takes the place of the other. */
	if (endpoint && !hash_table_put(&scribe->things, thing_key(THING_CLOSED, endpoint->id), 0,
					(void *)endpoint)) {
		struct pace *pace = pace_of(scribe, process_of(endpoint));

		pace->closed = pace->seen = scribe->now;
		pace->closed_endpoints++;
	}
	if (!port || port->closed)
		return;
	if (port->op_seq != field(event, F_last_op_seq)) {
		scribe->tally.gaps++;
		lose_ops(port);
	} else if (scribe->limited != INT64_MAX && event->raw->time >= scribe->host->whole_until &&
		   !stays_idle(port)) {
		/* While the sessions change, its events are not even numbered. */
		lose_ops(port);
	}
	close_port(port);
}

void scribe_take(struct scribe *scribe, const struct event *event)
{
	enum event_kind kind = event->shape->kind;

	if (scribe->now >= scribe->limited)
		pass_limit(scribe);
	if (kind <= EV_BUSY)
		take_op(port_with(scribe, field(event, F_ep), event), event);
	else if (kind <= EV_FAILURE)
		take_packet(port_with(scribe, field(event, F_ep), event), event);
	else if (kind <= EV_BLOCK)
		take_polling(scribe, event);
	else if (kind == EV_CLOSED)
		take_closed(scribe, event);
	else if (kind == EV_PENDING)
		calls_pending(port_with(scribe, field(event, F_ep), event), event);
	else if (kind == EV_ADDRESS_REMOVED)
		ports_remove_address(scribe, event);
	else if (kind == EV_PIN)
		take_pin(scribe, event);
	else if (kind <= EV_REGION_CLOSED)
		regions_take(scribe, event);
	else
		classic_take(scribe, event);
}

void scribe_finish(struct scribe *scribe)
{
	if (scribe->limited != INT64_MAX)
		pass_limit(scribe);
	for (size_t i = 0; scribe->host->limited && i < scribe->port_count; i++)
		take_counted_pace(scribe, scribe->ports[i]);
	classic_finish(scribe);
	packets_finish(scribe);
	for (size_t i = 0; i < scribe->port_count; i++)
		close_port(scribe->ports[i]);
	calls_finish(scribe);
	regions_finish(scribe);
	hash_table_free(&scribe->passing, free);
	hash_table_free(&scribe->patterns, NULL);
	hash_table_free(&scribe->retries, NULL);
	hash_table_free(&scribe->things, NULL);
	arena_free(&scribe->arena);
}
