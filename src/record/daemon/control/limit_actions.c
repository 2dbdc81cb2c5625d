/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Changes the sessions and cuts the files, and emits efa:record_limit after each change. */

#include "config.h"

#include "record/daemon/control/limit_actions.h"

#include <sys/param.h>

#include "record/daemon/control/session_replace.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/disk.h"
#include "record/protocol/snapshot_request.h"

/* About what a snapshot needs for its metadata and pending operations, in bytes. */
#define SNAPSHOT_MIN (128 << 10)
/* About what a snapshot needs for each CPU on top of that. */
#define SNAPSHOT_MIN_PER_CPU (16 << 10)

static void emit_limit(const struct limit_actions *actions)
{
	static const char *const without[] = { [OMIT_REGISTRATIONS] = "registrations",
					       [OMIT_ADDRESSES] = "addresses",
					       [OMIT_ALL] = "all" };
	const struct recording *recording = actions->recording;

	recording->emitter->record_limit(
		actions->complete_until, actions->reason, recording->budget.max_size,
		actions->sampler->is_periodic ? ep_sampler_interval(actions->sampler) : 0,
		recording->node.has_flight, without[recording->past_limit.omitted_setup]);
}

static void omit_setup(struct recording *recording, enum omitted_setup omitted)
{
	recording->past_limit.omitted_setup = omitted;
	if (session_exists(&recording->sessions.disk))
		channels_omit_setup(&recording->sessions.disk, omitted);
}

/* Cuts the trace down to `size` bytes. Returns whether that has removed any events. */
static bool trim_traffic(struct limit_actions *actions, uint64_t size)
{
	const char *path = actions->recording->trace_path;
	uint64_t current = stream_files_size_so_far(path);
	uint64_t complete_until =
		current > size ? stream_files_trim(path, current - size) : UINT64_MAX;

	if (complete_until >= actions->complete_until)
		return false;
	actions->complete_until = complete_until;
	return true;
}

void limit_actions_trim(struct limit_actions *actions, uint64_t snapshot_bytes)
{
	const struct recording *recording = actions->recording;
	uint64_t size = recording->budget.max_size - recording->budget.max_size / 16;

	if (recording->past_limit.has_switched && !actions->cannot_trim &&
	    trim_traffic(actions, size > snapshot_bytes ? size - snapshot_bytes : 0))
		emit_limit(actions);
}

static bool plan_flight_buffers(const struct limit_actions *actions, struct buffer_plan *buffers)
{
	const struct recording *recording = actions->recording;
	struct record_settings settings = recording->config.settings;
	uint64_t free_bytes = disk_free_bytes(SHM_DIRECTORY);
	struct errmsg errmsg;

	settings.flight = true;
	settings.max_size = recording->budget.max_snapshot;
	/* The full trace's buffers are about to be freed, so their memory counts as free. */
	return actions->window->state != WINDOW_CLOSED &&
	       settings.max_size >= SNAPSHOT_MIN + (uint64_t)SNAPSHOT_MIN_PER_CPU * buffers->cpus &&
	       buffer_plan_fit(buffers, &settings, buffers->cpus,
			       MAX(free_bytes, free_bytes + buffers->total_bytes), &errmsg);
}

static void keep_pending_on_disk(struct recording *recording)
{
	struct errmsg errmsg;

	recording->past_limit.has_pending_on_disk = true;
	if (session_exists(&recording->sessions.disk))
		channels_add_pending(&recording->sessions.disk, &errmsg);
}

/*
 * Starts a flight recorder if one fits. efa:record_limit is emitted before the start, since readers
 * take the first such event as the border between the full trace and the flight recorder.
 */
static void start_flight(struct limit_actions *actions)
{
	struct recording *recording = actions->recording;

	recording->budget.max_snapshot = recording->budget.max_size / SNAPSHOTS_PAST_LIMIT;
	recording->node.has_flight = plan_flight_buffers(actions, &recording->buffers);
	emit_limit(actions);
	if (recording->node.has_flight &&
	    !session_replace_begin(actions->sampler->processes, actions->hw_counters,
				   &recording->sessions.flight)) {
		recording->node.has_flight = false;
		emit_limit(actions);
	}
	if (!recording->node.has_flight) {
		keep_pending_on_disk(recording);
		return;
	}
	recording->last_request = snapshot_request_count(&recording->config.directory);
	recording->node.result.flags |= RESULT_FLIGHT_PAST_LIMIT;
	node_publish(&recording->node, &recording->config.directory);
}

/* Replaces the session on disk with one that has only counters, so that its files can be cut. */
static void switch_to_counters(struct limit_actions *actions)
{
	struct recording *recording = actions->recording;

	if (!recording->is_paused) {
		recording->emitter->record_window(false, actions->reason);
		session_switch_channel(&recording->sessions.disk, CHANNEL_EVENTS, false);
	}
	omit_setup(recording, OMIT_REGISTRATIONS);
	recording->past_limit.has_switched = true;
	if (disk_free_bytes(recording->trace_path) < DISK_FREE_MIN ||
	    !session_replace_begin(actions->sampler->processes, actions->hw_counters,
				   &recording->sessions.disk)) {
		/* The old session goes on without its traffic, and its files must not be cut. */
		actions->cannot_trim = true;
		if (!session_exists(&recording->sessions.disk))
			recording->node.result.flags |= RESULT_LTTNG_ENDED;
		keep_pending_on_disk(recording);
		emit_limit(actions);
		return;
	}
	start_flight(actions);
	session_replace_finish(recording);
	ep_sampler_write_all(actions->sampler);
	limit_actions_trim(actions, 0);
}

void limit_actions_stop_traffic(struct limit_actions *actions, const char *reason,
				uint32_t result_flag)
{
	struct recording *recording = actions->recording;
	const struct record_settings *settings = &recording->config.settings;
	struct node_result *result = &recording->node.result;

	actions->reason = reason;
	actions->complete_until = recording->emitter->trace_clock();
	result->flags |= result_flag;
	result->max_size = recording->budget.max_size;
	if (settings_have_counters(settings) &&
	    recording_traffic_session(recording) == &recording->sessions.disk) {
		result->flags |= RESULT_COUNTERS_PAST_LIMIT;
		actions->sampler->is_periodic = true;
		switch_to_counters(actions);
	} else {
		if (actions->window->state != WINDOW_CLOSED && !recording->node.has_flight)
			window_close(actions->window, reason);
		limit_actions_reduce(actions, OMIT_REGISTRATIONS);
	}
}

void limit_actions_reduce(struct limit_actions *actions, enum omitted_setup omitted)
{
	actions->sampler->is_periodic = false;
	omit_setup(actions->recording, omitted);
	emit_limit(actions);
}
