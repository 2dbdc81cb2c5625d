/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Checks the disk, and starts and stops the daemon, the sessions and the notes in order. */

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
#include "record/daemon/recording/size_budget.h"
#include "record/protocol/disk.h"
#include "record/protocol/node_stats.h"
#include "record/protocol/snapshot_request.h"
#include "record/shm/orphaned_buffers.h"

/* Of these readings, the one that was least interrupted counts. */
#define CLOCK_READINGS 8

static bool has_disk(struct recording *recording, struct errmsg *errmsg)
{
	const struct directory *directory = &recording->order.directory;

	recording->room = disk_room(directory->path);
	return recording->room >= DISK_MIN ||
	       errmsg_set(errmsg, "the disk of %.900s has only %s free: give -o another directory",
			  directory->shown, text_size(recording->room).text);
}

/* The home stays while another's daemon may still have files in it. */
static void stop_daemon(struct recording *recording)
{
	daemon_stop(&recording->daemon);
	if (*recording->home.path)
		remains_withdraw(&recording->home);
	if (*recording->daemon.home)
		home_remove(&recording->home);
}

void recording_see_off(struct recording *recording)
{
	sessions_await_removal(recording);
	sessions_see_off();
	home_remove(&recording->home);
}

void recording_abandon(struct recording *recording)
{
	sessions_end_all(recording);
	stop_daemon(recording);
	if (*recording->path)
		disk_remove(recording->path);
	node_withdraw(&recording->node, &recording->order.directory);
}

/* By default, a flight recorder's limit holds for all its snapshots, and two of them must fit. */
static bool choose_buffers(struct recording *recording, struct errmsg *errmsg)
{
	struct settings settings = recording->order.settings;
	struct outcome *outcome = &recording->node.outcome;

	recording->max_size = size_limit(&recording->order, recording->room);
	recording->max_snapshot = recording->max_size / (settings.max_size ? 1 : FLIGHT_SNAPSHOTS);
	settings.max_size = settings.flight ? recording->max_snapshot : recording->max_size;
	if (!buffers_choose(&recording->buffers, &settings, errmsg))
		return false;
	outcome->buffer =
		ring_size(recording->buffers.events) ?: ring_size(recording->buffers.quiet);
	outcome->saw = recording->buffers.cramped ? SAW_SMALL_SHM : 0;
	return true;
}

bool recording_open(struct recording *recording, struct errmsg *errmsg)
{
	const struct settings *settings = &recording->order.settings;
	const struct directory *directory = &recording->order.directory;

	remains_sweep();
	recording->requests = requests_count(directory);
	recording->is_paused = settings->delay;
	recording->daemon = (struct daemon){ .process = -1, .lock = -1 };
	snprintf(recording->name, sizeof(recording->name), "efa-trace-%d-%" PRIx64, getpid(),
		 clock_read(CLOCK_REALTIME));
	if (!has_disk(recording, errmsg) ||
	    !node_enter(&recording->node, &recording->order, errmsg))
		return false;
	if (!settings->flight || settings->level == LEVEL_COUNTERS)
		snprintf(recording->path, sizeof(recording->path), "%.3800s/%s", directory->path,
			 recording->node.name);
	if (choose_buffers(recording, errmsg) && home_make(&recording->home, errmsg) &&
	    daemon_start(&recording->daemon, &recording->home, errmsg))
		return true;
	recording_abandon(recording);
	home_remove(&recording->home);
	return false;
}

static bool start_session(struct recording *recording, struct session *session,
			  struct errmsg *errmsg)
{
	return sessions_create(recording, session, recording->is_paused, errmsg) &&
	       session_start(session, errmsg);
}

static bool start_sessions(struct recording *recording, struct errmsg *errmsg)
{
	return (!recording->node.flight || start_session(recording, &recording->flight, errmsg)) &&
	       (!*recording->path || start_session(recording, &recording->disk, errmsg));
}

static struct clock_sample sample_clocks(const struct notes *notes)
{
	struct clock_sample best = { .error = UINT64_MAX };
	struct timex sync = { 0 };
	int state = adjtimex(&sync);

	for (int i = 0; i < CLOCK_READINGS; i++) {
		uint64_t before = notes->now(), realtime = clock_read(CLOCK_REALTIME);
		uint64_t error = (notes->now() - before + 1) / 2;

		if (error < best.error)
			best = (struct clock_sample){ .time = before + error,
						      .realtime = realtime,
						      .error = error };
	}
	best.sync_error = state < 0 || state == TIME_ERROR ? -1 : (int64_t)sync.maxerror * 1000;
	return best;
}

static const struct notes *load_notes(const char *path, struct errmsg *errmsg)
{
	const struct notes *notes = NULL;
	void *module;

	setenv("LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS, 1);
	setenv("LTTNG_UST_ALLOW_BLOCKING", "1", 1);
	setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", 1);
	module = dlopen(path, RTLD_NOW);
	if (module)
		notes = dlsym(module, NOTES_SYMBOL);
	if (!notes)
		errmsg_set(errmsg, "%s", dlerror());
	return notes;
}

/* LTTng makes its buffers for the first process, so this also shows that the job can be heard. */
static bool open_notes(struct recording *recording, struct errmsg *errmsg)
{
	recording->notes = load_notes(recording->order.notes, errmsg);
	if (!recording->notes)
		return false;
	if (recording->notes->heard())
		return true;
	return errmsg_set(
		errmsg,
		"LTTng's session gets no events: lttng-tools and LTTng-UST must have the same minor "
		"version, `ulimit -n` must allow 1024 files, and " SHM_DIRECTORY
		" must have room for %s",
		text_size(recording->buffers.bytes).text);
}

bool recording_start(struct recording *recording, struct errmsg *errmsg)
{
	bool works;

	daemon_begin_trial(&recording->daemon);
	works = start_sessions(recording, errmsg);
	if (!daemon_end_trial(&recording->daemon, errmsg))
		return false;
	if (!works || !open_notes(recording, errmsg)) {
		daemon_take_blame(&recording->daemon, errmsg);
		return false;
	}
	sessions_attach(recording, &recording->flight);
	sessions_attach(recording, &recording->disk);
	recording->start = sample_clocks(recording->notes);
	recording_note_start(recording);
	return true;
}

void recording_note_start(const struct recording *recording)
{
	recording->notes->options(&recording->order, &recording->node, &recording->buffers);
	recording->notes->clock("start", &recording->start);
}

void recording_note_clocks(const struct recording *recording, const char *moment)
{
	struct clock_sample sample = sample_clocks(recording->notes);

	recording->notes->clock(moment, &sample);
}

void recording_take_over(struct recording *recording)
{
	recording->notes = NULL;
	recording->node.outcome.finished = 0;
	session_take_over(&recording->disk);
	session_take_over(&recording->flight);
	session_take_over(&recording->previous);
}

void recording_close(struct recording *recording)
{
	struct outcome *outcome = &recording->node.outcome;
	uint64_t stopped = recording->notes ? recording->notes->now() : 0;

	if (!sessions_end_all(recording))
		outcome->saw |= SAW_LTTNG_END;
	stop_daemon(recording);
	sessions_finish(recording, &recording->previous, stopped);
	sessions_finish(recording, &recording->disk, stopped);
	sessions_finish(recording, &recording->flight, stopped);
	if (*recording->path) {
		uint64_t bytes = streams_size(recording->path);

		if (!bytes)
			disk_remove(recording->path);
		outcome->bytes += bytes;
		if (outcome->cut &&
		    disk_room(recording->order.directory.path) < recording->buffers.bytes)
			outcome->saw |= SAW_FULL_DISK;
	}
	if (recording->node.counters)
		bulletin_withdraw(&recording->order.directory, recording->node.name);
	node_leave(&recording->node, &recording->order.directory);
	recording->is_closed = true;
}
