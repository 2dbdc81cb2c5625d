/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * No event shows a read that finds nothing. But efa:wait_gap shows each time without polls, so a
 * time with neither a gap nor a completion was one of such reads.
 */

#include "config.h"

#include "model/fabric/cq_reads.h"

#include <sys/param.h>

/* A runtime may set up in one thread and then poll in another. A call returns within this time. */
#define HANDOVER_NS 100000000

static struct cq_reads *reads_of(struct ep_state *ep, bool is_rx)
{
	return is_rx || ep->endpoint->tx_cq == ep->endpoint->rx_cq ? &ep->first_on_cq->cq_reads.rx :
								     &ep->cq_reads.tx;
}

void cq_reads_add(struct ep_state *ep, const struct completion *completion, int32_t tid)
{
	struct cq_reads *reads = reads_of(ep, completion->flags & END_RECV);
	const struct span *gap = ep_or_first_on_cq(ep)->poll_gap;
	int64_t polled_until =
		completion->time - gap->end < PAUSE_NS ? gap->begin : completion->time;

	if (tid > 0 ? reads->tid && reads->tid != tid : ep->is_threaded)
		reads->shared_until = completion->time + HANDOVER_NS;
	reads->tid = tid;
	if (completion->flags & END_AFTER_IDLE && reads->shared_until < completion->time)
		reads->empty_at = MAX(reads->last_completion, 1);
	reads->seemed_empty_at = MAX(reads->seemed_empty_at, reads->empty_at);
	if (polled_until - reads->last_completion > PAUSE_NS)
		reads->seemed_empty_at = polled_until;
	reads->last_completion = completion->time;
}

int64_t cq_reads_polled_ns(struct ep_state *ep, const struct op *op)
{
	int64_t until = reads_of(ep, false)->seemed_empty_at;
	const struct span *gap = ep->poll_gap;

	if (op->begin == NO_TIME || until <= op->begin || !ep->replay->job->enabled.poll_gaps)
		return 0;
	/* The first read after a gap may itself take long, so the gap never counts. */
	return until - op->begin - MAX(0, MIN(gap->end, until) - MAX(gap->begin, op->begin));
}
