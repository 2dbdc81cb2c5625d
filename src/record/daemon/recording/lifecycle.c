/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Starts and stops the session daemon, the sessions and the emitter in the right order. */

#include "config.h"

#include "record/daemon/recording/lifecycle.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/timex.h>
#include <unistd.h>

#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/disk.h"
#include "record/protocol/node_stats.h"
#include "record/protocol/snapshot_request.h"
#include "record/shm/orphaned_buffers.h"

/* How often the clocks are read. The reading that took the least time is used. */
#define CLOCK_READINGS 8

static bool check_disk_space(struct recording *recording, struct errmsg *errmsg)
{
	const struct trace_dir *directory = &recording->config.directory;

	recording->budget.initial_free_bytes = disk_free_bytes(directory->path);
	return recording->budget.initial_free_bytes >= DISK_FREE_MIN ||
	       errmsg_set(errmsg, "the disk of %.900s has only %s free: give -o another directory",
			  directory->display_path,
			  text_size(recording->budget.initial_free_bytes).text);
}

/* The runtime directory stays if the daemon is not private, which may still have files in it. */
static void stop_sessiond(struct recording *recording)
{
	sessiond_stop(&recording->sessiond);
	if (*recording->runtime_dir.path)
		orphaned_buffers_remove_manifest(&recording->runtime_dir);
	if (*recording->sessiond.lttng_home)
		runtime_dir_remove(&recording->runtime_dir);
}

void recording_clean_up(struct recording *recording)
{
	recording_await_shm_removal(recording);
	session_await_destructions();
	runtime_dir_remove(&recording->runtime_dir);
}

void recording_abort(struct recording *recording)
{
	recording_end_all_sessions(recording);
	stop_sessiond(recording);
	if (*recording->trace_path)
		disk_remove_tree(recording->trace_path);
	node_unregister(&recording->node, &recording->config.directory);
}

/* With --flight, the default limit covers all snapshots together, and two of them must fit. */
static bool choose_buffers(struct recording *recording, struct errmsg *errmsg)
{
	struct record_settings settings = recording->config.settings;
	struct node_result *result = &recording->node.result;

	size_budget_update(&recording->budget, &recording->config);
	recording->budget.max_snapshot =
		recording->budget.max_size / (settings.max_size ? 1 : SNAPSHOTS_WITH_FLIGHT);
	settings.max_size =
		settings.flight ? recording->budget.max_snapshot : recording->budget.max_size;
	if (!buffer_plan_for_node(&recording->buffers, &settings, errmsg))
		return false;
	result->buffer_size =
		ring_size(recording->buffers.events) ?: ring_size(recording->buffers.setup);
	result->flags = recording->buffers.is_reduced ? RESULT_BUFFERS_REDUCED : 0;
	return true;
}

bool recording_open(struct recording *recording, struct errmsg *errmsg)
{
	const struct record_settings *settings = &recording->config.settings;
	const struct trace_dir *directory = &recording->config.directory;

	orphaned_buffers_save_all();
	recording->last_request = snapshot_request_count(directory);
	recording->is_paused = settings->delay;
	recording->sessiond = (struct sessiond){ .pidfd = -1, .lock_fd = -1 };
	snprintf(recording->sessions.name_prefix, sizeof(recording->sessions.name_prefix),
		 "efa-trace-%d-%" PRIx64, getpid(), clock_read(CLOCK_REALTIME));
	if (!check_disk_space(recording, errmsg) ||
	    !node_register(&recording->node, &recording->config, errmsg))
		return false;
	if (!settings->flight || settings->level == LEVEL_COUNTERS)
		snprintf(recording->trace_path, sizeof(recording->trace_path), "%.3800s/%s",
			 directory->path, recording->node.name);
	if (choose_buffers(recording, errmsg) &&
	    runtime_dir_create(&recording->runtime_dir, errmsg) &&
	    sessiond_start(&recording->sessiond, &recording->runtime_dir, errmsg))
		return true;
	recording_abort(recording);
	runtime_dir_remove(&recording->runtime_dir);
	return false;
}

static bool start_session(struct recording *recording, struct ust_session *session,
			  struct errmsg *errmsg)
{
	return recording_create_session(recording, session, recording->is_paused, errmsg) &&
	       session_start(session, errmsg);
}

static bool start_sessions(struct recording *recording, struct errmsg *errmsg)
{
	return (!recording->node.has_flight ||
		start_session(recording, &recording->sessions.flight, errmsg)) &&
	       (!*recording->trace_path ||
		start_session(recording, &recording->sessions.disk, errmsg));
}

static struct clock_sample sample_clocks(const struct recorder_emitter *emitter)
{
	struct clock_sample best = { .error = UINT64_MAX };
	struct timex sync = { 0 };
	int state = adjtimex(&sync);

	for (int i = 0; i < CLOCK_READINGS; i++) {
		uint64_t before = emitter->trace_clock(), realtime = clock_read(CLOCK_REALTIME);
		uint64_t error = (emitter->trace_clock() - before + 1) / 2;

		if (error < best.error)
			best = (struct clock_sample){ .time = before + error,
						      .realtime = realtime,
						      .error = error };
	}
	best.sync_error = state < 0 || state == TIME_ERROR ? -1 : (int64_t)sync.maxerror * 1000;
	return best;
}

static const struct recorder_emitter *load_emitter(const char *path, struct errmsg *errmsg)
{
	const struct recorder_emitter *emitter = NULL;
	void *module;

	setenv("LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS, 1);
	setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 1);
	setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", 1);
	module = dlopen(path, RTLD_NOW);
	if (module)
		emitter = dlsym(module, EMITTER_SYMBOL);
	if (!emitter)
		errmsg_set(errmsg, "%s", dlerror());
	return emitter;
}

/*
 * LTTng creates its buffers for the first process, so this also tests that the job can be recorded.
 */
static bool open_emitter(struct recording *recording, struct errmsg *errmsg)
{
	recording->emitter = load_emitter(recording->config.emitter_path, errmsg);
	if (!recording->emitter)
		return false;
	if (recording->emitter->is_recorded())
		return true;
	return errmsg_set(
		errmsg,
		"LTTng's session gets no events: lttng-tools and LTTng-UST must have the same minor "
		"version, `ulimit -n` must allow 1024 files, and " SHM_DIRECTORY
		" must have room for %s",
		text_size(recording->buffers.total_bytes).text);
}

bool recording_start(struct recording *recording, struct errmsg *errmsg)
{
	bool works;

	sessiond_arm_timeout(&recording->sessiond);
	works = start_sessions(recording, errmsg);
	if (!sessiond_disarm_timeout(&recording->sessiond, errmsg))
		return false;
	if (!works || !open_emitter(recording, errmsg)) {
		sessiond_explain_failure(&recording->sessiond, errmsg);
		return false;
	}
	recording_attach_session(recording, &recording->sessions.flight);
	recording_attach_session(recording, &recording->sessions.disk);
	recording->start_clocks = sample_clocks(recording->emitter);
	recording_emit_start(recording);
	return true;
}

void recording_emit_start(const struct recording *recording)
{
	recording->emitter->record_options(&recording->config, &recording->node,
					   &recording->buffers);
	recording->emitter->record_clock("start", &recording->start_clocks);
}

void recording_emit_clocks(const struct recording *recording, const char *moment)
{
	struct clock_sample sample = sample_clocks(recording->emitter);

	recording->emitter->record_clock(moment, &sample);
}

void recording_take_over(struct recording *recording)
{
	recording->emitter = NULL;
	recording->node.result.finished_recorders = 0;
	session_forget_handles(&recording->sessions.disk);
	session_forget_handles(&recording->sessions.flight);
	session_forget_handles(&recording->sessions.previous);
}

void recording_close(struct recording *recording)
{
	struct node_result *result = &recording->node.result;
	uint64_t stop_time = recording->emitter ? recording->emitter->trace_clock() : 0;

	if (!recording_end_all_sessions(recording))
		result->flags |= RESULT_LTTNG_ENDED;
	stop_sessiond(recording);
	recording_finish_session(recording, &recording->sessions.previous, stop_time);
	recording_finish_session(recording, &recording->sessions.disk, stop_time);
	recording_finish_session(recording, &recording->sessions.flight, stop_time);
	if (*recording->trace_path) {
		uint64_t bytes = stream_files_size(recording->trace_path);

		if (!bytes)
			disk_remove_tree(recording->trace_path);
		result->bytes += bytes;
		if (result->truncated_streams && disk_free_bytes(recording->config.directory.path) <
							 recording->buffers.total_bytes)
			result->flags |= RESULT_DISK_FULL;
	}
	if (recording->node.has_counters)
		node_stats_remove(&recording->config.directory, recording->node.name);
	node_finish(&recording->node, &recording->config.directory);
	recording->is_closed = true;
}
