/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An event that LTTng discards leaves a gap in `seq`. An event that no session has enabled takes no
 * `seq`, so a time without recording leaves no gap. It shows only in the operations' numbers.
 */

#include "config.h"

#include "model/fabric/sequence.h"

#include <sys/param.h>

#include "model/fabric/loss.h"

/* Stopping a session and starting it again takes longer than this. */
#define RESTART_NS 5000000

/*
 * For a series' first event after a size limit. Returns whether the flight recorder has overwritten
 * the events in between.
 */
static bool resume_series(struct ep_state *ep, struct seq_series *series, const struct event *event)
{
	bool is_overwritten = field(event, F_seq) != (uint32_t)(series->last + 1);
	int64_t last_op_time = ep->sequence.last_op_time;

	series->is_stale = false;
	series->last = field(event, F_seq);
	if (is_overwritten && last_op_time != NO_TIME && series == &ep->sequence.ops)
		ep->activity->unrecorded_ns =
			MAX(ep->activity->unrecorded_ns, ep->replay->now - last_op_time);
	return is_overwritten;
}

/*
 * Threads may write their events in another order than they drew the numbers. So on an endpoint
 * with threads, a jump counts as a gap only if the trace is known to have lost events.
 */
static inline bool has_gap(struct ep_state *ep, struct seq_series *series,
			   const struct event *event)
{
	int32_t step = field(event, F_seq) - series->last, tid = field(event, F_vtid);
	struct ep_sequence *sequence = &ep->sequence;
	const struct job *job = ep->replay->job;

	if (series->is_stale)
		return resume_series(ep, series, event);
	ep->is_threaded |= step <= 0 || (sequence->tid && tid != sequence->tid);
	/* `record` keeps every operation, so without losses only a thread can cause a jump. */
	ep->is_threaded |=
		step > 1 && series == &sequence->ops && job->enabled.options && !job->is_lossy;
	sequence->tid = tid;
	if (step > 0)
		series->last += step;
	if (step <= 1 || (ep->is_threaded && !job->is_lossy))
		return false;
	ep->replay->counts.seq_gaps++;
	return true;
}

/* The number of the event's operation, or of the first of the calls that it sums up. */
static uint32_t first_op_number(const struct event *event)
{
	return field(event, F_op) - field(event, F_calls);
}

/* For the endpoint's first event: whether it may have had operations before recording began. */
static bool missed_first_ops(const struct ep_state *ep, const struct event *event,
			     enum seq_event kind)
{
	/* A CQ has been recorded for as long as its endpoints. */
	const struct endpoint *endpoint = ep_or_first_on_cq(ep)->endpoint;

	return !endpoint->traced_from_start &&
	       (first_op_number(event) != 1 || kind == SEQ_PEEKS ||
		(!endpoint->maybe_traced_from_start && endpoint->number != PEER_UNSPEC));
}

/* For an operation's start: whether others started while the session was stopped. */
static bool missed_ops_in_restart(const struct ep_state *ep, const struct event *event)
{
	return ep_or_first_on_cq(ep)->endpoint->setup_repeated &&
	       !ep->sequence.may_skip_op_numbers && !ep->is_threaded &&
	       first_op_number(event) != (uint32_t)(ep->ops.last_number + 1) &&
	       ep->replay->now - ep->sequence.last_op_time > RESTART_NS;
}

static bool was_unrecorded(const struct ep_state *ep, const struct event *event,
			   enum seq_event kind)
{
	if (ep->sequence.last_op_time == NO_TIME)
		return missed_first_ops(ep, event, kind);
	return kind == SEQ_START && missed_ops_in_restart(ep, event);
}

void sequence_check_op(struct ep_state *ep, const struct event *event, enum seq_event kind)
{
	if (has_gap(ep, &ep->sequence.ops, event)) {
		loss_of_ops(ep);
	} else if (was_unrecorded(ep, event, kind)) {
		loss_of_ops(ep);
		loss_of_arrivals(ep);
	}
	ep->sequence.last_op_time = ep->replay->now;
	ep->sequence.may_skip_op_numbers =
		kind == SEQ_REFUSED || (kind == SEQ_PEEKS && !field(event, F_ongoing));
}

void sequence_check_packet(struct ep_state *ep, const struct event *event)
{
	if (has_gap(ep, &ep->sequence.packets, event))
		loss_of_packets(ep);
	ep->sequence.last_packet_time = ep->replay->now;
}

bool sequence_check_close(struct ep_state *ep, const struct event *event)
{
	if (ep->sequence.ops.last == field(event, F_last_op_seq))
		return false;
	ep->replay->counts.seq_gaps++;
	return true;
}

void sequence_mark_stale(struct ep_state *ep)
{
	ep->sequence.ops.is_stale = ep->sequence.packets.is_stale = !ep->is_closed;
}
