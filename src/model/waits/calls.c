/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/waits/calls.h"

#include <stdlib.h>

#include "model/topology/trace_gaps.h"
#include "model/waits/collectives.h"

/* Every MPI library sends a shorter message without waiting for its receive. */
#define EAGER_MAX 2048
/* The rate at which a message is taken to move, where its other side's call has no event. */
#define BYTES_PER_NS 4
/* A call returns promptly if no more than one part in so many of it is left. */
#define PROMPT_PARTS 5
/* Enough for a stencil of 27 points. Further neighbours are left out. */
#define NEIGHBOURS_MAX 32

struct call_process {
	/* Its latest call to begin. The span of one that never returned ends where it was seen. */
	struct span span;
	struct call_event call;
	/* libfabric has shown a wait that belongs to that call. */
	bool has_fabric_wait;
	/* The collective that it began last, and when. The trace may tell of it several times. */
	uint64_t comm, number;
	int64_t entered_at;
	/* From the first to the latest of its collectives whose numbers show that none is missing.
	 */
	struct span unbroken;
	/* It has waited in a call where libfabric showed no wait. */
	bool has_hidden_waits;
	/* Its time is divided into calls, waits and pauses up to here, or this is NO_TIME. */
	int64_t until;
	/* Its latest pause, with those before it that only short calls separate from it. */
	struct span pause;
	/* The numbers of processes that it is known to exchange nonblocking messages with. */
	uint32_t neighbours[NEIGHBOURS_MAX], neighbour_count;
	/* Only `calls`, `first_call`, `last_return` and the totals of time are used. */
	struct activity totals;
};

struct calls {
	struct mpi_state *mpi;
	const struct clocks *clocks;
	const struct emitter *emitter;
	struct blame *blame;
	struct flows *flows;
	struct collectives *collectives;
	/* By process.number. NULL if the job made no calls. */
	struct call_process *processes;
	/* The time that all processes spent in calls that wait. It stops at TIME_MAX. */
	int64_t blocked_ns;
	bool finds_waits;
};

static void add_neighbour(struct call_process *state, const struct process *neighbour)
{
	for_each(known, state->neighbours, state->neighbour_count)
		if (*known == neighbour->number)
			return;
	if (state->neighbour_count < NEIGHBOURS_MAX)
		state->neighbours[state->neighbour_count++] = neighbour->number;
}

static void note_nonblocking_call(struct calls *calls, const struct process *process, uint8_t kind,
				  int32_t rank)
{
	const struct process *peer = mpi_process_with_rank(calls->mpi, rank);

	if (!peer || peer == process || kind < EFA_TP_MPI_SEND || kind > EFA_TP_MPI_SENDRECV)
		return;
	add_neighbour(&calls->processes[process->number], peer);
	add_neighbour(&calls->processes[peer->number], process);
}

/* Most nonblocking calls have no event, but each site has the arguments of its latest. */
static void find_neighbours(struct calls *calls, const struct mpi_process *process)
{
	for_each(each, process->sites, process->site_count)
		if ((*each)->count && !(*each)->is_blocking)
			note_nonblocking_call(calls, (*each)->process, (*each)->kind,
					      (*each)->latest.peer);
}

struct calls *calls_open(struct mpi_state *mpi, const struct clocks *clocks,
			 const struct emitter *emitter, struct blame *blame, struct flows *flows)
{
	struct calls *calls = memory_zalloc(1, sizeof(*calls));
	size_t count = mpi->job->process_count + 1;

	*calls = (struct calls){ mpi,
				 clocks,
				 emitter,
				 blame,
				 flows,
				 collectives_open(mpi),
				 .finds_waits = mpi->has_call_events };
	if (mpi->processes)
		calls->processes = memory_zalloc(count, sizeof(*calls->processes));
	for_each(state, calls->processes, calls->processes ? count : 0) {
		state->span = state->pause = state->unbroken = (struct span){ NO_TIME, NO_TIME };
		state->entered_at = state->until = NO_TIME;
		activity_start(&state->totals);
	}
	for_each(process, mpi->processes, mpi->processes ? count : 0)
		find_neighbours(calls, process);
	return calls;
}

static bool has_unplaced_losses(const struct calls *calls)
{
	return calls->mpi->job->is_lossy && calls->mpi->job->has_unplaced_losses;
}

/* A call that is missing would look like a pause. */
static bool may_lack_calls(const struct calls *calls, const struct process *process,
			   struct span span)
{
	const struct host *host = process->host;
	const struct host_clock *clock = &calls->clocks->each[host->number];
	struct span unbroken = calls->processes[process->number].unbroken;

	if (has_unplaced_losses(calls) && (span.begin < unbroken.begin || span.end > unbroken.end))
		return true;
	return host->gap_count &&
	       trace_gaps_overlap(host->gaps, host->gap_count,
				  (struct span){ clock_unalign(clock, span.begin),
						 clock_unalign(clock, span.end) });
}

/* The process has made a call at `time`, so it has paused since it was last seen. */
static void end_pause(struct calls *calls, const struct process *process, int64_t time)
{
	struct call_process *state = &calls->processes[process->number];
	struct span pause = { state->until, time };

	if (time <= state->until)
		return;
	state->until = time;
	if (pause.begin == NO_TIME) {
		state->pause = pause;
		state->totals.first_call = time;
	} else if (time - pause.begin >= PAUSE_NS && !may_lack_calls(calls, process, pause)) {
		activity_pause(&state->totals, pause.begin, time,
			       emitter_in_range(calls->emitter, time));
		if (state->pause.begin == NO_TIME || pause.begin - state->pause.end >= PAUSE_NS)
			state->pause.begin = pause.begin;
		state->pause.end = time;
	}
}

/* Returns how much of `span` has been added to the process's waiting. */
static int64_t spend(struct calls *calls, const struct process *process, struct span span,
		     bool is_waiting)
{
	struct call_process *state = &calls->processes[process->number];
	int64_t length;

	end_pause(calls, process, span.begin);
	length = span.end - state->until;
	state->until = MAX(state->until, span.end);
	if (length <= 0 || !is_waiting || !emitter_in_range(calls->emitter, span.begin))
		return 0;
	state->totals.waited_ns += length;
	state->totals.longest_wait = MAX(state->totals.longest_wait, length);
	return length;
}

static bool is_numbered(const struct call_event *call)
{
	/* MPI_Start() may have the number of an earlier request with the same handle. */
	return call->comm != EFA_TP_MPI_NO_COMM && call->number && call->kind != EFA_TP_MPI_OTHER;
}

/* MPI_Finalize() mostly releases resources, and a rank that is late for it holds up no work. */
static bool can_wait(const struct call_event *call)
{
	return (call->is_blocking || call->is_loop) && call->kind != EFA_TP_MPI_FINALIZE;
}

static void enter_collective(struct calls *calls, const struct process *process,
			     const struct wait_event *event)
{
	struct call_process *state = &calls->processes[process->number];
	const struct call_event *call = &event->mpi;
	struct collective *collective =
		collective_hold(calls->collectives, call->comm, call->number);

	if (call->kind != EFA_TP_MPI_WAIT &&
	    (state->entered_at != event->time || state->comm != call->comm ||
	     state->number != call->number)) {
		state->entered_at = event->time;
		state->comm = call->comm;
		state->number = call->number;
		collective_enter(collective,
				 &(struct call_entry){ process, event->time, state->pause },
				 mpi_site_find(calls->mpi, process, call->site), call->peer);
	}
	if (!call->has_return && event->kind != EVENT_CALL_OPEN)
		collective_release(calls->collectives, collective);
}

static void enter_call(struct calls *calls, const struct process *process,
		       const struct wait_event *event)
{
	struct call_process *state = &calls->processes[process->number];
	const struct call_event *call = &event->mpi;
	bool has_returned = event->kind == EVENT_CALL_ENTER;
	int64_t waited;

	if (!has_returned && state->span.begin == event->time)
		return;
	if (is_numbered(call) && call->kind != EFA_TP_MPI_WAIT) {
		if (state->comm != call->comm || state->number + 1 != call->number)
			state->unbroken.begin = event->time;
		state->unbroken.end = event->time;
	}
	state->span = (struct span){ event->time, call->other_time };
	state->call = *call;
	state->has_fabric_wait = false;
	if (!call->is_blocking)
		note_nonblocking_call(calls, process, call->kind, call->peer);
	waited = spend(calls, process, state->span,
		       has_returned && can_wait(call) && !call->may_compute);
	calls->blocked_ns += MIN(waited, TIME_MAX - calls->blocked_ns);
	if (!has_returned)
		return;
	state->totals.calls += emitter_in_range(calls->emitter, event->time);
	state->totals.last_return = MAX(state->totals.last_return, state->span.end);
}

static bool is_in_call(const struct call_process *state, int64_t time)
{
	return state->span.begin <= time && time <= state->span.end;
}

static bool is_prompt(struct span span, int64_t cause)
{
	return cause > span.begin && span.end - cause <= (span.end - span.begin) / PROMPT_PARTS;
}

static void emit_call_wait(struct calls *calls, struct raw_wait *wait,
			   const struct call_entry *peer)
{
	if (peer) {
		wait->peer = peer->process;
		wait->ready = peer->time;
		wait->pause = peer->pause;
		wait->is_startup = peer->pause.begin == NO_TIME;
		wait->hides_cause = may_lack_calls(calls, peer->process,
						   (struct span){ wait->span.begin, peer->time });
	}
	blame_wait(calls->blame, wait);
}

static void wait_in_collective(struct calls *calls, const struct collective *collective,
			       struct raw_wait wait)
{
	enum dependence dependence = collective_dependence(collective, wait.process);
	const struct call_entry *last = &collective->last, *root = &collective->root;
	bool is_complete = collective_is_complete(collective);

	if (collective->variants.count > 1)
		return emit_call_wait(calls, &wait, NULL);
	if (dependence == NEEDS_ROOT && root->process && root->time > wait.span.begin) {
		struct raw_wait for_root = wait;

		if (is_prompt(wait.span, root->time) || last->process == root->process)
			return emit_call_wait(calls, &for_root, root);
		for_root.span.end = wait.span.begin = root->time;
		emit_call_wait(calls, &for_root, root);
	}
	if (is_complete && last->time <= wait.span.begin) {
		wait.ready = wait.span.begin;
		last = NULL;
	} else if (last->process == wait.process) {
		last = NULL;
	} else if (!is_complete || dependence != NEEDS_ALL) {
		/* The call may have needed a member that has no event, or not have needed this one.
		 */
		if (!is_prompt(wait.span, last->time) || (!is_complete && dependence != NEEDS_ALL))
			last = NULL;
	}
	emit_call_wait(calls, &wait, last);
}

/* The kind of the call, or for a wait that of the calls that made its requests. */
static uint8_t operation_of(const struct call_event *call)
{
	return call->kind == EFA_TP_MPI_WAIT ? call->awaits : call->kind;
}

/* Returns NULL unless one process is the other side of all that the call does. */
static const struct process *only_peer(const struct calls *calls, const struct call_event *call)
{
	switch (operation_of(call)) {
	case EFA_TP_MPI_SENDRECV:
		if (call->peer == EFA_TP_MPI_PROC_NULL)
			return mpi_process_with_rank(calls->mpi, call->dest);
		if (call->dest >= 0 && call->dest != call->peer && call->bytes > EAGER_MAX)
			return NULL;
		break;
	case EFA_TP_MPI_SEND:
	case EFA_TP_MPI_SSEND:
	case EFA_TP_MPI_RECV:
	case EFA_TP_MPI_PROBE:
		break;
	default:
		/* A wait for both sends and receives has no one kind. */
		if (call->kind != EFA_TP_MPI_WAIT || call->awaits != EFA_TP_MPI_OTHER)
			return NULL;
	}
	return mpi_process_with_rank(calls->mpi, call->peer);
}

/* Of some processes' numbers, returns the last process to end a pause, if that ended the wait. */
static const struct process *last_to_resume(const struct calls *calls, const uint32_t *numbers,
					    size_t count, struct span wait)
{
	const struct process *last = NULL;
	int64_t time = NO_TIME;

	for_each(number, numbers, count) {
		if (calls->processes[*number].pause.end <= time)
			continue;
		time = calls->processes[*number].pause.end;
		last = calls->mpi->job->processes[*number - 1];
	}
	return is_prompt(wait, time) ? last : NULL;
}

/* For a call with several peers. Returns NULL if none is seen to have ended the wait. */
static const struct process *latest_peer(const struct calls *calls, const struct call_event *call,
					 struct raw_wait *wait)
{
	const struct call_process *own = &calls->processes[wait->process->number];
	const struct process *source = mpi_process_with_rank(calls->mpi, call->peer),
			     *dest = mpi_process_with_rank(calls->mpi, call->dest), *last;

	if (own->has_fabric_wait)
		return NULL;
	if (call->kind == EFA_TP_MPI_WAIT && call->peer == EFA_TP_MPI_NONE &&
	    call->awaits <= EFA_TP_MPI_SENDRECV)
		return last_to_resume(calls, own->neighbours, own->neighbour_count, wait->span);
	if (operation_of(call) != EFA_TP_MPI_SENDRECV || !source || !dest)
		return NULL;
	last = last_to_resume(calls, (uint32_t[]){ source->number, dest->number }, 2, wait->span);
	if (last == dest)
		wait->reason = WAIT_FOR_RECV;
	return last;
}

/* The peer did its part when it began the call that it is in, or else in a call too short to see.
 */
static void wait_for_peer(struct calls *calls, const struct call_event *call, struct raw_wait wait)
{
	const struct process *peer = only_peer(calls, call), *last;
	const struct call_process *own = &calls->processes[wait.process->number], *other;
	uint8_t operation = operation_of(call);
	int64_t ready = wait.span.end;

	if (operation == EFA_TP_MPI_SEND || operation == EFA_TP_MPI_SSEND)
		wait.reason = WAIT_FOR_RECV;
	last = peer ? NULL : latest_peer(calls, call, &wait);
	if (last) {
		other = &calls->processes[last->number];
		return emit_call_wait(calls, &wait,
				      &(struct call_entry){ last, other->pause.end, other->pause });
	}
	if (!peer || peer == wait.process) {
		wait.reason = WAIT_FOR_COMPLETION;
		return emit_call_wait(calls, &wait, NULL);
	}
	other = &calls->processes[peer->number];
	if (own->has_fabric_wait || (call->kind == EFA_TP_MPI_SEND && call->bytes <= EAGER_MAX)) {
		ready = wait.span.begin;
	} else if (is_in_call(other, ready) && !other->call.may_compute) {
		ready = other->span.begin;
	} else {
		ready -= call->bytes == NO_SIZE ? 0 : (int64_t)(call->bytes / BYTES_PER_NS);
		if (ready > wait.span.begin)
			end_pause(calls, peer, ready);
	}
	emit_call_wait(calls, &wait, &(struct call_entry){ peer, ready, other->pause });
}

static void leave_call(struct calls *calls, const struct process *process,
		       const struct wait_event *event)
{
	struct call_process *state = &calls->processes[process->number];
	const struct call_event *call = &event->mpi;
	struct collective *collective =
		is_numbered(call) ? collective_find(calls->collectives, call->comm, call->number) :
				    NULL;
	struct raw_wait wait = {
		.process = process,
		.span = { call->other_time, event->time },
		.ready = event->time,
		.message = NO_MESSAGE,
		.site = mpi_site_find(calls->mpi, process, call->site),
		.basis = call->may_compute ? BASIS_BLOCKED : BASIS_MEASURED,
	};

	if (calls->finds_waits && can_wait(call)) {
		state->has_hidden_waits |= !state->has_fabric_wait;
		if (!call->may_compute)
			flows_other_wait(calls->flows, process, wait.span);
		if (collective)
			wait_in_collective(calls, collective, wait);
		else
			wait_for_peer(calls, call, wait);
	} else if (calls->finds_waits) {
		blame_exempt(calls->blame, process, wait.span);
	}
	if (collective)
		collective_release(calls->collectives, collective);
}

void calls_take(struct calls *calls, const struct wait_event *event)
{
	const struct process *process = calls->mpi->job->processes[event->process - 1];

	if (!calls->processes)
		return;
	if (event->kind == EVENT_CALL_RETURN)
		return leave_call(calls, process, event);
	if (event->kind != EVENT_CALL_LISTED)
		enter_call(calls, process, event);
	if (is_numbered(&event->mpi) && !calls->mpi->has_repeated_ranks)
		enter_collective(calls, process, event);
}

/* A completion may belong to an earlier call, and only happen to be read in this one. */
static bool adjust_to_call(struct calls *calls, struct call_process *state, struct raw_wait *wait)
{
	const struct call_event *call = &state->call;
	const struct process *peer = only_peer(calls, call);
	bool is_wait = call->has_return && can_wait(call);

	if (is_wait && peer && wait->peer != peer)
		return false;
	wait->span.begin = MAX(wait->span.begin, state->span.begin);
	state->has_fabric_wait = true;
	return !is_wait || !is_numbered(call) || calls->mpi->has_repeated_ranks;
}

bool calls_adjust_wait(struct calls *calls, struct raw_wait *wait)
{
	const struct process *process = process_of(wait->endpoint);
	struct call_process *state = calls->processes ? &calls->processes[process->number] : NULL;
	bool is_inside = state && is_in_call(state, wait->span.end);

	if (is_inside)
		wait->site = mpi_site_find(calls->mpi, process, state->call.site);
	if (!state || !calls->finds_waits)
		return true;
	if (wait->peer) {
		const struct call_process *other = &calls->processes[wait->peer->number];

		if (is_in_call(other, wait->span.end) && !other->call.may_compute)
			wait->ready = MIN(wait->ready, other->span.begin);
		else if (other->until != NO_TIME && wait->message != NO_MESSAGE)
			end_pause(calls, wait->peer, wait->ready);
		wait->hides_cause = other->has_hidden_waits &&
				    may_lack_calls(calls, wait->peer,
						   (struct span){ wait->span.begin, wait->ready });
	}
	if (is_inside)
		return adjust_to_call(calls, state, wait);
	if (state->until != NO_TIME)
		spend(calls, process, wait->span, true);
	return true;
}

/* Returns 0 unless the totals of the process's sites are of the same time as its events. */
static uint64_t counted_calls(const struct calls *calls, const struct process *process)
{
	const struct mpi_process *state = &calls->mpi->processes[process->number];
	uint64_t count = 0;

	if (!mpi_has_all_calls(calls->mpi) || calls->emitter->range.begin != INT64_MIN ||
	    calls->emitter->range.end != INT64_MAX)
		return 0;
	for_each(each, state->sites, state->site_count) {
		const struct mpi_site *site = *each;

		if (site->is_blocking ||
		    (site->kind != EFA_TP_MPI_WAIT && site->kind != EFA_TP_MPI_PROBE))
			count += MIN(site->count, UINT32_MAX);
	}
	return count;
}

/* They do not if the calls are too short for events, or if the job's traffic is not MPI's. */
static bool calls_show_most_waiting(const struct calls *calls, const struct activity *activities)
{
	__int128 waited = 0;

	for_each(activity, activities + 1, calls->mpi->job->process_count)
		waited += activity->waited_ns - activity->longest_wait;
	return calls->blocked_ns && calls->blocked_ns >= waited / 2;
}

static void replace_totals(const struct calls *calls, const struct process *process,
			   struct activity *activity)
{
	const struct activity *totals = &calls->processes[process->number].totals;

	if (totals->first_call == NO_TIME)
		return;
	activity_copy_times(activity, totals);
	activity->calls = counted_calls(calls, process) ?: MAX(activity->calls, totals->calls);
	activity->last_return = totals->last_return;
	if (activity->first_call == NO_TIME || totals->first_call < activity->first_call)
		activity->first_call = totals->first_call;
}

void calls_close(struct calls *calls, struct activity *activities)
{
	const struct job *job = calls->mpi->job;

	if (calls->processes && calls->finds_waits && calls_show_most_waiting(calls, activities))
		for_each(process, job->processes, job->process_count)
			replace_totals(calls, *process, &activities[(*process)->number]);
	collectives_close(calls->collectives);
	free(calls->processes);
	free(calls);
}
