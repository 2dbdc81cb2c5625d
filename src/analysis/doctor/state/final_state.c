/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds each rank's end, how it left, and whether it was polling up to then. */

#include "config.h"

#include "analysis/doctor/state/final_state.h"

#include <signal.h>

/* The first efa:wait_idle comes within this time of the latest completion. */
#define FIRST_IDLE_NS 100000000

static bool is_sampled(const struct job_state *state)
{
	return evidence_has(state->evidence, EVIDENCE_SAMPLES);
}

static int64_t stuck_threshold(const struct job *job)
{
	int64_t stuck_ns = STUCK_NS;

	for_each(host, job->hosts, job->host_count)
		if (host->has_stalled && host->stall_timeout > 0)
			stuck_ns = MIN(stuck_ns, host->stall_timeout / 10 * 9);
	return stuck_ns;
}

/* The job's latest event. */
struct job_end {
	int64_t time;
	/* NULL if the job has no event. */
	const struct host *host;
};

/* Returns a time on the clock of `host` up to which the job has certainly run. */
static int64_t job_end_at(const struct job_state *state, const struct job_end *end,
			  const struct host *host)
{
	return end->host ? end->time - host_clock_error(state, host, end->host, end->time) : 0;
}

/*
 * Returns, by host.number, up to when the trace knows of each host. Sets `job_end`, which is also
 * the end of a host that had no recorder.
 */
static int64_t *host_ends(struct job_state *state, struct job_end *job_end)
{
	const struct job *job = state->job;
	int64_t *ends = arena_alloc(&state->arena, (job->host_count + 1) * sizeof(*ends));

	*job_end = (struct job_end){ 0 };
	for_each(rank, state->ranks, state->rank_count) {
		int64_t *end = &ends[rank->process->host->number];

		*end = MAX(*end, rank->activity->last_event);
		if (*end > job_end->time)
			*job_end = (struct job_end){ *end, rank->process->host };
	}
	for_each(host, job->hosts, job->host_count) {
		int64_t *end = &ends[host->number];

		if (!host->has_recorder)
			*end = MAX(*end, job_end_at(state, job_end, host));
		else if (host->window_closed)
			*end = aligned_time(state->evidence, host, host->window_closed);
		else if (host->stop_time)
			*end = MAX(*end, aligned_time(state->evidence, host, host->stop_time));
	}
	return ends;
}

/* A launcher, a user or a time limit sends these. A handler may turn them into any exit status. */
static bool is_request_to_end(int signal)
{
	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
	       signal == SIGXCPU || signal == SIGALRM;
}

/* Whether the trace lacks the rank's later samples, so that nothing is known after its latest. */
static bool is_cut_short(const struct job_state *state, const struct rank_state *rank)
{
	for_each(endpoint, rank->endpoints, rank->endpoint_count)
		if (ep_stats_of(state->evidence, *endpoint)->samples.is_cut_short)
			return rank->activity->last_event != NO_TIME;
	return false;
}

/* Whether the host's recorder never noted its own end, and the job went on without that host. */
static bool has_host_vanished(const struct job_state *state, const struct rank_state *rank,
			      int64_t job_end)
{
	const struct host *host = rank->process->host;
	int64_t normal_silence = is_sampled(state) ? host->sample_interval : 0;

	return host->has_recorder && !host->stop_time && !host->window_closed &&
	       job_end - rank->end_time - normal_silence >= STUCK_NS;
}

/* `rank->end_time` starts as the end of the rank's host. */
static void find_end(const struct job_state *state, struct rank_state *rank, int64_t job_end)
{
	const struct host *host = rank->process->host;
	const struct exit_info *exit_info = &rank->process->exit;
	const struct activity *activity = rank->activity;
	int64_t exit_time = aligned_time(state->evidence, host, exit_info->time);

	if (is_cut_short(state, rank))
		rank->end_time = MIN(rank->end_time, activity->last_event);
	if (rank->endpoint_count && activity->closed_endpoints >= rank->endpoint_count &&
	    activity->last_close <= rank->end_time) {
		rank->end_time = activity->last_close;
		rank->has_left = rank->has_finished = true;
	} else if (exit_info->has_ended && exit_time <= rank->end_time) {
		rank->end_time = exit_time;
		rank->has_left = true;
		rank->has_finished = exit_info->has_status ?
					     !exit_info->signal && !exit_info->code :
					     !exit_info->is_abrupt && !host->launcher_failed;
		rank->has_crashed = exit_info->signal && !is_request_to_end(exit_info->signal);
	} else if (has_host_vanished(state, rank, job_end)) {
		rank->has_left = rank->has_vanished = true;
	}
}

/* A sample has the time of the latest poll. */
static enum polling polling_by_samples(const struct job_state *state, const struct rank_state *rank)
{
	int64_t active = last_active_time(rank);

	if (rank->activity->last_event == NO_TIME)
		return POLLING_UNKNOWN;
	return active == NO_TIME || rank->end_time - active >= state->stuck_ns ? POLLING_STOPPED :
										 POLLING_ACTIVE;
}

/* Events report empty polls only now and then, and may have been lost. */
static enum polling polling_by_events(const struct job_state *state, const struct rank_state *rank)
{
	const struct activity *activity = rank->activity;
	int64_t active = last_active_time(rank);

	if (!evidence_has(state->evidence, EVIDENCE_POLLING))
		return POLLING_UNKNOWN;
	if (active == NO_TIME)
		return state->job->is_lossy ? POLLING_UNKNOWN : POLLING_STOPPED;
	if (rank->end_time - MAX(activity->may_poll_until, active + FIRST_IDLE_NS) < BRIEF_NS)
		return POLLING_ACTIVE;
	if (activity->uses_blocking_reads || state->job->has_losses_midway)
		return POLLING_UNKNOWN;
	return rank->end_time - active >= state->stuck_ns ? POLLING_STOPPED : POLLING_ACTIVE;
}

static bool may_have_polled_to_end(const struct rank_state *rank)
{
	if (rank->polling != POLLING_UNKNOWN)
		return rank->polling == POLLING_ACTIVE;
	return rank->activity->uses_blocking_reads || was_given_up(rank) ||
	       (rank->process->host->has_recorder && !rank->has_finished);
}

static int64_t idle_time(const struct job_state *state, const struct rank_state *rank)
{
	const struct activity *activity = rank->activity;
	int64_t until = may_have_polled_to_end(rank) ? rank->end_time : activity->last_poll;

	if (activity->last_op == NO_TIME || until <= activity->last_op)
		return 0;
	/* Samples show no gaps between polls, so only a late poll shows that the rank waited. */
	if (is_sampled(state) &&
	    activity->last_poll < activity->last_op + state->stuck_ns - BRIEF_NS)
		return 0;
	if (until - activity->last_op - activity->longest_gap < state->stuck_ns)
		return 0;
	return until - activity->last_op;
}

bool has_outlived(const struct job_state *state, const struct rank_state *other,
		  const struct rank_state *gone)
{
	int64_t after = other->end_time - gone->end_time;
	int64_t least = time_to_end(state, other, gone->process, gone->end_time);

	/* A crash saves a snapshot at once, so the others may seem to end at the same time. */
	if (gone->has_crashed && !other->has_crashed && after >= 0)
		return true;
	/* A launcher may end before all the ranks that it has killed are gone. */
	if (!other->has_left &&
	    (state->job->is_snapshot || !other->process->host->launcher_failed) &&
	    !gone->has_finished && !gone->process->host->was_signalled &&
	    (gone->process->exit.is_abrupt || !is_idle(other)))
		return after >= 0;
	/* Ranks that are ended together differ a little, and by more after a long hang. */
	return least >= STUCK_NS || (least >= BRIEF_NS && least >= other->idle_ns / FACTOR);
}

/*
 * A bad exit status may come from a handler of the launcher's signal. But if other ranks die of
 * that signal there is no such handler, so the first rank with a bad status has aborted.
 */
static void find_abort(struct job_state *state)
{
	struct rank_state *first = NULL;
	bool were_others_signalled = false;

	for_each(rank, state->ranks, state->rank_count) {
		if (rank->has_left && !rank->has_finished &&
		    (!first || rank->end_time < first->end_time))
			first = rank;
		were_others_signalled |= is_request_to_end(rank->process->exit.signal);
	}
	if (first && were_others_signalled && first->process->exit.has_status &&
	    !first->process->exit.signal && !is_idle(first))
		first->has_crashed = true;
}

static const struct rank_state *find_first_dead(const struct job_state *state)
{
	const struct rank_state *survivor = NULL, *first = NULL;

	for_each(rank, state->ranks, state->rank_count)
		if (!rank->has_crashed && rank->endpoint_count &&
		    (!survivor || rank->end_time > survivor->end_time))
			survivor = rank;
	if (!survivor)
		return NULL;
	for_each(rank, state->ranks, state->rank_count)
		if (rank != survivor && rank->has_left && !rank->has_finished &&
		    rank->endpoint_count && !is_idle(rank) && has_outlived(state, survivor, rank) &&
		    (!first || rank->end_time < first->end_time))
			first = rank;
	return first;
}

void final_state_derive(struct job_state *state)
{
	struct job_end job_end;
	int64_t *ends = host_ends(state, &job_end);

	state->stuck_ns = stuck_threshold(state->job);
	for_each(rank, state->ranks, state->rank_count) {
		rank->end_time = ends[rank->process->host->number];
		find_end(state, rank, job_end_at(state, &job_end, rank->process->host));
		rank->polling = is_sampled(state) ? polling_by_samples(state, rank) :
						    polling_by_events(state, rank);
		rank->poll_time_error = is_sampled(state) ? BRIEF_NS : 0;
		rank->idle_ns = idle_time(state, rank);
	}
	find_abort(state);
	state->first_dead = find_first_dead(state);
}
