/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * No event shows a read that finds nothing. But efa:wait_gap shows each time without polls, so a
 * time with neither a gap nor a completion was one of such reads.
 */

#include "config.h"

#include "model/fabric/cq_reads.h"

#include <sys/param.h>

#include "model/fabric/times.h"

/* A runtime may set up in one thread and then poll in another. A call returns within this time. */
#define HANDOVER_NS 100000000

/* A timed packet that this many later ones have overtaken has failed, or its event is lost. */
#define OVERTAKEN_MAX 64

static struct cq_reads *reads_of(struct ep_state *ep, bool is_rx)
{
	return is_rx || ep->endpoint->tx_cq == ep->endpoint->rx_cq ? &ep->first_on_cq->cq_reads.rx :
								     &ep->cq_reads.tx;
}

/* `gap` is the domain's latest. */
static void add_completion(struct cq_reads *reads, const struct span *gap, int64_t time)
{
	int64_t polled_until = time - gap->end < PAUSE_NS ? gap->begin : time;

	if (polled_until - reads->last_completion > PAUSE_NS)
		reads->seemed_empty_at = polled_until;
	reads->seemed_empty_at = MAX(reads->seemed_empty_at, reads->empty_at);
	reads->last_completion = time;
}

static int64_t polled_since(const struct ep_state *ep, const struct cq_reads *reads, int64_t begin)
{
	int64_t until = reads->seemed_empty_at;
	const struct span *gap = ep->poll_gap;

	if (begin == NO_TIME || until <= begin || !ep->replay->job->enabled.poll_gaps)
		return 0;
	/* The first read after a gap may itself take long, so the gap never counts. */
	return until - begin - MAX(0, MIN(gap->end, until) - MAX(gap->begin, begin));
}

void cq_reads_add(struct ep_state *ep, const struct completion *completion, int32_t tid)
{
	struct cq_reads *reads = reads_of(ep, completion->flags & END_RECV);

	if (tid > 0 ? reads->tid && reads->tid != tid : ep->is_threaded)
		reads->shared_until = completion->time + HANDOVER_NS;
	reads->tid = tid;
	if (completion->flags & END_AFTER_IDLE && reads->shared_until < completion->time)
		reads->empty_at = MAX(reads->last_completion, 1);
	add_completion(reads, ep_or_first_on_cq(ep)->poll_gap, completion->time);
}

int64_t cq_reads_polled_ns(struct ep_state *ep, const struct op *op)
{
	return polled_since(ep, reads_of(ep, false), op->begin);
}

void cq_reads_packet_posted(const struct peer_state *peer, const struct event *event)
{
	struct ep_state *ep = peer->ep;
	struct ep_cq_reads *state = &ep->cq_reads;

	if (state->timed.endpoint || !ep->endpoint->has_headers)
		return;
	state->timed = (struct packet_time){ ep->endpoint, peer->endpoint, field(event, F_len),
					     .span.begin = event_start_time(ep->replay, event) };
	state->timed_wr = field(event, F_wr);
}

void cq_reads_packet_done(struct ep_state *ep, const struct event *event)
{
	struct ep_cq_reads *state = &ep->cq_reads;
	struct packet_time *timed = &state->timed;
	int32_t later_by = (int32_t)((uint32_t)field(event, F_wr) - state->timed_wr);

	add_completion(&state->packets, ep->poll_gap, ep->replay->now);
	if (timed->endpoint && !later_by &&
	    emitter_in_range(&ep->replay->emitter, timed->span.begin)) {
		timed->span.end = ep->replay->now;
		timed->polled_ns = polled_since(ep, &state->packets, timed->span.begin);
		emit_packet_time(&ep->replay->emitter, timed);
	}
	if (!later_by || later_by > OVERTAKEN_MAX)
		timed->endpoint = NULL;
}
