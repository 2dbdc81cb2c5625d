/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A missing event may have been about a send or about a receive, so both sides are flushed. */

#include "config.h"

#include "model/fabric/loss.h"

#include "model/fabric/headerless.h"
#include "model/fabric/incidents.h"
#include "model/fabric/recv_queue.h"
#include "model/fabric/reorder.h"
#include "model/fabric/sends.h"

void loss_of_ops(struct ep_state *ep)
{
	ep->ops.first_after_loss = 0;
	activity_resume(ep->activity, ep->replay->now);
	if (ep->replay->emitter.wants.incident)
		incidents_flush(ep, false);
	sends_report_loss(ep);
	recv_queue_report_loss(ep);
}

void loss_of_packets(struct ep_state *ep)
{
	sends_report_loss(ep);
	recv_queue_report_loss(ep);
	loss_of_arrivals(ep);
	if (ep->first_on_cq != ep)
		loss_of_arrivals(ep->first_on_cq);
}

void loss_of_arrivals(struct ep_state *ep)
{
	struct peer_state *peer;

	SLIST_FOREACH(peer, &ep->peers, link)
		reorder_flush(peer);
	headerless_flush(ep);
	ep->arrivals_lost_at = ep->replay->now;
}
