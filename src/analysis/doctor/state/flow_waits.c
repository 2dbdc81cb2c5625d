/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each flow is one possible wait: of its receiver if credits are unused, and otherwise of its
 * sender. In a job that only computes, those form cycles. So a wait is accepted only if it leads to
 * a rank that does not wait. Such ranks are looked for in four rounds, the surest first, and a
 * search goes backwards from each.
 */

#include "config.h"

#include "analysis/doctor/state/flow_waits.h"

#include <stdlib.h>

#include "analysis/doctor/state/final_state.h"

static bool is_quiet(const struct job_state *state, const struct rank_state *rank)
{
	return rank->activity->last_op != NO_TIME &&
	       rank->end_time - rank->activity->last_op >= state->stuck_ns;
}

static int64_t age_of(const struct flow_wait *wait)
{
	return wait->waiter->end_time - wait->flow->since;
}

/* Steps differ a little in length. */
static bool exceeds(int64_t age, int64_t gap)
{
	return age > gap + gap / 4;
}

/* Whether the peer left by itself, and was not just ended together with the waiter. */
static bool has_left_early(const struct job_state *state, const struct flow_wait *wait)
{
	return wait->peer && wait->peer->has_left &&
	       has_outlived(state, wait->waiter, wait->peer) &&
	       (wait->peer->has_finished ||
		wait->peer->end_time < wait->flow->since + age_of(wait) / 2);
}

static bool is_long(const struct job_state *state, const struct flow_wait *wait)
{
	if (!is_quiet(state, wait->waiter) || age_of(wait) < state->stuck_ns)
		return false;
	/* A sender whose receiver has finished has nothing more to send. */
	if (flow_is_blocked(wait) && wait->peer && wait->peer->has_finished)
		return false;
	if (has_left_early(state, wait))
		return true;
	/* A peer that has only just resumed is about to send. */
	return exceeds(age_of(wait), wait->flow->usual_gap) &&
	       (wait->is_certain || !wait->peer || wait->peer->activity->last_op == NO_TIME ||
		is_quiet(state, wait->peer));
}

static void add_wait(struct job_state *state, const struct flow *flow)
{
	bool awaits_data = flow->dst && (flow->credits > 0 || !flow->src);
	const struct rank_state *waiter = rank_at(state, awaits_data ? flow->dst : flow->src);
	struct flow_wait wait = {
		.flow = flow,
		.waiter = waiter,
		.peer = rank_at(state, awaits_data ? flow->src : flow->dst),
		.is_certain = awaits_data ? flow->is_overdue : flow->dst && flow->credits < 0,
	};
	const struct rank_state *sender = rank_at(state, flow->src);
	struct rank_flows *flows;

	if (sender) {
		flows = &rank_to_modify(state, sender)->flows;
		flows->last_sent = MAX(flows->last_sent, flow->last_transfer);
	}
	/* With tagged credits, a sender can always send. */
	if (!waiter || waiter->has_finished || waiter == wait.peer ||
	    (flow->is_tagged && (!flow->credits || !wait.peer)))
		return;
	wait.is_long = is_long(state, &wait);
	flows = &rank_to_modify(state, waiter)->flows;
	*arena_push(&state->arena, flows->waits, flows->wait_count) = wait;
}

static void index_tagged_flows(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count)
		for_each(wait, rank->flows.waits, rank->flows.wait_count)
			if (wait->flow->is_tagged && flow_endpoint(wait) == wait->flow->dst)
				hash_table_put(&state->tagged_flows, wait->flow->dst->number,
					       wait->flow->tag, wait);
}

/* Links either the blocked waits or the others. */
static void link_incoming(struct job_state *state, bool is_blocked)
{
	for (size_t i = state->rank_count; i--;) {
		for_each(wait, state->ranks[i].flows.waits, state->ranks[i].flows.wait_count) {
			if (!wait->is_long || !wait->peer || flow_is_blocked(wait) != is_blocked)
				continue;
			wait->next_incoming = wait->peer->flows.incoming;
			rank_to_modify(state, wait->peer)->flows.incoming = wait;
		}
	}
}

/*
 * A rank may lack credits from a peer that it has nothing more to send to. If it holds credits from
 * others, that peer is the reason only if it stopped first.
 */
static void reject_unlikely_blocks(struct rank_state *rank)
{
	for_each(wait, rank->flows.waits, rank->flows.incoming ? rank->flows.wait_count : 0)
		if (flow_is_blocked(wait) &&
		    (!wait->peer || wait->peer->activity->last_op >= rank->activity->last_op))
			wait->is_long = false;
}

static bool waits_for_nobody(const struct rank_state *rank)
{
	for_each(wait, rank->flows.waits, rank->flows.wait_count)
		if (wait->is_long && wait->peer)
			return false;
	return true;
}

/* A rank with requests outstanding polls for them, unless its data needs no completion. */
static bool has_stopped_polling(const struct rank_state *rank)
{
	bool should_poll = false, is_polled_for = false;

	for_each(wait, rank->flows.waits, rank->flows.wait_count)
		should_poll |= wait->is_long && !flow_is_blocked(wait) && wait->flow->needs_polling;
	for (const struct flow_wait *wait = rank->flows.incoming; wait; wait = wait->next_incoming)
		is_polled_for |= wait->waiter->polling == POLLING_ACTIVE;
	return rank->polling == POLLING_STOPPED && should_poll && is_polled_for;
}

static bool is_surely_awaited(const struct rank_state *rank)
{
	for (const struct flow_wait *wait = rank->flows.incoming; wait; wait = wait->next_incoming)
		if (wait->is_certain && !wait->waiter->flows.is_decided)
			return true;
	return false;
}

/*
 * In a tree, a rank that is surely awaited may itself lack the data of a child. `queue` has room
 * for all ranks.
 */
static void follow_order_of_sending(struct job_state *state, struct rank_state **queue)
{
	bool *is_queued = arena_alloc(&state->arena, state->rank_count + 1);
	size_t count = 0;

	for_each(rank, state->ranks, state->rank_count) {
		is_queued[rank - state->ranks] = !rank->flows.is_decided && is_surely_awaited(rank);
		if (is_queued[rank - state->ranks])
			queue[count++] = rank;
	}
	for (size_t i = 0; i < count; i++) {
		for_each(wait, queue[i]->flows.waits, queue[i]->flows.wait_count) {
			if (!wait->is_long || !wait->flow->is_next || !flow_awaits_data(wait) ||
			    !wait->peer || wait->peer->flows.is_decided)
				continue;
			if (!is_queued[wait->peer - state->ranks])
				queue[count++] = rank_to_modify(state, wait->peer);
			is_queued[wait->peer - state->ranks] = true;
			wait->is_certain = true;
		}
	}
}

/*
 * Others have got further than the rank, and it has got no further than its only sender. With
 * several senders, one of them may be further behind still.
 */
static bool is_furthest_behind(const struct rank_state *rank)
{
	const struct rank_state *sender = NULL;

	for_each(wait, rank->flows.waits, rank->flows.wait_count) {
		if (!wait->is_long || flow_is_blocked(wait))
			continue;
		if (wait->is_certain || (sender && wait->peer != sender))
			return false;
		sender = wait->peer;
	}
	return is_surely_awaited(rank);
}

/* All that it might wait for have begun another step, and it has not. */
static bool has_missed_step(const struct rank_state *rank)
{
	for_each(wait, rank->flows.waits, rank->flows.wait_count)
		if (wait->is_long && wait->peer &&
		    wait->peer->flows.last_sent < rank->flows.last_sent + STEP_GAP_NS)
			return false;
	return is_surely_awaited(rank);
}

static void accept(struct rank_state *rank, struct flow_wait *wait)
{
	wait->is_accepted = true;
	rank->idle_ns = rank->end_time - rank->activity->last_op;
	/* It may spin on memory, which no event shows. */
	if (rank->polling == POLLING_STOPPED)
		rank->polling = POLLING_UNKNOWN;
}

/* A root that is needed by others may itself need a rank that the trace lacks. */
static void accept_untraced_peers(struct rank_state *root)
{
	for_each(wait, root->flows.waits, root->flows.wait_count)
		if (wait->is_long && !wait->peer && flow_awaits_data(wait) &&
		    (root->polling != POLLING_STOPPED || !wait->flow->needs_polling) &&
		    root->flows.incoming)
			accept(root, wait);
}

static bool has_precedent(const struct job_state *state, const struct rank_state *root)
{
	if (root->process->host->has_stalled || !root->flows.incoming)
		return false;
	for (const struct flow_wait *wait = root->flows.incoming; wait; wait = wait->next_incoming)
		if (has_left_early(state, wait) || exceeds(age_of(wait), wait->flow->longest_gap))
			return false;
	return true;
}

/* `queue` has room for all ranks. */
static void search_from_roots(struct job_state *state, struct rank_state **queue,
			      bool (*is_root)(const struct rank_state *rank))
{
	size_t count = 0;

	for_each(rank, state->ranks, state->rank_count)
		if (!rank->flows.is_decided && is_root(rank))
			queue[count++] = rank;
	for_each(root, queue, count) {
		(*root)->flows.is_decided = true;
		(*root)->flows.has_precedent = has_precedent(state, *root);
		accept_untraced_peers(*root);
	}
	for (size_t i = 0; i < count; i++) {
		for (const struct flow_wait *incoming = queue[i]->flows.incoming; incoming;
		     incoming = incoming->next_incoming) {
			struct rank_state *waiter = rank_to_modify(state, incoming->waiter);

			if (waiter->flows.is_decided)
				continue;
			waiter->flows.is_decided = true;
			accept(waiter, &waiter->flows.waits[incoming - waiter->flows.waits]);
			queue[count++] = waiter;
		}
	}
}

void flow_waits_derive(struct job_state *state)
{
	struct rank_state **queue = memory_zalloc(state->rank_count + 1, sizeof(void *));

	for_each(flow, state->evidence->flows, state->evidence->flow_count)
		add_wait(state, flow);
	index_tagged_flows(state);
	link_incoming(state, false);
	for_each(rank, state->ranks, state->rank_count)
		reject_unlikely_blocks(rank);
	/* A wait for data is surer than one for a credit, and so comes first in each list. */
	for_each(rank, state->ranks, state->rank_count)
		rank->flows.incoming = NULL;
	link_incoming(state, true);
	link_incoming(state, false);
	search_from_roots(state, queue, waits_for_nobody);
	search_from_roots(state, queue, has_stopped_polling);
	follow_order_of_sending(state, queue);
	search_from_roots(state, queue, is_furthest_behind);
	search_from_roots(state, queue, has_missed_step);
	for_each(rank, state->ranks, state->rank_count)
		for_each(wait, rank->flows.waits,
			 rank->flows.is_decided ? 0 : rank->flows.wait_count)
			rank->flows.is_in_standstill |= wait->is_long && !flow_is_blocked(wait);
	free(queue);
}
