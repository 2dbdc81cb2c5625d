/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A rank's position is that of its main thread, unless only another thread is in MPI. */

#include "config.h"

#include "analysis/doctor/state/positions.h"

const struct rank_state **comm_members(const struct job_state *state, uint64_t id, size_t *count)
{
	const struct mpi_comm *comm = mpi_comm_find(mpi_of(state), id);
	const struct rank_state **members = NULL;
	/* The runs of a damaged trace can have any length. */
	size_t limit = MAX(state->job->rank_count, state->rank_count);

	*count = 0;
	if (!comm)
		return NULL;
	limit = MIN(limit, comm->size);
	members = memory_zalloc(limit + 1, sizeof(void *));
	for_each(run, comm->runs, comm->run_count)
		for (int64_t i = 0; i < run->count && limit; i++, limit--)
			if ((members[*count] = world_rank(state, run->first + i * run->stride)))
				++*count;
	return members;
}

const struct mpi_args *latest_collective(const struct rank_state *rank, uint64_t comm)
{
	const struct mpi_process *mpi = rank->position.mpi;
	const struct mpi_args *latest = NULL;

	for_each(call, mpi->calls, mpi->call_count)
		if (call->args.comm == comm && call->args.number > (latest ? latest->number : 0))
			latest = &call->args;
	for_each(site, mpi->sites, mpi->site_count)
		if ((*site)->count && (*site)->latest.comm == comm &&
		    (*site)->latest.number > (latest ? latest->number : 0))
			latest = &(*site)->latest;
	return latest;
}

static bool is_open(const struct job_state *state, const struct mpi_process *mpi,
		    const struct mpi_call *call)
{
	return mpi_call_is_open(call) || (call->role == EFA_TP_MPI_ROLE_POLLING &&
					  call->args.span.end > mpi->read_at - state->stuck_ns);
}

static void set_call(struct rank_state *rank, const struct mpi_call *call)
{
	struct position *position = &rank->position;
	const struct mpi_call *end = position->mpi->calls + position->mpi->call_count;
	size_t requests = 0;

	while (call + requests + 1 < end && call[requests + 1].role == EFA_TP_MPI_ROLE_REQUEST)
		requests++;
	position->call = call;
	position->parts = requests ? call + 1 : call;
	position->part_count = requests ?: 1;
	position->age = position->mpi->read_at - call->args.span.begin;
	position->may_compute = call->tid != rank->process->pid ||
				(call->polls && call->busy_ns < position->age / 2);
	for_each(other, position->mpi->calls, position->mpi->call_count)
		position->may_compute |=
			other->role == EFA_TP_MPI_ROLE_RETURNED && other->tid != call->tid;
}

/* Returns when the rank last began or ended a call, other than a test that found nothing. */
static int64_t find_call(const struct job_state *state, const struct rank_state *rank,
			 const struct mpi_call **open, const struct mpi_call **returned)
{
	const struct mpi_process *mpi = rank->position.mpi;
	int64_t progress = NO_TIME;

	for_each(call, mpi->calls, mpi->call_count) {
		if (is_open(state, mpi, call)) {
			progress = MAX(progress, call->args.span.begin);
			if (!*open || call->tid == rank->process->pid)
				*open = call;
		} else if (call->role == EFA_TP_MPI_ROLE_RETURNED ||
			   call->role == EFA_TP_MPI_ROLE_POLLING) {
			progress = MAX(progress, call->args.span.end);
			if (!*returned || call->args.span.end > (*returned)->args.span.end)
				*returned = call;
		}
	}
	return progress;
}

/* The rank may have gone on after the latest reading. */
static bool is_reading_current(const struct rank_state *rank, const struct mpi_process *mpi)
{
	int64_t latest = rank->activity->last_op;

	for_each(site, mpi->sites, mpi->site_count)
		if ((*site)->count)
			latest = MAX(latest, (*site)->latest.span.end);
	return mpi->read_at != NO_TIME && latest <= mpi->read_at + BRIEF_NS;
}

static void locate_in_mpi(const struct job_state *state, struct rank_state *rank)
{
	const struct mpi_process *mpi = mpi_process_of(mpi_of(state), rank->process);
	struct position *position = &rank->position;
	const struct mpi_call *open = NULL;
	int64_t progress;

	if (!mpi || !is_reading_current(rank, mpi))
		return;
	position->mpi = mpi;
	progress = find_call(state, rank, &open, &position->returned);
	if (progress == NO_TIME || progress > mpi->read_at - state->stuck_ns)
		return;
	if (open)
		return set_call(rank, open);
	position->is_outside = !rank->has_finished;
	position->age = mpi->read_at - progress;
}

void positions_derive(struct job_state *state)
{
	for_each(rank, state->ranks, state->rank_count) {
		size_t count;
		const struct thread_stack *stack =
			stacks_of(&state->evidence->stacks, rank->process, &count);

		if (count && stack->holds_at_end && stack->frame_count)
			rank->position.stack = stack;
		locate_in_mpi(state, rank);
	}
}
