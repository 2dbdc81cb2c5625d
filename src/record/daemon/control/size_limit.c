/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The thresholds, and the schedule of the checks. */

#include "config.h"

#include "record/daemon/control/size_limit.h"

#include <sys/param.h>

#include "record/daemon/lttng/stream_files.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/disk.h"

/* The job keeps a quarter of the disk's initial free space, but no more than this. */
#define RESERVE_MAX (UINT64_C(1) << 30)

/*
 * Metadata alone can fill a small limit. Address events, which identify the peers, are kept until
 * the trace has grown by this much past the limit.
 */
#define ADDRESSES_MIN (512 << 10)

/* The shortest and the longest time between two checks. */
#define CHECK_MIN_MS 10
#define CHECK_MAX_MS 100
/* About the highest rate at which one CPU writes events. */
#define BYTES_PER_CPU_MS 200000
/* LTTng's single consumer thread keeps up with at most this many CPUs at that rate. */
#define BUSY_CPUS_MAX 8

/*
 * Returns the size at which traffic stops. The last eighth of the limit is for what is written
 * while the sessions change, and for the counters.
 */
static uint64_t traffic_threshold(const struct recording *recording)
{
	return recording->budget.max_size - recording->budget.max_size / 8;
}

void size_limit_start(struct size_limit *limit, struct recording *recording,
		      struct limit_actions *actions)
{
	*limit = (struct size_limit){
		.recording = recording,
		.actions = actions,
		.disk_reserve = MIN(recording->budget.initial_free_bytes / 4, RESERVE_MAX),
		.next_check = *recording->trace_path ? 0 : UINT64_MAX,
	};
}

void size_limit_make_room(struct size_limit *limit, uint64_t snapshot_bytes)
{
	limit->snapshot_bytes = snapshot_bytes;
	limit->review_at = 0;
	limit_actions_trim(limit->actions, snapshot_bytes);
}

static void on_limit_reached(struct size_limit *limit, const char *reason, uint32_t result_flag)
{
	limit_actions_stop_traffic(limit->actions, reason, result_flag);
	limit->non_traffic_at_limit = trace_size_without_traffic(limit->recording);
	limit->review_at = 0;
}

/* Schedules the next check for before a job at full rate could reach `target_size`. */
static void schedule_check(struct size_limit *limit, uint64_t size, uint64_t target_size,
			   uint64_t now)
{
	uint64_t left = target_size - MIN(size, target_size);
	uint64_t wait =
		left / MIN(limit->recording->buffers.cpus, BUSY_CPUS_MAX) / BYTES_PER_CPU_MS;

	limit->next_check = now + MAX(MIN(wait, CHECK_MAX_MS), CHECK_MIN_MS) * MILLISECOND;
}

/* Whether setup leaves no room for a snapshot. Only traffic can be cut to make that room. */
static bool is_setup_too_large(const struct size_limit *limit)
{
	struct recording *recording = limit->recording;
	uint64_t setup_max =
		traffic_threshold(recording) - recording->budget.max_size / SNAPSHOTS_PAST_LIMIT;

	return recording_traffic_session(recording) == &recording->sessions.disk &&
	       limit->size.bytes >= setup_max && trace_size_without_traffic(recording) >= setup_max;
}

static void check_full_trace(struct size_limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = trace_size_estimate(&limit->size, recording,
					    MIN(limit->review_at, traffic_threshold(recording)));
	bool is_due = size >= limit->review_at;

	if (is_due) {
		size_budget_update(&recording->budget, &recording->config);
		limit->review_at = size + size / 8 + MAX_SIZE_MIN / 4;
	}
	schedule_check(limit, size, traffic_threshold(recording), now);
	if (size >= traffic_threshold(recording) || (is_due && is_setup_too_large(limit))) {
		/* A stopped process delays a change of session, so wait for as long as possible. */
		if (size >= recording->budget.max_size ||
		    !processes_any_stopped(limit->actions->sampler->processes))
			on_limit_reached(limit, "max_size", RESULT_REACHED_MAX_SIZE);
	} else if (disk_free_bytes(recording->trace_path) < limit->disk_reserve) {
		size = trace_size_measure(&limit->size, recording);
		recording->budget.max_size =
			MIN(recording->budget.max_size, MAX(size, MAX_SIZE_MIN));
		on_limit_reached(limit, "disk", RESULT_DISK_FULL);
	}
}

/*
 * Returns the size at which even setup events stop. Nothing else can be read without them, so they
 * may exceed a small limit by its size again.
 */
static uint64_t hard_limit(const struct size_limit *limit)
{
	uint64_t max_size = limit->recording->budget.max_size;

	return max_size + MIN(max_size, limit->disk_reserve / 4) + DISK_FREE_MIN;
}

/*
 * Growing counters and setup displace the end of the full trace. Once they have added a quarter of
 * the limit, or the trace is at the limit, they are reduced too.
 */
static void check_past_limit(struct size_limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = trace_size_estimate(&limit->size, recording, limit->review_at), growth;
	enum omitted_setup omitted = recording->past_limit.omitted_setup;
	bool is_full;

	if (recording->past_limit.omitted_setup < OMIT_ADDRESSES &&
	    !recording->past_limit.has_switched)
		schedule_check(limit, size, recording->budget.max_size, now);
	if (size < limit->review_at)
		return;
	size_limit_make_room(limit, limit->snapshot_bytes);
	size = trace_size_measure(&limit->size, recording);
	limit->review_at = size + recording->budget.max_size / 32;
	growth = size - MIN(size, limit->non_traffic_at_limit +
					  stream_files_traffic_size(recording->trace_path));
	is_full = size >= recording->budget.max_size || growth >= recording->budget.max_size / 4;
	if (size >= hard_limit(limit))
		omitted = OMIT_ALL;
	else if (is_full && growth >= ADDRESSES_MIN)
		omitted = OMIT_ADDRESSES;
	if (omitted <= recording->past_limit.omitted_setup &&
	    !(is_full && limit->actions->sampler->is_periodic))
		return;
	limit_actions_reduce(limit->actions, MAX(omitted, recording->past_limit.omitted_setup));
}

void size_limit_check(struct size_limit *limit)
{
	uint64_t now = clock_now();

	if (!*limit->recording->trace_path)
		return;
	limit->next_check = now + CHECK_MAX_MS * MILLISECOND;
	if (!limit->actions->reason)
		check_full_trace(limit, now);
	else if (limit->recording->past_limit.omitted_setup < OMIT_ALL)
		check_past_limit(limit, now);
}
