/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts the evidence by rank, and then runs each step. A step reads what earlier ones have set. */

#include "config.h"

#include "analysis/doctor/state/derive.h"

#include <stdlib.h>

#include "analysis/doctor/state/call_graph.h"
#include "analysis/doctor/state/errors.h"
#include "analysis/doctor/state/final_state.h"
#include "analysis/doctor/state/flow_waits.h"
#include "analysis/doctor/state/nics.h"
#include "analysis/doctor/state/pauses.h"
#include "analysis/doctor/state/positions.h"
#include "analysis/doctor/state/slow_transfers.h"
#include "analysis/doctor/state/stalls.h"
#include "analysis/doctor/state/unreceived.h"
#include "analysis/doctor/state/wait_edges.h"
#include "analysis/doctor/state/wait_graph.h"

static int by_process(const void *a, const void *b)
{
	return process_compare(((const struct rank_state *)a)->process,
			       ((const struct rank_state *)b)->process);
}

static void list_ranks(struct job_state *state)
{
	const struct job *job = state->job;
	size_t count = job->process_count;

	state->rank_count = count;
	state->ranks = arena_alloc(&state->arena, (count + 1) * sizeof(*state->ranks));
	state->by_number = arena_alloc(&state->arena, (count + 1) * sizeof(void *));
	for (size_t i = 0; i < count; i++) {
		state->ranks[i].process = job->processes[i];
		state->ranks[i].activity = &state->evidence->activities[job->processes[i]->number];
	}
	qsort(state->ranks, count, sizeof(*state->ranks), by_process);
	for_each(rank, state->ranks, count)
		state->by_number[rank->process->number] = rank;
}

static void assign_endpoints(struct job_state *state)
{
	for_each(endpoint, state->job->endpoints, state->job->endpoint_count) {
		struct rank_state *rank = state->by_number[process_of(*endpoint)->number];

		if (rank)
			*arena_push(&state->arena, rank->endpoints, rank->endpoint_count) =
				*endpoint;
	}
}

static void assign_pairs(struct job_state *state)
{
	state->pairs = pair_stats_sorted(&state->evidence->pairs);
	for_each(stats, state->pairs, state->evidence->pairs.count) {
		struct rank_state *rank = state->by_number[(*stats)->process->number];
		struct pair_range *range = &rank->pairs[(*stats)->kind];

		range->begin = range->begin ?: stats;
		range->end = stats + 1;
	}
}

static int64_t job_duration(const struct job_state *state)
{
	const struct ctf_reading *range = state->evidence->model->reading;
	int64_t begin = TIME_MAX, end = 0, unrecorded = 0;

	for_each(rank, state->ranks, state->rank_count) {
		bool waits_to_end =
			is_idle(rank) || rank->position.call || rank->process->host->has_stalled;

		unrecorded = MAX(unrecorded, rank->activity->unrecorded_ns);
		if (rank->activity->first_call != NO_TIME)
			begin = MIN(begin, rank->activity->first_call);
		if (rank->position.call)
			begin = MIN(begin, rank->end_time - rank->position.age);
		if (is_idle(rank))
			begin = MIN(begin, rank->end_time - rank->idle_ns);
		end = MAX(end, waits_to_end ? rank->end_time : rank->activity->last_op);
		end = MAX(end, rank->activity->last_return);
	}
	begin = MAX(begin, range->begin);
	end = MIN(end, range->end);
	if (end <= begin)
		return 0;
	return end - begin - (unrecorded < end - begin ? unrecorded : 0);
}

void job_state_derive(struct job_state *state, const struct evidence *evidence)
{
	*state = (struct job_state){ .job = &evidence->model->job, .evidence = evidence };
	list_ranks(state);
	assign_endpoints(state);
	assign_pairs(state);

	final_state_derive(state);
	positions_derive(state);
	flow_waits_derive(state);
	wait_edges_derive(state);
	wait_graph_derive(state);
	errors_derive(state);
	stalls_derive(state);
	unreceived_derive(state);
	call_graph_derive(state);
	pause_norm_derive(state);
	nics_derive(state);
	slow_transfers_derive(state);
	state->duration = job_duration(state);
}

void job_state_free(struct job_state *state)
{
	free(state->pairs);
	hash_table_free(&state->tagged_flows, NULL);
	hash_table_free(&state->nics_by_gid, NULL);
	arena_free(&state->arena);
}
