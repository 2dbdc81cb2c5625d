/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How each process stood when the trace last knew of it: there or gone, and polling or not. */

#include "config.h"

#include <signal.h>

#include "analysis/doctor/rank_state.h"

/* The first efa:wait_idle comes within this time of the latest completion. */
#define FIRST_IDLE_NS 100000000

/* Without a recorder, or one that saw the end, a host is known of up to the job's latest event. */
static int64_t *host_ends(struct doctor *doctor, int64_t *latest)
{
	const struct job *job = doctor->job;
	int64_t *ends = arena_alloc(&doctor->arena, (job->host_count + 1) * sizeof(*ends));

	*latest = 0;
	each_subject(subject, doctor) {
		int64_t *end = &ends[subject->process->host->number];

		*end = MAX(*end, subject->activity->last_event);
		*latest = MAX(*latest, *end);
	}
	for_each(host, job->hosts, job->host_count) {
		int64_t *end = &ends[host->number];

		if (!host->has_recorder)
			*end = *latest;
		else if (host->window_closed)
			*end = aligned(doctor, host, host->window_closed);
		else if (host->stop_time)
			*end = MAX(*end, aligned(doctor, host, host->stop_time));
		if (host->has_stalled && host->stall_timeout > 0)
			doctor->stuck = MIN(doctor->stuck, host->stall_timeout / 10 * 9);
	}
	return ends;
}

/* A launcher, a user or a time limit sends these. A handler may turn them into any exit status. */
static bool is_request_to_end(int signal)
{
	return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGQUIT ||
	       signal == SIGXCPU || signal == SIGALRM;
}

/* Nothing is known of it after its latest reading. */
static bool is_cut_short(const struct doctor *doctor, const struct rank_state *subject)
{
	for_each(endpoint, subject->endpoints, subject->endpoint_count)
		if (doctor->evidence.doings[(*endpoint)->number].counted.is_cut_short)
			return subject->activity->last_event != NO_TIME;
	return false;
}

static void find_end(struct doctor *doctor, struct rank_state *subject, int64_t latest)
{
	const struct host *host = subject->process->host;
	const struct exit_info *exit_info = &subject->process->exit;
	const struct activity *activity = subject->activity;
	int64_t died = aligned(doctor, host, exit_info->time);

	if (is_cut_short(doctor, subject))
		subject->end = MIN(subject->end, activity->last_event);
	if (subject->endpoint_count && activity->closed_endpoints >= subject->endpoint_count &&
	    activity->last_close <= subject->end) {
		subject->end = activity->last_close;
		subject->has_left = subject->has_finished = true;
	} else if (exit_info->has_ended && died <= subject->end) {
		subject->end = died;
		subject->has_left = true;
		subject->has_finished = exit_info->has_status ?
						!exit_info->signal && !exit_info->code :
						!exit_info->is_abrupt && !host->launcher_failed;
		subject->has_crashed = exit_info->signal && !is_request_to_end(exit_info->signal);
	} else if (host->has_recorder && !host->stop_time && !host->window_closed &&
		   latest - subject->end - (doctor->is_counted ? host->sample_interval : 0) >=
			   STUCK_NS) {
		subject->has_left = subject->has_vanished = true;
	}
}

static enum polling polling_of(const struct doctor *doctor, const struct rank_state *subject)
{
	const struct activity *activity = subject->activity;
	int64_t known = MAX(activity->last_op, activity->last_poll);

	if (doctor->is_counted && activity->last_event == NO_TIME)
		return POLLING_UNKNOWN;
	if (doctor->is_counted)
		return known == NO_TIME || subject->end - known >= doctor->stuck ? AWAY : POLLS;
	if (known == NO_TIME)
		return doctor->job->enabled.idle_polls && !doctor->job->is_lossy ? AWAY :
										   POLLING_UNKNOWN;
	if (doctor->job->enabled.idle_polls &&
	    subject->end - MAX(activity->may_poll_until, known + FIRST_IDLE_NS) < BRIEF_NS)
		return POLLS;
	if (!doctor->job->enabled.idle_polls || activity->uses_blocking_reads ||
	    doctor->job->has_losses_midway)
		return POLLING_UNKNOWN;
	return subject->end - known >= doctor->stuck ? AWAY : POLLS;
}

/* For how long it has looked for a completion in vain. */
static int64_t wait_of(const struct doctor *doctor, const struct rank_state *subject)
{
	const struct activity *activity = subject->activity;
	bool may_have_waited = subject->polling == POLLS ||
			       (subject->polling == POLLING_UNKNOWN &&
				(activity->uses_blocking_reads || was_given_up(subject) ||
				 (subject->process->host->has_recorder && !subject->has_finished)));
	int64_t until = may_have_waited ? subject->end : activity->last_poll;

	if (activity->last_op == NO_TIME || until <= activity->last_op)
		return 0;
	if (doctor->is_counted &&
	    activity->last_poll < activity->last_op + doctor->stuck - BRIEF_NS)
		return 0;
	return until - activity->last_op - activity->longest_gap >= doctor->stuck ?
		       until - activity->last_op :
		       0;
}

/* Processes that are ended together differ a little. A snapshot of a crash is saved at once. */
bool has_outlived(const struct rank_state *other, const struct rank_state *gone)
{
	int64_t after = other->end - gone->end;

	if (gone->has_crashed && !other->has_crashed && after >= 0)
		return true;
	if (!other->has_left && !gone->has_finished && !gone->process->host->was_signalled &&
	    (gone->process->exit.is_abrupt || !other->is_idle))
		return after >= 0;
	/* At the end of a long hang, each may give up in its own time. */
	return after >= STUCK_NS || (after >= BRIEF_NS && after >= other->waited / FACTOR);
}

/* Where the others then die of the launcher's signal, an exit status is no handler's doing. */
static void find_abort(struct doctor *doctor)
{
	struct rank_state *first = NULL;
	bool has_victims = false;

	each_subject(subject, doctor) {
		if (subject->has_left && !subject->has_finished &&
		    (!first || subject->end < first->end))
			first = subject;
		has_victims |= is_request_to_end(subject->process->exit.signal);
	}
	if (first && has_victims && first->process->exit.has_status &&
	    !first->process->exit.signal && !first->is_idle)
		first->has_crashed = true;
}

static void find_first_dead(struct doctor *doctor)
{
	const struct rank_state *survivor = NULL;

	each_subject(subject, doctor)
		if (!subject->has_crashed && subject->endpoint_count &&
		    (!survivor || subject->end > survivor->end))
			survivor = subject;
	each_subject(subject, doctor)
		if (survivor && subject != survivor && subject->has_left &&
		    !subject->has_finished && subject->endpoint_count && !subject->is_idle &&
		    has_outlived(survivor, subject) &&
		    (!doctor->first_dead || subject->end < doctor->first_dead->end))
			doctor->first_dead = subject;
}

void standing_find(struct doctor *doctor)
{
	int64_t latest, *ends;

	doctor->stuck = STUCK_NS;
	ends = host_ends(doctor, &latest);
	each_subject(subject, doctor) {
		subject->end = ends[subject->process->host->number];
		find_end(doctor, subject, latest);
		subject->polling = polling_of(doctor, subject);
		subject->waited = wait_of(doctor, subject);
		subject->is_idle = subject->waited;
	}
	find_abort(doctor);
	find_first_dead(doctor);
}
