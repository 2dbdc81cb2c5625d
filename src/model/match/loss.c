/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts a new epoch for one source or for a whole receiver. */

#include "config.h"

#include "model/match/loss.h"

#include "model/match/ambiguous.h"
#include "model/match/delivery.h"
#include "model/match/queues.h"
#include "model/topology/trace_gaps.h"

void loss_invalidate_source(struct src_queue *source)
{
	source->loss.epoch++;
	source->rx->loss.was_invalidated = true;
	src_free_empty_queues(source);
	/* An ambiguous set has no known source, so it invalidates every source of the endpoint. */
	if (!LIST_EMPTY(&source->rx->ambiguous))
		loss_invalidate_rx(source->rx);
}

void loss_invalidate_rx(struct rx_ctx *rx)
{
	rx->loss.epoch++;
	rx->loss.was_invalidated = true;
	rx->loss.invalidated_at = MAX(rx->loss.invalidated_at, rx->matcher->now);
	for (struct src_queue *source = LIST_FIRST(&rx->sources); source && rx->empty_queue_count;
	     source = LIST_NEXT(source, link))
		src_free_empty_queues(source);
	for (struct ambiguous_set *set = LIST_FIRST(&rx->ambiguous), *next; set; set = next) {
		next = LIST_NEXT(set, link);
		rx->loss.invalidated_at = MAX(rx->loss.invalidated_at, set->delivered_by);
		ambiguous_remove(rx, set);
	}
}

void loss_forget_msg(struct pending_msg *msg)
{
	int64_t delivered_by = msg_delivered_by(msg);

	/* Without a bound yet, msg_on_send_end() records the message when its send completes. */
	if (delivered_by != DELIVERY_UNKNOWN)
		loss_add_missing(msg->source, msg_size_class(msg), delivered_by);
	msg_drop(msg, UNJOINED_LOST);
}

/* `sent` is on the receiver's clock. */
static bool overlaps_gap_of(const struct src_queue *source, struct span sent)
{
	const struct host *host = host_of(source->sender);
	const struct host_clock *clock = &source->rx->matcher->clocks->each[host->number];

	sent.begin = clock_unalign(clock, sent.begin - src_clock_error(source, sent.begin));
	sent.end = clock_unalign(clock, sent.end + src_clock_error(source, sent.end));
	return trace_gaps_overlap(host->gaps, host->gap_count, sent);
}

bool loss_may_hide_send(const struct rx_ctx *rx, const struct src_queue *source, struct span span)
{
	/* A send's event is written when its call returns, which may be after the delivery. */
	struct span sent = { time_clamp(span.begin) - DELIVERY_MAX_NS, span.end + DELIVERY_MAX_NS };

	if (source)
		return rx->matcher->job->is_lossy && source->sender &&
		       overlaps_gap_of(source, sent);
	return rx->matcher->has_unplaced_losses || rx->endpoint->has_untraced_peers ||
	       trace_gaps_overlap(rx->loss.gaps.each, rx->loss.gaps.count, sent);
}
