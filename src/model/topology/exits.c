/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles efa:setup_failed, efa:record_exit and efa:record_status. */

#include "config.h"

#include "model/topology/exits.h"

#include <sys/param.h>

/* The most failures that are kept for a process. The plug-in repeats no more than this either. */
#define FAILURES_MAX 32

enum {
	END_SEEN_BY_RECORDER,
	/*
	 * The wrapper is `efa-trace record`. Only it knows the wait status, since it is the parent.
	 */
	END_SEEN_BY_WRAPPER,
};

static void on_setup_failed(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct job *job = pass->job;
	struct process *process = setup_process(pass, field(event, F_process));
	const char *what = setup_text(pass, event, "what");
	int64_t time = time_clamp(field_host_time(event));

	for_each(failure, process->failures, process->failure_count)
		if (failure->time == time && !strcmp(failure->what, what))
			return;
	if (process->failure_count < FAILURES_MAX)
		*arena_push(&job->arena, process->failures, process->failure_count) =
			(struct setup_failure){ arena_strdup(&job->arena, what), time,
						field(event, F_size),
						field(event, F_status) & INT32_MAX };
}

/* If the wrapper's command is a script, the pid is the script's, and the rank finds the process. */
static void on_process_end(void *state, const struct event *event)
{
	struct host *host = ((struct setup_pass *)state)->host;
	struct process *process = host_object(host, OBJECT_PID, field(event, F_pid), 0);
	struct exit_info *exit_info;

	if (!process && event->binding->kind == END_SEEN_BY_WRAPPER &&
	    (int32_t)field(event, F_rank) >= 0)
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
	if (event->binding->kind == END_SEEN_BY_RECORDER) {
		exit_info->is_abrupt = !field(event, F_orderly);
	} else {
		exit_info->has_status = true;
		exit_info->code = MAX((int32_t)field(event, F_code), 0);
		exit_info->signal = MAX((int32_t)field(event, F_signal), 0);
	}
}

static const struct event_rule rules[] = {
	{ "efa:setup_failed", .handle = on_setup_failed },
	{ "efa:record_exit", on_process_end, .kind = END_SEEN_BY_RECORDER },
	{ "efa:record_status", on_process_end, .kind = END_SEEN_BY_WRAPPER },
	{ 0 },
};

const struct event_source exit_source = { rules, EFA_FIELDS };
