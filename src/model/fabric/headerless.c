/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each packet without a header causes one completion, in the order in which the packets were
 * polled. So the packets wait in a FIFO. Their length and immediate data serve only as a check.
 */

#include "config.h"

#include "model/fabric/headerless.h"

#include <stdlib.h>

#include "model/fabric/times.h"

/* The most packets in one queue. */
#define HEADERLESS_MAX 65536

struct headerless_packet {
	STAILQ_ENTRY(headerless_packet) link;
	struct peer_state *peer;
	struct arrival arrival;
	uint32_t len, data;
};

static void drop_first(struct headerless_queue *queue)
{
	struct headerless_packet *packet = STAILQ_FIRST(&queue->list);

	STAILQ_REMOVE_HEAD(&queue->list, link);
	queue->count--;
	free(packet);
}

static void lose_sync(struct headerless_queue *queue)
{
	while (queue->count)
		drop_first(queue);
	queue->is_in_sync = false;
}

void headerless_add(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		    bool is_write)
{
	struct headerless_queue *queue =
		is_write ? &ep->first_on_cq->headerless.writes : &ep->headerless.sends;
	struct headerless_packet *packet = memory_resize(NULL, 1, sizeof(*packet));

	if (queue->count == HEADERLESS_MAX)
		lose_sync(queue);
	*packet = (struct headerless_packet){ .peer = peer,
					      .arrival = arrival_now(ep),
					      .len = field(event, F_len),
					      .data = field(event, F_data) };
	STAILQ_INSERT_TAIL(&queue->list, packet, link);
	queue->count++;
}

static bool contradicts(const struct completion *completion, const struct headerless_packet *packet)
{
	return (completion->len != NO_SIZE && !completion->status &&
		completion->len != packet->len) ||
	       (completion->is_remote_write && (uint32_t)completion->data != packet->data);
}

struct peer_state *headerless_take(struct ep_state *ep, const struct completion *completion,
				   int64_t cq_empty_at, struct arrival *arrival)
{
	struct headerless_queue *queue =
		completion->is_remote_write ? &ep->headerless.writes : &ep->headerless.sends;
	const struct headerless_packet *packet;
	struct peer_state *peer;

	/* A packet from before the CQ was empty has had its completion, even if that was lost. */
	while (queue->count && STAILQ_FIRST(&queue->list)->arrival.time < cq_empty_at)
		drop_first(queue);
	queue->is_in_sync |= cq_empty_at > ep->arrivals_lost_at;
	packet = STAILQ_FIRST(&queue->list);
	if (!packet)
		return NULL;
	if (contradicts(completion, packet)) {
		lose_sync(queue);
		return NULL;
	}
	peer = queue->is_in_sync ? packet->peer : NULL;
	if (peer)
		*arrival = packet->arrival;
	drop_first(queue);
	return peer;
}

void headerless_flush(struct ep_state *ep)
{
	lose_sync(&ep->headerless.sends);
	lose_sync(&ep->headerless.writes);
}
