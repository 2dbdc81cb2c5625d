/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Operations that are open when their endpoint closes stay pending, until ops_finish(). */

#include "config.h"

#include "model/fabric/close.h"

#include "model/fabric/incidents.h"
#include "model/fabric/lookup.h"
#include "model/fabric/loss.h"
#include "model/fabric/match_output.h"
#include "model/fabric/recv_queue.h"
#include "model/fabric/sends.h"
#include "model/fabric/sequence.h"
#include "model/fabric/size_limit.h"
#include "model/topology/objects.h"

void close_endpoint(struct ep_state *ep)
{
	struct peer_state *peer;

	if (ep->replay->emitter.wants.incident)
		incidents_flush(ep, true);
	SLIST_FOREACH(peer, &ep->peers, link)
		sends_flush(peer);
	loss_of_arrivals(ep);
	recv_queue_flush(ep);
	if (ep_is_known(ep) && !ep->is_closed && !ep->endpoint->shares_cq)
		match_event_add(ep->replay, MATCH_CLOSED, ep->endpoint->number, PEER_UNSPEC);
	ep->is_closed = true;
}

static void count_close(struct host_replay *replay, const struct endpoint *endpoint)
{
	struct activity *activity = activity_of(replay, process_of(endpoint));

	/* While one session replaces another, both record the event. */
	if (hash_table_put(&replay->closed_endpoints, endpoint->id, 0, (void *)endpoint))
		return;
	activity->last_close = activity->last_event = replay->now;
	activity->closed_endpoints++;
}

void close_object(struct host_replay *replay, const struct event *event)
{
	uint32_t id = field(event, F_id);
	const struct endpoint *endpoint = host_object(replay->host, OBJECT_ENDPOINT, id, 0);
	struct ep_state *ep = lookup_existing_ep(replay, id);

	if (endpoint)
		count_close(replay, endpoint);
	if (!ep || ep->is_closed)
		return;
	if (sequence_check_close(ep, event) || size_limit_hides_ops(ep, event))
		loss_of_ops(ep);
	close_endpoint(ep);
}
