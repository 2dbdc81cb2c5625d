/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares each unreceived message with its receiver's pending receives, and with both sides. */

#include "config.h"

#include "analysis/doctor/state/unreceived.h"

#include <limits.h>

/* At one endpoint, this many messages are compared. The others are only counted. */
#define COMPARED_MAX 1024

static unsigned int differences_of(const struct unreceived_msg *msg, const struct op *recv)
{
	const struct process *process = process_of(recv->endpoint);
	unsigned int differences = recv->peer && recv->peer != msg->src ? DIFFERS_IN_SENDER : 0;

	if (msg->tagged != !!(recv->flags & FLAG_TAGGED))
		return differences | DIFFERS_IN_KIND;
	if (!msg->tagged || !((msg->tag ^ recv->tag) & ~recv->ignore))
		return differences;
	if (tag_is_collective(process, msg->tag) != tag_is_collective(process, recv->tag) ||
	    op_awaits_ack(recv))
		return differences | DIFFERS_IN_KIND;
	return differences | DIFFERS_IN_TAG;
}

/* Among receives with the same differences, the fewest differing bits of the tag decide. */
static void find_nearest(struct unreceived *unreceived)
{
	const struct unreceived_msg *msg = unreceived->msg;
	unsigned int least = UINT_MAX;

	for_each(edge, unreceived->receiver->edges, unreceived->receiver->edge_count) {
		const struct op *op = edge->op;
		unsigned int differences, distance;

		if (op->kind != OP_RECV || edge->is_spin || op->endpoint != msg->dst)
			continue;
		differences = differences_of(msg, op);
		if (differences && (op_awaits_ack(op) || op_role(op) == ROLE_STANDING))
			continue;
		distance = differences << 8;
		if (differences)
			distance |= __builtin_popcountll((msg->tag ^ op->tag) & ~op->ignore);
		if (distance < least) {
			least = distance;
			unreceived->nearest = edge;
			unreceived->differences = differences;
		}
		if (!least)
			return;
	}
}

/* A message needs its sender to poll if it is long, or if its packet has not been posted yet. */
static const struct rank_state *side_not_polling(const struct unreceived *unreceived)
{
	const struct unreceived_msg *msg = unreceived->msg;
	const struct rank_state *sender = unreceived->sender;

	if (unreceived->receiver->polling == POLLING_STOPPED)
		return unreceived->receiver;
	if (has_matching_recv(unreceived) && sender && sender->polling == POLLING_STOPPED &&
	    ((msg->bytes != NO_SIZE && msg->bytes > LONG_MESSAGE) ||
	     (unreceived->shows_packets && !msg->src->lacks_posts &&
	      msg->packet_posted == NO_TIME)))
		return sender;
	return NULL;
}

static struct unreceived describe(const struct job_state *state, const struct rank_state *receiver,
				  const struct unreceived_msg *msg)
{
	struct unreceived unreceived = {
		.msg = msg,
		.sender = rank_at(state, msg->src),
		.receiver = receiver,
		.time = MAX(MAX(msg->send_begin, msg->packet_arrived), 0),
		.shows_packets = msg->dst->has_packets && !may_use_shm(msg->src, msg->dst),
	};

	/* Without an arrival, the time is from the sender's clock. So take the latest possible. */
	if (msg->packet_arrived == NO_TIME && unreceived.sender)
		unreceived.time += host_clock_error(state, host_of(msg->src), host_of(msg->dst),
						    unreceived.time);
	unreceived.age = MAX(receiver->end_time - unreceived.time, 0);
	find_nearest(&unreceived);
	unreceived.not_polling = side_not_polling(&unreceived);
	return unreceived;
}

/*
 * If the trace shows no packets, a receiver that has polled since the send is taken to have the
 * message, unless the sender's work has stopped.
 */
static bool has_arrived(const struct unreceived *unreceived)
{
	const struct rank_state *receiver = unreceived->receiver;

	if (unreceived->msg->packet_arrived != NO_TIME)
		return true;
	if (unreceived->shows_packets || (unreceived->sender && unreceived->sender->stop_cause))
		return false;
	return receiver->has_finished || receiver->activity->last_poll > unreceived->time ||
	       (is_idle(receiver) && unreceived->age);
}

/* Whether the receiver is left with a receive that it needs, and will get no further. */
static bool is_receiver_stuck(const struct unreceived *unreceived)
{
	const struct rank_state *receiver = unreceived->receiver;

	if (!unreceived->nearest)
		return false;
	if (is_idle(receiver))
		return true;
	if (unreceived->nearest->is_preposted)
		return false;
	return receiver->has_finished ||
	       (was_given_up(receiver) && unreceived->age >= BRIEF_NS &&
		receiver->end_time - receiver->activity->last_op >= BRIEF_NS);
}

/* A sender that waits for a third rank may still be going to send the message that fits. */
static bool waits_for_third_rank(const struct rank_state *sender, const struct rank_state *receiver)
{
	const struct rank_state *root = sender->chain.root;
	bool is_receivers_cycle = root->chain.is_in_cycle && receiver->chain.is_in_cycle &&
				  root == receiver->chain.root;

	return sender->is_waiting && (!is_in_collective(sender) || is_in_collective(receiver)) &&
	       root != receiver && root != sender && !is_receivers_cycle;
}

static bool is_near_miss(const struct job_state *state, const struct unreceived *unreceived)
{
	const struct rank_state *receiver = unreceived->receiver, *awaited;

	if (!is_receiver_stuck(unreceived))
		return false;
	/* The receive names the wrong source only if that source is not going to send anything. */
	awaited = rank_at(state, unreceived->nearest->op->peer);
	if (unreceived->differences == DIFFERS_IN_SENDER)
		return awaited && !tag_is_collective(receiver->process, unreceived->msg->tag) &&
		       !awaited->is_waiting && (awaited->has_finished || is_idle(awaited));
	if (unreceived->differences == DIFFERS_IN_KIND &&
	    runtime_of(receiver->process)->separates_traffic)
		return false;
	return !(unreceived->differences & DIFFERS_IN_SENDER) &&
	       (!unreceived->sender || !waits_for_third_rank(unreceived->sender, receiver));
}

static bool polls_in_vain(const struct rank_state *rank)
{
	return is_idle(rank) && rank->polling == POLLING_ACTIVE;
}

/* Whether its packet left but never arrived, or both sides are ready and poll to no effect. */
static bool is_in_network(const struct unreceived *unreceived)
{
	const struct unreceived_msg *msg = unreceived->msg;

	/* Where no post is seen, a sender that still polls has posted whatever it can. */
	if (unreceived->shows_packets && msg->packet_arrived == NO_TIME)
		return msg->src->lacks_posts ? polls_in_vain(unreceived->sender) :
					       msg->packet_posted != NO_TIME;
	return has_matching_recv(unreceived) && !may_use_shm(msg->src, msg->dst) &&
	       unreceived->receiver->is_waiting && polls_in_vain(unreceived->sender);
}

static bool is_send_pending(const struct rank_state *sender, const struct unreceived_msg *msg)
{
	for_each(edge, sender->edges, sender->edge_count)
		if (edge->op->endpoint == msg->src && edge->op->number == msg->send_op)
			return true;
	return false;
}

/* No error need show, since the NIC may keep trying for longer than the job lasted. */
static bool is_undelivered(const struct job_state *state, const struct unreceived *unreceived)
{
	const struct rank_state *sender = unreceived->sender;

	if (!sender || sender->stop_cause || unreceived->not_polling ||
	    !polls_in_vain(unreceived->receiver) || unreceived->age < state->stuck_ns ||
	    state->job->has_losses_midway || !is_in_network(unreceived))
		return false;
	/* A snapshot may have forgotten the arrival, so there the send must still be pending. */
	return !state->job->is_lossy || is_send_pending(sender, unreceived->msg);
}

static void classify(struct job_state *state, struct rank_state *receiver,
		     struct unreceived_queue *queue, const struct unreceived_msg *msg)
{
	struct unreceived unreceived = describe(state, receiver, msg);

	if (has_arrived(&unreceived) && !has_matching_recv(&unreceived)) {
		unreceived.is_near_miss = is_near_miss(state, &unreceived);
		if (unreceived.is_near_miss && !receiver->near_miss)
			receiver->near_miss = unreceived.nearest;
		*arena_push(&state->arena, queue->unmatched, queue->unmatched_count) = unreceived;
		return;
	}
	unreceived.is_undelivered = is_undelivered(state, &unreceived);
	if (unreceived.is_undelivered)
		rank_to_modify(state, unreceived.sender)->stop_cause = CAUSE_NETWORK;
	*arena_push(&state->arena, queue->in_transit, queue->in_transit_count) = unreceived;
}

static void add_queue(struct job_state *state, struct rank_state *receiver,
		      const struct ep_stats *stats)
{
	struct unreceived_queue *queue =
		arena_push(&state->arena, receiver->unreceived, receiver->unreceived_count);
	size_t compared = MIN(stats->unreceived_count, COMPARED_MAX);

	for_each(msg, stats->unreceived, compared)
		classify(state, receiver, queue, msg);
	queue->total_unmatched = queue->unmatched_count;
	if (!queue->unmatched_count)
		return;
	for_each(msg, stats->unreceived + compared, stats->unreceived_count - compared)
		queue->total_unmatched +=
			msg->packet_arrived != NO_TIME || !queue->unmatched->shows_packets;
}

/*
 * Samples show no message, but they show the oldest pending send. If that is one packet, and its
 * flags ask for nothing more, it needs only the network and a peer that polls.
 */
static bool is_undelivered_send(const struct job_state *state, const struct wait_edge *edge)
{
	const struct rank_state *sender = edge->owner;
	const struct op *op = edge->op;

	if (edge->is_spin || op->kind != OP_SEND || op->begin == NO_TIME || !edge->peer ||
	    op->number != ep_stats_of(state->evidence, op->endpoint)->samples.short_send ||
	    op->flags & (FLAG_MORE | FLAG_DELIVERY_COMPLETE))
		return false;
	return uses_efa(op->endpoint) && !may_use_shm(op->endpoint, op->peer) &&
	       !sender->stop_cause && sender->is_waiting && polls_in_vain(sender) &&
	       polls_in_vain(edge->peer) &&
	       time_to_end(state, edge->peer, sender->process, op->begin) >= state->stuck_ns;
}

void unreceived_derive(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count) {
		for_each(endpoint, rank->endpoints, rank->endpoint_count)
			if (ep_stats_of(state->evidence, *endpoint)->unreceived_count)
				add_queue(state, rank, ep_stats_of(state->evidence, *endpoint));
		if (!evidence_has(state->evidence, EVIDENCE_SAMPLES))
			continue;
		for_each(edge, rank->edges, rank->edge_count) {
			edge->is_undelivered = is_undelivered_send(state, edge);
			if (edge->is_undelivered)
				rank->stop_cause = CAUSE_NETWORK;
		}
	}
}
