/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads what went wrong in a process's setup, how it ended, and how its recording did. */

#include "config.h"

#include <sys/param.h>

#include "model/topology/objects.h"

/* The plug-in repeats so many. Of more, a process is only known to have had at least these. */
#define FAILURES_MAX 32

void fates_take_failure(struct job *job, struct process *process, const struct event *event,
			const char *what)
{
	int64_t time = time_clamp(event_time(event));

	for_each(failure, process->failures, process->failure_count)
		if (failure->time == time && !strcmp(failure->what, what))
			return;
	if (process->failure_count < FAILURES_MAX)
		*arena_push(&job->arena, process->failures, process->failure_count) =
			(struct setup_failure){ arena_strdup(&job->arena, what), time,
						field(event, F_size),
						field(event, F_status) & INT32_MAX };
}

/* A wrapper's command may be a script, whose rank is then all that names the process. */
void fates_take_end(struct host *host, const struct event *event)
{
	struct process *process = host_object(host, OBJECT_PID, field(event, F_pid), 0);
	struct exit_info *exit_info;

	if (!process && event->shape->kind == EV_STATUS && (int32_t)field(event, F_rank) >= 0)
		process = host_object(host, OBJECT_RANK, field(event, F_rank), 0);
	if (!process) {
		host->launcher_failed |=
			(int32_t)field(event, F_code) > 0 || (int32_t)field(event, F_signal) > 0;
		return;
	}
	exit_info = &process->exit;
	if (!exit_info->has_ended)
		exit_info->time = time_clamp(event->raw->time);
	exit_info->has_ended = true;
	if (event->shape->kind == EV_EXIT) {
		exit_info->is_abrupt = !field(event, F_orderly);
	} else {
		exit_info->has_status = true;
		exit_info->code = MAX((int32_t)field(event, F_code), 0);
		exit_info->signal = MAX((int32_t)field(event, F_signal), 0);
	}
}

void fates_take_snapshot(struct host *host, const struct event *event, const char *reason)
{
	host->snapshot_time = MAX(host->snapshot_time, time_clamp(event->raw->time));
	host->stop_time = MAX(host->stop_time, host->snapshot_time);
	host->has_stalled |= !strcmp(reason, "stall");
	host->was_signalled |= !strcmp(reason, "signal");
	host->lacks_setup |= field(event, F_incomplete) > 0;
}
