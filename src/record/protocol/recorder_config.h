/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the first wrapper on a node hands to the recorder that it starts. No part is a pointer. */

#ifndef RECORD_PROTOCOL_RECORDER_CONFIG_H
#define RECORD_PROTOCOL_RECORDER_CONFIG_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

#define SETTING_SIZE 2048

/* The metadata and a packet for each CPU need room too. */
#define MAX_SIZE_MIN (256 << 10)
/* --max-size none */
#define MAX_SIZE_NONE UINT64_MAX

enum record_level {
	LEVEL_PACKETS,
	LEVEL_OPS,
	LEVEL_COUNTERS,
	LEVEL_COUNT
};

static const char *const level_names[LEVEL_COUNT] = { "packets", "ops", "counters" };

/* The user's choices. Times are in ns and sizes in bytes; 0 and "" are the defaults. */
struct record_settings {
	uint64_t delay, duration, stall_timeout, max_size, buffer_size;
	/* Above 0 for counters. */
	uint64_t interval;
	/* An enum record_level. */
	unsigned int level;
	bool flight, soft, force_verbs;
	/* Lists have commas. */
	char events[SETTING_SIZE], filter[SETTING_SIZE], ranks[SETTING_SIZE];
};

/* Beside counters, a flight recorder keeps every detail. */
static inline bool settings_have_ops(const struct record_settings *settings)
{
	return settings->level != LEVEL_COUNTERS || settings->flight;
}

static inline bool settings_have_packets(const struct record_settings *settings)
{
	return settings->level != LEVEL_OPS && settings_have_ops(settings);
}

/* Whether any event is recorded but setup, notes and counters. */
static inline bool settings_have_traffic(const struct record_settings *settings)
{
	return settings_have_ops(settings) || *settings->events;
}

/* A full trace keeps counters too, since they go on when it has reached its size limit. */
static inline bool settings_have_counters(const struct record_settings *settings)
{
	return settings->level == LEVEL_COUNTERS ||
	       (!settings->flight && settings->max_size != MAX_SIZE_NONE);
}

/* A trace's directory, as one job sees it. */
struct trace_dir {
	/* Its real name, and the name to show the user. */
	char path[PATH_MAX], display_path[PATH_MAX];
	/* Where the job's processes leave word for each other. */
	char state_path[PATH_MAX];
	/* The directory that was asked for is an earlier run's. */
	bool has_run_suffix;
};

/* With LTTng's own 3 s, a process on a crowded node could start before it is traced. */
#define REGISTER_TIMEOUT_MS "30000"

#define INTERVAL_DEFAULT (30 * SECOND)

#define JOB_ID_SIZE 17
#define SOCKET_NAME_SIZE 32

struct recorder_config {
	struct record_settings settings;
	struct trace_dir directory;
	char job_id[JOB_ID_SIZE], socket_name[SOCKET_NAME_SIZE];
	/* Without its arguments, which may hold secrets. */
	char command[NAME_MAX + 1];
	/* The file of libefa_notes.so. */
	char emitter_path[PATH_MAX];
};

/* The recorder finds the order on its standard input, and its listening socket here. */
#define RECORDER_LISTENER_FD 3

#endif /* RECORD_PROTOCOL_RECORDER_CONFIG_H */
