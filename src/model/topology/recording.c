/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the recorder's efa:record_* events, and lists what the recording left out. */

#include "config.h"

#include "model/topology/recording.h"

#include <stdlib.h>
#include <sys/param.h>

static void add_left_out(struct setup_pass *pass, const char *description)
{
	struct arena *arena = &pass->job->arena;
	struct host *host = pass->host;

	for_each(text, host->left_out, host->left_out_count)
		if (!strcmp(*text, description))
			return;
	if (host->left_out_count < LEFT_OUT_MAX)
		*arena_push(arena, host->left_out, host->left_out_count) =
			arena_strdup(arena, description);
}

/* Adds the text field `name`, between `before` and `after`. Returns false if the field is empty. */
static bool add_left_out_from_field(struct setup_pass *pass, const struct event *event,
				    const char *before, const char *name, const char *after)
{
	const char *text = setup_text(pass, event, name);
	char *description = text_format("%s%.200s%s", before, text, after);

	if (*text)
		add_left_out(pass, description);
	free(description);
	return *text;
}

/* Whether the trace has only counters, to which --delay, --duration and --filter do not apply. */
static bool is_counters_only(const struct setup_pass *pass)
{
	return pass->host->sample_interval && !job_shows_ops(pass->job);
}

static void on_options(void *state, const struct event *event)
{
	struct setup_pass *pass = state;

	pass->host->has_recorder = true;
	pass->host->has_soft_device = field(event, F_software);
	pass->host->stall_timeout = time_clamp(field(event, F_stall));
	/* A flight recorder that was recovered from /dev/shm has no efa:record_snapshot. */
	if (field(event, F_flight) && pass->host->has_trace_without_counters)
		pass->job->is_snapshot = pass->job->is_lossy = true;
	if (!strcmp(setup_text(pass, event, "level"), "counters"))
		pass->host->sample_interval = MAX(time_clamp(field(event, F_interval)), 1);
	if (!is_counters_only(pass))
		pass->job->has_losses_midway |= add_left_out_from_field(
			pass, event, "events that fail --filter '", "filter", "'");
	add_left_out_from_field(pass, event, "ranks outside --ranks ", "ranks", "");
	if (!field(event, F_delay) || is_counters_only(pass))
		return;
	add_left_out(pass, "the traffic during --delay");
	pass->job->is_lossy = true;
	pass->host->window_opened = pass->host->window_opened ?: INT64_MAX;
}

static void on_window(void *state, const struct event *event)
{
	struct setup_pass *pass = state;

	if (is_counters_only(pass))
		return;
	if (field(event, F_open)) {
		pass->host->window_opened = event->raw->time;
		return;
	}
	/* If efa:record_limit is enabled, it follows, and says what is still recorded. */
	if (pass->job->enabled.limit &&
	    strcmp(setup_text(pass, event, "reason"), "duration") != 0) {
		pass->traffic_off_time = time_clamp(event->raw->time);
		return;
	}
	add_left_out_from_field(pass, event, "the traffic after recording stopped, for ", "reason",
				"");
	pass->host->window_closed = pass->host->window_closed ?: time_clamp(event->raw->time);
}

static void on_limit(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct host *host = pass->host;
	const char *cause = strcmp(setup_text(pass, event, "reason"), "disk") ?
				    "the trace reached its size limit" :
				    "the disk was nearly full";
	char *description;

	pass->traffic_off_time = 0;
	if (!host->complete_until || time_clamp(field_host_time(event)) < host->complete_until)
		host->complete_until = time_clamp(field_host_time(event));
	if (field(event, F_interval)) {
		host->sample_interval =
			host->sample_interval ?: MAX(time_clamp(field(event, F_interval)), 1);
		if (job_shows_ops(pass->job))
			host->limit_time = host->limit_time ?: time_clamp(event->raw->time);
		description = text_format("the traffic after %s, but for its totals%s", cause,
					  field(event, F_flight) ? " and its last moments" : "");
	} else if (host->sample_interval) {
		description = text_format("the counters' readings at intervals, some time after %s",
					  cause);
	} else {
		host->window_closed = host->window_closed ?: time_clamp(field_host_time(event));
		description = text_format("the traffic after %s", cause);
	}
	add_left_out(pass, description);
	free(description);
	if (!strcmp(setup_text(pass, event, "without"), "addresses"))
		add_left_out(pass, "the latest addresses, for which the trace had no room");
	else if (!strcmp(setup_text(pass, event, "without"), "all"))
		add_left_out(pass, "the latest setup and totals, for which the trace had no room");
}

static void on_clock(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct host *host = pass->host;

	host->sync_error =
		MAX(host->sync_error, MIN((int64_t)field(event, F_sync_error), INT64_C(1) << 50));
	if (!strcmp(setup_text(pass, event, "moment"), "end")) {
		host->has_ended = true;
		host->stop_time = MAX(host->stop_time, time_clamp(event->raw->time));
	}
}

static void on_snapshot(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	const char *reason = setup_text(pass, event, "reason");
	struct host *host = pass->host;

	pass->job->is_snapshot = pass->job->is_lossy = true;
	host->snapshot_time = MAX(host->snapshot_time, time_clamp(event->raw->time));
	host->stop_time = MAX(host->stop_time, host->snapshot_time);
	host->has_stalled |= !strcmp(reason, "stall");
	host->was_signalled |= !strcmp(reason, "signal");
	host->lacks_setup |= field(event, F_incomplete) > 0;
}

static void on_nic_count(void *state, const struct event *event)
{
	struct host *host = ((struct setup_pass *)state)->host;

	host->nic_count = MAX(host->nic_count, field(event, F_cards));
}

static void on_untraced_object(void *pass, const struct event *event)
{
	add_left_out_from_field(pass, event, "", "what", "");
}

static void on_untraced_process(void *pass, const struct event *event)
{
	add_left_out_from_field(pass, event, "processes that could not be recorded: ", "reason",
				"");
}

static const struct event_rule rules[] = {
	{ "efa:record_options", .handle = on_options },
	{ "efa:record_window", .handle = on_window },
	{ "efa:record_limit", .handle = on_limit },
	{ "efa:record_clock", .handle = on_clock },
	{ "efa:record_snapshot", .handle = on_snapshot },
	{ "efa:record_cards", .handle = on_nic_count },
	{ "efa:record_untraced", .handle = on_untraced_process },
	{ "efa:setup_untraced", .handle = on_untraced_object },
	{ 0 },
};

const struct event_source recording_source = { rules, EFA_FIELDS };

void recording_finish_host(struct setup_pass *pass)
{
	if (!pass->traffic_off_time)
		return;
	add_left_out(pass, "the traffic after the trace reached its size limit");
	pass->host->window_closed = pass->host->window_closed ?: pass->traffic_off_time;
}
