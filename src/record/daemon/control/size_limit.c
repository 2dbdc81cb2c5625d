/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The ring buffers tell how much has been written, which spares a shared file system most stat()
 * calls. */

#include "config.h"

#include "record/daemon/control/size_limit.h"

#include <sys/param.h>

#include "record/daemon/control/session_replace.h"
#include "record/daemon/lttng/channels.h"
#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/daemon/recording/size_budget.h"
#include "record/protocol/disk.h"
#include "record/protocol/snapshot_request.h"

#define RESERVE_MAX (UINT64_C(1) << 30)

/* Metadata alone can fill a small limit. Addresses, which name the peers, still get this much. */
#define ADDRESSES_MIN (512 << 10)

#define CHECK_MIN_MS 10
#define CHECK_MAX_MS 100
/* About the most that one CPU writes. */
#define BYTES_PER_CPU_MS 200000
/* LTTng's one writing thread keeps up with no more than so many of those. */
#define BUSY_CPUS_MAX 8

/* A snapshot's metadata and pending operations need about the first, and each CPU the second. */
#define SNAPSHOT_MIN (128 << 10)
#define SNAPSHOT_MIN_PER_CPU (16 << 10)

/* The last eighth is for what is written while the sessions change, and for the counters. */
static uint64_t threshold(const struct recording *recording)
{
	return recording->max_size - recording->max_size / 8;
}

void size_limit_start(struct size_limit *limit)
{
	limit->disk_reserve = MIN(limit->recording->room / 4, RESERVE_MAX);
	limit->next_check = *limit->recording->trace_path ? 0 : UINT64_MAX;
}

static void emit_limit(const struct size_limit *limit)
{
	static const char *const without[] = { [OMIT_REGISTRATIONS] = "registrations",
					       [OMIT_ADDRESSES] = "addresses",
					       [OMIT_ALL] = "all" };
	const struct recording *recording = limit->recording;

	recording->emitter->record_limit(
		limit->complete_until, limit->reason, recording->max_size,
		limit->sampler->is_periodic ? ep_sampler_interval(limit->sampler) : 0,
		recording->node.has_flight, without[recording->omitted_setup]);
}

static void omit_setup(struct recording *recording, enum omitted_setup omitted)
{
	recording->omitted_setup = omitted;
	if (session_exists(&recording->disk))
		channels_omit_setup(&recording->disk, omitted);
}

/* Returns whether that has cost any events. */
static bool trim_traffic(struct size_limit *limit, uint64_t size)
{
	const char *path = limit->recording->trace_path;
	uint64_t current = stream_files_size_so_far(path);
	uint64_t complete_until =
		current > size ? stream_files_trim(path, current - size) : UINT64_MAX;

	if (complete_until >= limit->complete_until)
		return false;
	limit->complete_until = complete_until;
	return true;
}

void size_limit_make_room(struct size_limit *limit, uint64_t bytes)
{
	const struct recording *recording = limit->recording;
	uint64_t size = recording->max_size - recording->max_size / 16;

	limit->snapshot_bytes = bytes;
	limit->review_at = 0;
	if (recording->is_past_limit && !limit->cannot_trim &&
	    trim_traffic(limit, size > bytes ? size - bytes : 0))
		emit_limit(limit);
}

static bool plan_flight_buffers(const struct size_limit *limit, struct buffer_plan *buffers)
{
	const struct recording *recording = limit->recording;
	struct record_settings settings = recording->config.settings;
	uint64_t free_bytes = disk_free_bytes(SHM_DIRECTORY);
	struct errmsg errmsg;

	settings.flight = true;
	settings.max_size = recording->max_snapshot;
	/* The full trace's buffers are about to be freed. */
	return limit->window->state != WINDOW_CLOSED &&
	       settings.max_size >= SNAPSHOT_MIN + (uint64_t)SNAPSHOT_MIN_PER_CPU * buffers->cpus &&
	       buffer_plan_fit(buffers, &settings, buffers->cpus,
			       MAX(free_bytes, free_bytes + buffers->total_bytes), &errmsg);
}

static void keep_pending_on_disk(struct recording *recording)
{
	struct errmsg errmsg;

	recording->has_pending_on_disk = true;
	if (session_exists(&recording->disk))
		channels_add_pending(&recording->disk, &errmsg);
}

/* Readers take the first note of the limit for the border between the full trace and this. */
static void start_flight(struct size_limit *limit)
{
	struct recording *recording = limit->recording;

	recording->max_snapshot = recording->max_size / SNAPSHOTS_PAST_LIMIT;
	recording->node.has_flight = plan_flight_buffers(limit, &recording->buffers);
	emit_limit(limit);
	if (recording->node.has_flight &&
	    !session_replace_begin(limit->sampler->processes, limit->hw_counters,
				   &recording->flight)) {
		recording->node.has_flight = false;
		emit_limit(limit);
	}
	if (!recording->node.has_flight) {
		keep_pending_on_disk(recording);
		return;
	}
	recording->last_request = snapshot_request_count(&recording->config.directory);
	recording->node.result.flags |= RESULT_FLIGHT_PAST_LIMIT;
	node_publish(&recording->node, &recording->config.directory);
}

static void switch_to_counters(struct size_limit *limit)
{
	struct recording *recording = limit->recording;

	if (!recording->is_paused) {
		recording->emitter->record_window(false, limit->reason);
		session_switch_channel(&recording->disk, CHANNEL_EVENTS, false);
	}
	omit_setup(recording, OMIT_REGISTRATIONS);
	recording->is_past_limit = true;
	if (disk_free_bytes(recording->trace_path) < DISK_FREE_MIN ||
	    !session_replace_begin(limit->sampler->processes, limit->hw_counters,
				   &recording->disk)) {
		/* The old session goes on without its traffic, and its files must not be cut. */
		limit->cannot_trim = true;
		if (!session_exists(&recording->disk))
			recording->node.result.flags |= RESULT_LTTNG_ENDED;
		keep_pending_on_disk(recording);
		emit_limit(limit);
		return;
	}
	start_flight(limit);
	session_replace_finish(recording);
	ep_sampler_write_all(limit->sampler);
	size_limit_make_room(limit, 0);
}

static void reach(struct size_limit *limit, const char *reason, uint32_t result_flag)
{
	struct recording *recording = limit->recording;
	const struct record_settings *settings = &recording->config.settings;
	struct node_result *result = &recording->node.result;

	limit->reason = reason;
	limit->complete_until = recording->emitter->trace_clock();
	result->flags |= result_flag;
	result->max_size = recording->max_size;
	if (settings_have_counters(settings) &&
	    recording_traffic_session(recording) == &recording->disk) {
		result->flags |= RESULT_COUNTERS_PAST_LIMIT;
		limit->sampler->is_periodic = true;
		switch_to_counters(limit);
	} else {
		if (limit->window->state != WINDOW_CLOSED && !recording->node.has_flight)
			window_close(limit->window, reason);
		limit->sampler->is_periodic = false;
		omit_setup(recording, OMIT_REGISTRATIONS);
		emit_limit(limit);
	}
	limit->non_traffic_at_limit = stream_files_size_so_far(recording->trace_path) -
				      stream_files_traffic_size(recording->trace_path);
	limit->review_at = 0;
}

/* Returns an upper bound of the trace's size, which is exact if it is `mark` or more. */
static uint64_t size_against(struct size_limit *limit, uint64_t mark)
{
	const struct recording *recording = limit->recording;
	const struct shm_trace *shm = &recording->disk.shm;
	uint64_t produced = shm_trace_produced(shm);
	uint64_t bound = limit->size + produced - limit->produced;

	if (shm->stream_count && limit->session == recording->sessions_on_disk && bound < mark)
		return bound;
	limit->session = recording->sessions_on_disk;
	limit->produced = produced;
	limit->size = stream_files_size_so_far(recording->trace_path) + shm_trace_unconsumed(shm);
	return limit->size;
}

/* Before a job that starts to send at full rate could have come to `mark`. */
static void plan_check(struct size_limit *limit, uint64_t size, uint64_t mark, uint64_t now)
{
	uint64_t left = mark - MIN(size, mark);
	uint64_t wait =
		left / MIN(limit->recording->buffers.cpus, BUSY_CPUS_MAX) / BYTES_PER_CPU_MS;

	limit->next_check = now + MAX(MIN(wait, CHECK_MAX_MS), CHECK_MIN_MS) * MILLISECOND;
}

/* Only traffic can be cut to make room for a snapshot, so setup must leave that room by itself. */
static bool is_setup_too_large(const struct size_limit *limit)
{
	struct recording *recording = limit->recording;
	uint64_t setup_max = threshold(recording) - recording->max_size / SNAPSHOTS_PAST_LIMIT;

	return recording_traffic_session(recording) == &recording->disk &&
	       limit->size >= setup_max &&
	       stream_files_size_so_far(recording->trace_path) -
			       stream_files_traffic_size(recording->trace_path) >=
		       setup_max;
}

static void check_full_trace(struct size_limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = size_against(limit, MIN(limit->review_at, threshold(recording)));
	bool is_due = size >= limit->review_at;

	if (is_due) {
		recording->max_size = size_limit(&recording->config, recording->room);
		limit->review_at = size + size / 8 + MAX_SIZE_MIN / 4;
	}
	plan_check(limit, size, threshold(recording), now);
	if (size >= threshold(recording) || (is_due && is_setup_too_large(limit))) {
		if (size >= recording->max_size ||
		    !processes_any_stopped(limit->sampler->processes))
			reach(limit, "max_size", RESULT_REACHED_MAX_SIZE);
	} else if (disk_free_bytes(recording->trace_path) < limit->disk_reserve) {
		size = size_against(limit, 0);
		recording->max_size = MIN(recording->max_size, MAX(size, MAX_SIZE_MIN));
		reach(limit, "disk", RESULT_DISK_FULL);
	}
}

/* Without the setup, nothing else can be read. So a job's start may take a small limit's size
 * again. */
static uint64_t hard_limit(const struct size_limit *limit)
{
	uint64_t max_size = limit->recording->max_size;

	return max_size + MIN(max_size, limit->disk_reserve / 4) + DISK_FREE_MIN;
}

/* Counters and setup push the end of the full trace out, until they have a quarter of the limit. */
static void check_past_limit(struct size_limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = size_against(limit, limit->review_at), growth;
	enum omitted_setup omitted = recording->omitted_setup;
	bool is_full;

	if (recording->omitted_setup < OMIT_ADDRESSES && !recording->is_past_limit)
		plan_check(limit, size, recording->max_size, now);
	if (size < limit->review_at)
		return;
	size_limit_make_room(limit, limit->snapshot_bytes);
	size = size_against(limit, 0);
	limit->review_at = size + recording->max_size / 32;
	growth = size - MIN(size, limit->non_traffic_at_limit +
					  stream_files_traffic_size(recording->trace_path));
	is_full = size >= recording->max_size || growth >= recording->max_size / 4;
	if (size >= hard_limit(limit))
		omitted = OMIT_ALL;
	else if (is_full && growth >= ADDRESSES_MIN)
		omitted = OMIT_ADDRESSES;
	if (omitted <= recording->omitted_setup && !(is_full && limit->sampler->is_periodic))
		return;
	limit->sampler->is_periodic = false;
	omit_setup(recording, MAX(omitted, recording->omitted_setup));
	emit_limit(limit);
}

void size_limit_check(struct size_limit *limit)
{
	uint64_t now = clock_now();

	if (!*limit->recording->trace_path)
		return;
	limit->next_check = now + CHECK_MAX_MS * MILLISECOND;
	if (!limit->reason)
		check_full_trace(limit, now);
	else if (limit->recording->omitted_setup < OMIT_ALL)
		check_past_limit(limit, now);
}
