/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The fit needs few samples. So a busy receiver keeps only the keys whose hash ends in enough zero
 * bits, but all events of those.
 */

#include "config.h"

#include "model/pipeline/data_pairs.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "model/clock/senders.h"
#include "model/topology/trace_gaps.h"

/* The most events that a receiver keeps. */
#define EVENTS_MAX 256

/* How long a send's event may take to appear, and how long a send may be on its way. */
#define LATE_EVENT_NS SECOND

/* A longer round trip would move clocks further than it is likely to correct them. */
#define ROUND_TRIP_MAX_NS 1000000

/* A send, or a receive that has not been paired yet. */
struct data_event {
	TAILQ_ENTRY(data_event) link;
	/* A hash of the message's kind, tag, immediate data and length. */
	uint64_t key;
	/* The message was delivered within this time, by the clock of the event's host. */
	struct span delivery;
	/* When the packet was posted or polled, or else when the call began or its completion was
	 * read. */
	int64_t time;
	/* The rest is of a send. */
	uint64_t op;
	uint32_t src;
	bool is_write;
	/* Its completion has been seen, and shows that the receiver's NIC had the message by then.
	 */
	bool is_acknowledged;
};

TAILQ_HEAD(data_event_list, data_event);

struct data_receiver {
	const struct endpoint *endpoint;
	struct sender_gaps gaps;
	struct prior_error error;
	/* The oldest is first. */
	struct data_event_list sends, recvs;
	size_t count;
	/* A key is kept if it has none of these bits. */
	uint64_t skipped_bits;
	/* The sends that are no longer kept had been delivered by then; or NO_TIME. */
	int64_t forgotten_until;
};

struct data_pairs {
	const struct clocks *clocks;
	const struct emitter *emitter;
	struct sync_samples *samples;
	struct arena arena;
	/* Of struct data_receiver, by endpoint number. */
	struct hash_table receivers;
	/* The sends that are kept, by their two endpoints and their number. */
	struct hash_table sends;
};

struct data_pairs *data_pairs_open(const struct clocks *clocks, const struct emitter *emitter,
				   struct sync_samples *samples)
{
	struct data_pairs *pairs = memory_zalloc(1, sizeof(*pairs));

	*pairs = (struct data_pairs){ clocks, emitter, .samples = samples };
	return pairs;
}

static struct data_receiver *get_receiver(struct data_pairs *pairs, const struct endpoint *endpoint)
{
	struct data_receiver *receiver = hash_table_get(&pairs->receivers, endpoint->number, 0);

	if (receiver)
		return receiver;
	receiver = arena_new(&pairs->arena, struct data_receiver);
	receiver->endpoint = endpoint;
	receiver->gaps = sender_gaps_find(pairs->clocks, host_of(endpoint), false, &pairs->arena);
	receiver->error = prior_error_find(pairs->clocks, endpoint);
	receiver->forgotten_until = NO_TIME;
	TAILQ_INIT(&receiver->sends);
	TAILQ_INIT(&receiver->recvs);
	hash_table_put(&pairs->receivers, endpoint->number, 0, receiver);
	return receiver;
}

static uint64_t endpoints_key(uint32_t dst, uint32_t src)
{
	return (uint64_t)dst << 32 | src;
}

static void remove_event(struct data_pairs *pairs, struct data_receiver *receiver,
			 struct data_event_list *list, struct data_event *event)
{
	if (list == &receiver->sends)
		hash_table_remove(&pairs->sends,
				  endpoints_key(receiver->endpoint->number, event->src), event->op);
	TAILQ_REMOVE(list, event, link);
	receiver->count--;
	free(event);
}

/* Returns NULL unless exactly one send can be that of the receive. */
static const struct data_event *only_send(const struct data_receiver *receiver,
					  const struct data_event *recv, int64_t error)
{
	const struct data_event *only = NULL, *send;

	if (receiver->forgotten_until >= recv->delivery.begin - error)
		return NULL;
	TAILQ_FOREACH(send, &receiver->sends, link) {
		if (send->key != recv->key || send->delivery.end < recv->delivery.begin - error ||
		    send->delivery.begin > recv->delivery.end + error)
			continue;
		if (only)
			return NULL;
		only = send;
	}
	return only;
}

static void add_sample(struct data_pairs *pairs, const struct endpoint *from,
		       const struct endpoint *to, int64_t before, int64_t after)
{
	host_pair_add(
		sync_samples_get_pair(pairs->samples, host_of(from)->number, host_of(to)->number),
		before, after);
}

static void pair_recv(struct data_pairs *pairs, const struct data_receiver *receiver,
		      const struct data_event *recv)
{
	int64_t error = prior_error_at(&receiver->error, recv->time), margin, round_trip;
	const struct data_event *send = only_send(receiver, recv, error);
	const struct endpoint *to = receiver->endpoint;
	const struct endpoint *from = send ? job_endpoint(pairs->clocks->job, send->src) : NULL;

	if (!from || host_of(from) == host_of(to) || !emitter_in_range(pairs->emitter, send->time))
		return;
	/* The trace must not lack a send that would have been as near to the receive as this one.
	 */
	margin = MIN(error, llabs(recv->time - send->time)) + DELIVERY_MAX_NS;
	if (trace_gaps_overlap(
		    receiver->gaps.each, receiver->gaps.count,
		    (struct span){ recv->delivery.begin - margin, recv->delivery.end + margin }))
		return;
	add_sample(pairs, from, to, send->time, recv->time);
	/*
	 * The receiver's CQ was empty before the message came, and the send completed after that.
	 * This bounds the offset from the other side, even if no message goes back.
	 */
	round_trip = (send->delivery.end - send->time) + (recv->time - recv->delivery.begin);
	if (send->is_acknowledged &&
	    round_trip <= MIN(ROUND_TRIP_MAX_NS, receiver->error.by_kernel))
		add_sample(pairs, to, from, recv->delivery.begin, send->delivery.end);
}

/* Pairs the receives whose sends must all have appeared, and forgets the sends that none can need.
 */
static void advance(struct data_pairs *pairs, struct data_receiver *receiver, int64_t now)
{
	int64_t delay = prior_error_at(&receiver->error, MIN(now, TIME_MAX)) + LATE_EVENT_NS;
	struct data_event *event, *next;

	for (event = TAILQ_FIRST(&receiver->recvs); event && now - event->delivery.end > delay;
	     event = next) {
		next = TAILQ_NEXT(event, link);
		pair_recv(pairs, receiver, event);
		remove_event(pairs, receiver, &receiver->recvs, event);
	}
	for (event = TAILQ_FIRST(&receiver->sends); event && now - event->time > 2 * delay;
	     event = next) {
		next = TAILQ_NEXT(event, link);
		receiver->forgotten_until =
			MAX(receiver->forgotten_until,
			    MIN(event->delivery.end, event->time + LATE_EVENT_NS));
		remove_event(pairs, receiver, &receiver->sends, event);
	}
}

static void remove_skipped(struct data_pairs *pairs, struct data_receiver *receiver,
			   struct data_event_list *list)
{
	for (struct data_event *event = TAILQ_FIRST(list), *next; event; event = next) {
		next = TAILQ_NEXT(event, link);
		if (event->key & receiver->skipped_bits)
			remove_event(pairs, receiver, list, event);
	}
}

static void keep_send(struct data_pairs *pairs, struct data_receiver *receiver, uint64_t key,
		      const struct match_event *send)
{
	struct data_event event = {
		.key = key,
		.delivery = { send->send.begin,
			      send->send.has_completion ? TIME_MAX : send->time + DELIVERY_MAX_NS },
		.time = MAX(send->send.begin, send->packet_time),
		.op = send->op,
		.src = send->src,
		.is_write = send->traffic == TRAFFIC_WRITE,
	};
	struct data_event *kept = memory_copy(&event, sizeof(event));

	hash_table_put(&pairs->sends, endpoints_key(send->dst, send->src), send->op, kept);
	TAILQ_INSERT_TAIL(&receiver->sends, kept, link);
}

static void keep_recv(struct data_receiver *receiver, uint64_t key, const struct match_event *recv)
{
	struct data_event event = {
		.key = key,
		.delivery = { time_clamp(recv->receive.cq_empty_at), recv->receive.end },
		.time = recv->packet_time == NO_TIME ? recv->receive.end : recv->packet_time,
	};
	struct data_event *kept = memory_copy(&event, sizeof(event));

	TAILQ_INSERT_TAIL(&receiver->recvs, kept, link);
}

static void on_send_end(struct data_pairs *pairs, const struct endpoint *to,
			const struct match_event *end)
{
	struct data_event *send =
		hash_table_get(&pairs->sends, endpoints_key(end->dst, end->src), end->op);

	if (send && !(end->flags & MATCH_FAILED)) {
		send->delivery.end = end->time + cq_lag_max(to);
		send->is_acknowledged = completes_on_delivery(to) || (send->is_write && to->gid);
	}
}

/* A long message may wait for its receive indefinitely. Where there are headers, msg_id serves. */
static bool can_be_paired(const struct match_event *event, const struct endpoint *to)
{
	if (to->has_untraced_peers || !(event->flags & MATCH_HAS_DATA) || event->len == NO_SIZE)
		return false;
	if (event->kind != MATCH_SEND && (event->kind != MATCH_RECV || event->flags & MATCH_FAILED))
		return false;
	return event->traffic == TRAFFIC_WRITE || to->is_direct ||
	       (!to->has_headers && event->len <= EAGER_MAX);
}

void data_pairs_take(struct data_pairs *pairs, const struct match_event *event)
{
	const struct job *job = pairs->clocks->job;
	const struct endpoint *to = job_endpoint(job, event->dst);
	struct data_receiver *receiver;
	uint64_t key;

	if (!to)
		return;
	if (event->kind == MATCH_SEND_END)
		return on_send_end(pairs, to, event);
	if (!can_be_paired(event, to) || (job->is_lossy && job->has_unplaced_losses))
		return;
	receiver = get_receiver(pairs, to);
	key = hash_mix(hash_mix(hash_mix(event->traffic, event->tag), (uint32_t)event->data),
		       event->len);
	if (key & receiver->skipped_bits)
		return;
	advance(pairs, receiver, event->time);
	if (event->kind == MATCH_SEND)
		keep_send(pairs, receiver, key, event);
	else
		keep_recv(receiver, key, event);
	if (++receiver->count > EVENTS_MAX) {
		receiver->skipped_bits = receiver->skipped_bits << 1 | 1;
		remove_skipped(pairs, receiver, &receiver->sends);
		remove_skipped(pairs, receiver, &receiver->recvs);
	}
}

void data_pairs_close(struct data_pairs *pairs)
{
	struct data_receiver *receiver;

	for (size_t at = 0; (receiver = hash_table_next(&pairs->receivers, &at));)
		advance(pairs, receiver, INT64_MAX);
	hash_table_free(&pairs->receivers, NULL);
	hash_table_free(&pairs->sends, NULL);
	arena_free(&pairs->arena);
	free(pairs);
}
