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
#define BYTES_A_MILLISECOND 200000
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

void limit_start(struct limit *limit)
{
	limit->reserve = MIN(limit->recording->room / 4, RESERVE_MAX);
	limit->next_check = *limit->recording->path ? 0 : UINT64_MAX;
}

static void note(const struct limit *limit)
{
	static const char *const without[] = { [CUTBACK_REGISTRATIONS] = "registrations",
					       [CUTBACK_ADDRESSES] = "addresses",
					       [CUTBACK_ALL] = "all" };
	const struct recording *recording = limit->recording;

	recording->notes->limit(limit->whole_until, limit->reason, recording->max_size,
				limit->counting->is_periodic ? counting_interval(limit->counting) :
							       0,
				recording->node.flight, without[recording->cutback]);
}

static void cut_back(struct recording *recording, enum cutback cutback)
{
	recording->cutback = cutback;
	if (session_exists(&recording->disk))
		channels_cut_back(&recording->disk, cutback);
}

/* Returns whether that has cost any events. */
static bool trim(struct limit *limit, uint64_t size)
{
	const char *path = limit->recording->path;
	uint64_t present = streams_size_so_far(path);
	uint64_t whole_until = present > size ? streams_trim(path, present - size) : UINT64_MAX;

	if (whole_until >= limit->whole_until)
		return false;
	limit->whole_until = whole_until;
	return true;
}

void limit_make_room(struct limit *limit, uint64_t bytes)
{
	const struct recording *recording = limit->recording;
	uint64_t size = recording->max_size - recording->max_size / 16;

	limit->snapshots = bytes;
	limit->review_at = 0;
	if (recording->is_past_limit && !limit->cannot_trim &&
	    trim(limit, size > bytes ? size - bytes : 0))
		note(limit);
}

static bool plan_flight(const struct limit *limit, struct buffers *buffers)
{
	const struct recording *recording = limit->recording;
	struct settings settings = recording->order.settings;
	uint64_t room = disk_room(SHM_DIRECTORY);
	struct errmsg errmsg;

	settings.flight = true;
	settings.max_size = recording->max_snapshot;
	/* The full trace's buffers are about to be freed. */
	return limit->window->state != WINDOW_CLOSED &&
	       settings.max_size >= SNAPSHOT_MIN + (uint64_t)SNAPSHOT_MIN_PER_CPU * buffers->cpus &&
	       buffers_plan(buffers, &settings, buffers->cpus, MAX(room, room + buffers->bytes),
			    &errmsg);
}

static void keep_pending_on_disk(struct recording *recording)
{
	struct errmsg errmsg;

	recording->has_pending_on_disk = true;
	if (session_exists(&recording->disk))
		channels_add_pending(&recording->disk, &errmsg);
}

/* Readers take the first note of the limit for the border between the full trace and this. */
static void start_flight(struct limit *limit)
{
	struct recording *recording = limit->recording;

	recording->max_snapshot = recording->max_size / LIMIT_SNAPSHOTS;
	recording->node.flight = plan_flight(limit, &recording->buffers);
	note(limit);
	if (recording->node.flight &&
	    !replacement_start(limit->counting->processes, limit->counters, &recording->flight)) {
		recording->node.flight = false;
		note(limit);
	}
	if (!recording->node.flight) {
		keep_pending_on_disk(recording);
		return;
	}
	recording->requests = requests_count(&recording->order.directory);
	recording->node.outcome.saw |= SAW_FLIGHT_GOES_ON;
	node_publish(&recording->node, &recording->order.directory);
}

static void change_to_totals(struct limit *limit)
{
	struct recording *recording = limit->recording;

	if (!recording->is_paused) {
		recording->notes->window(false, limit->reason);
		session_switch_channel(&recording->disk, CHANNEL_EVENTS, false);
	}
	cut_back(recording, CUTBACK_REGISTRATIONS);
	recording->is_past_limit = true;
	if (disk_room(recording->path) < DISK_MIN ||
	    !replacement_start(limit->counting->processes, limit->counters, &recording->disk)) {
		/* The old session goes on without its traffic, and its files must not be cut. */
		limit->cannot_trim = true;
		if (!session_exists(&recording->disk))
			recording->node.outcome.saw |= SAW_LTTNG_END;
		keep_pending_on_disk(recording);
		note(limit);
		return;
	}
	start_flight(limit);
	replacement_finish(recording);
	counting_read_all(limit->counting);
	limit_make_room(limit, 0);
}

static void reach(struct limit *limit, const char *reason, uint32_t saw)
{
	struct recording *recording = limit->recording;
	const struct settings *settings = &recording->order.settings;
	struct outcome *outcome = &recording->node.outcome;

	limit->reason = reason;
	limit->whole_until = recording->notes->now();
	outcome->saw |= saw;
	outcome->max_size = recording->max_size;
	if (settings_have_counters(settings) &&
	    sessions_of_traffic(recording) == &recording->disk) {
		outcome->saw |= SAW_TOTALS_GO_ON;
		limit->counting->is_periodic = true;
		change_to_totals(limit);
	} else {
		if (limit->window->state != WINDOW_CLOSED && !recording->node.flight)
			window_close(limit->window, reason);
		limit->counting->is_periodic = false;
		cut_back(recording, CUTBACK_REGISTRATIONS);
		note(limit);
	}
	limit->start_without_traffic =
		streams_size_so_far(recording->path) - streams_traffic_size(recording->path);
	limit->review_at = 0;
}

/* Returns an upper bound of the trace's size, which is exact if it is `mark` or more. */
static uint64_t size_against(struct limit *limit, uint64_t mark)
{
	const struct recording *recording = limit->recording;
	const struct shm_trace *shm = &recording->disk.shm;
	uint64_t produced = shm_trace_produced(shm);
	uint64_t bound = limit->size + produced - limit->produced;

	if (shm->count && limit->session == recording->sessions_on_disk && bound < mark)
		return bound;
	limit->session = recording->sessions_on_disk;
	limit->produced = produced;
	limit->size = streams_size_so_far(recording->path) + shm_trace_unconsumed(shm);
	return limit->size;
}

/* Before a job that starts to send at full rate could have come to `mark`. */
static void plan_check(struct limit *limit, uint64_t size, uint64_t mark, uint64_t now)
{
	uint64_t left = mark - MIN(size, mark);
	uint64_t wait =
		left / MIN(limit->recording->buffers.cpus, BUSY_CPUS_MAX) / BYTES_A_MILLISECOND;

	limit->next_check = now + MAX(MIN(wait, CHECK_MAX_MS), CHECK_MIN_MS) * MILLISECOND;
}

/* Only traffic can be cut to make room for a snapshot, so setup must leave that room by itself. */
static bool is_setup_too_large(const struct limit *limit)
{
	struct recording *recording = limit->recording;
	uint64_t most = threshold(recording) - recording->max_size / LIMIT_SNAPSHOTS;

	return sessions_of_traffic(recording) == &recording->disk && limit->size >= most &&
	       streams_size_so_far(recording->path) - streams_traffic_size(recording->path) >= most;
}

static void check_full_trace(struct limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = size_against(limit, MIN(limit->review_at, threshold(recording)));
	bool is_due = size >= limit->review_at;

	if (is_due) {
		recording->max_size = size_limit(&recording->order, recording->room);
		limit->review_at = size + size / 8 + MAX_SIZE_MIN / 4;
	}
	plan_check(limit, size, threshold(recording), now);
	if (size >= threshold(recording) || (is_due && is_setup_too_large(limit))) {
		if (size >= recording->max_size ||
		    !processes_any_stopped(limit->counting->processes))
			reach(limit, "max_size", SAW_MAX_SIZE);
	} else if (disk_room(recording->path) < limit->reserve) {
		size = size_against(limit, 0);
		recording->max_size = MIN(recording->max_size, MAX(size, MAX_SIZE_MIN));
		reach(limit, "disk", SAW_FULL_DISK);
	}
}

/* Without the setup, nothing else can be read. So a job's start may take a small limit's size
 * again. */
static uint64_t hard_limit(const struct limit *limit)
{
	uint64_t max_size = limit->recording->max_size;

	return max_size + MIN(max_size, limit->reserve / 4) + DISK_MIN;
}

/* Counters and setup push the end of the full trace out, until they have a quarter of the limit. */
static void check_past_limit(struct limit *limit, uint64_t now)
{
	struct recording *recording = limit->recording;
	uint64_t size = size_against(limit, limit->review_at), growth;
	enum cutback cutback = recording->cutback;
	bool is_full;

	if (recording->cutback < CUTBACK_ADDRESSES && !recording->is_past_limit)
		plan_check(limit, size, recording->max_size, now);
	if (size < limit->review_at)
		return;
	limit_make_room(limit, limit->snapshots);
	size = size_against(limit, 0);
	limit->review_at = size + recording->max_size / 32;
	growth = size -
		 MIN(size, limit->start_without_traffic + streams_traffic_size(recording->path));
	is_full = size >= recording->max_size || growth >= recording->max_size / 4;
	if (size >= hard_limit(limit))
		cutback = CUTBACK_ALL;
	else if (is_full && growth >= ADDRESSES_MIN)
		cutback = CUTBACK_ADDRESSES;
	if (cutback <= recording->cutback && !(is_full && limit->counting->is_periodic))
		return;
	limit->counting->is_periodic = false;
	cut_back(recording, MAX(cutback, recording->cutback));
	note(limit);
}

void limit_check(struct limit *limit)
{
	uint64_t now = clock_now();

	if (!*limit->recording->path)
		return;
	limit->next_check = now + CHECK_MAX_MS * MILLISECOND;
	if (!limit->reason)
		check_full_trace(limit, now);
	else if (limit->recording->cutback < CUTBACK_ALL)
		check_past_limit(limit, now);
}
