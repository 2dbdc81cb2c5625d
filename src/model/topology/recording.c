/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the recorder's efa:record_* events. No other file reads how a host was recorded. */

#include "config.h"

#include "model/topology/recording.h"

#include <sys/param.h>

static void add_omission(struct setup_pass *pass, enum omission_kind kind, bool is_disk_full)
{
	omissions_add(&pass->job->omissions,
		      &(struct omission){ kind, is_disk_full, .host = pass->host->number });
}

/*
 * Takes the detail from the text field `name`. If that is empty, it adds nothing and returns false.
 */
static bool add_detailed_omission(struct setup_pass *pass, enum omission_kind kind,
				  const struct event *event, const char *name)
{
	struct omission omission = { kind, .host = pass->host->number };

	text_copy(omission.detail, setup_text(pass, event, name));
	if (*omission.detail)
		omissions_add(&pass->job->omissions, &omission);
	return *omission.detail;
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
	pass->host->has_full_trace |= !field(event, F_flight);
	pass->host->has_soft_device = field(event, F_software);
	pass->host->stall_timeout = time_clamp(field(event, F_stall));
	/* A flight recorder that was recovered from /dev/shm has no efa:record_snapshot. */
	if (field(event, F_flight) && pass->host->has_trace_without_counters)
		pass->job->is_snapshot = pass->job->is_lossy = true;
	if (!strcmp(setup_text(pass, event, "level"), "counters"))
		pass->host->sample_interval = MAX(time_clamp(field(event, F_interval)), 1);
	if (!is_counters_only(pass))
		pass->job->has_losses_midway |=
			add_detailed_omission(pass, OMITTED_BY_FILTER, event, "filter");
	add_detailed_omission(pass, OMITTED_RANKS, event, "ranks");
	if (!field(event, F_delay) || is_counters_only(pass))
		return;
	add_omission(pass, OMITTED_BY_DELAY, false);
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
	add_detailed_omission(pass, OMITTED_AFTER_STOP, event, "reason");
	pass->host->window_closed = pass->host->window_closed ?: time_clamp(event->raw->time);
}

static void sum_up_limit(struct omissions *omissions, const struct event *event, bool is_disk_full)
{
	omissions->whole_until = MIN(omissions->whole_until, field_host_time(event));
	omissions->size_limit = MAX(omissions->size_limit, (int64_t)field(event, F_size));
	omissions->is_disk_full |= is_disk_full;
	omissions->has_totals |= field(event, F_interval) != 0;
	omissions->has_flight |= field(event, F_interval) && field(event, F_flight);
}

static void on_limit(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct host *host = pass->host;
	bool is_disk_full = !strcmp(setup_text(pass, event, "reason"), "disk");
	enum omission_kind kind;

	pass->traffic_off_time = 0;
	host->has_reached_limit = true;
	if (!host->complete_until || time_clamp(field_host_time(event)) < host->complete_until)
		host->complete_until = time_clamp(field_host_time(event));
	if (field(event, F_interval)) {
		host->sample_interval =
			host->sample_interval ?: MAX(time_clamp(field(event, F_interval)), 1);
		if (job_shows_ops(pass->job))
			host->limit_time = host->limit_time ?: time_clamp(event->raw->time);
		kind = field(event, F_flight) ? OMITTED_EXCEPT_TOTALS_AND_FLIGHT :
						OMITTED_EXCEPT_TOTALS;
	} else if (host->sample_interval) {
		kind = OMITTED_SAMPLES;
	} else {
		host->window_closed = host->window_closed ?: time_clamp(field_host_time(event));
		kind = OMITTED_AFTER_LIMIT;
	}
	add_omission(pass, kind, is_disk_full);
	if (!strcmp(setup_text(pass, event, "without"), "addresses"))
		add_omission(pass, OMITTED_ADDRESSES, false);
	else if (!strcmp(setup_text(pass, event, "without"), "all"))
		add_omission(pass, OMITTED_SETUP, false);
	sum_up_limit(&pass->job->omissions, event, is_disk_full);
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

static void on_untraced_process(void *state, const struct event *event)
{
	struct setup_pass *pass = state;

	pass->job->omissions.untraced_processes++;
	add_detailed_omission(pass, OMITTED_PROCESSES, event, "reason");
}

static const struct event_rule rules[] = {
	{ "efa:record_options", .handle = on_options },
	{ "efa:record_window", .handle = on_window },
	{ "efa:record_limit", .handle = on_limit },
	{ "efa:record_clock", .handle = on_clock },
	{ "efa:record_snapshot", .handle = on_snapshot },
	{ "efa:record_cards", .handle = on_nic_count },
	{ "efa:record_untraced", .handle = on_untraced_process },
	{ 0 },
};

const struct event_source recording_source = { rules, EFA_FIELDS };

static void on_untraced_object(void *pass, const struct event *event)
{
	add_detailed_omission(pass, OMITTED_OBJECT, event, "what");
}

static const struct event_rule untraced_object_rules[] = {
	{ "efa:setup_untraced", .handle = on_untraced_object },
	{ 0 },
};

const struct event_source untraced_object_source = { untraced_object_rules, EFA_FIELDS };

void recording_finish_host(struct setup_pass *pass)
{
	if (!pass->traffic_off_time)
		return;
	add_omission(pass, OMITTED_AFTER_LIMIT, false);
	pass->host->window_closed = pass->host->window_closed ?: pass->traffic_off_time;
}

static bool have_same_name(const struct host *a, const struct host *b)
{
	return a->reader_rank == b->reader_rank && !strcmp(a->name, b->name);
}

/* Hosts are counted by name, as `info` lists them, so two boots of one machine count once. */
void recording_finish(struct job *job)
{
	const struct host *end = job->host_count ? job->hosts + job->host_count : job->hosts;

	for (const struct host *first = job->hosts, *host; first != end; first = host) {
		bool is_limited = false, has_full_trace = false, has_ended = false;

		for (host = first; host != end && have_same_name(first, host); host++) {
			is_limited |= host->has_reached_limit;
			has_full_trace |= host->has_full_trace;
			has_ended |= host->has_ended;
		}
		job->omissions.limited_hosts += is_limited;
		job->omissions.unfinished_hosts += has_full_trace && !has_ended;
	}
	omissions_allgather(&job->omissions, job->trace->comm);
}
