/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The options of `efa-trace record`, and what they imply about the events that are recorded. */

#ifndef RECORD_PROTOCOL_SETTINGS_H
#define RECORD_PROTOCOL_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"

#define INTERVAL_DEFAULT (30 * SECOND)

/* The size of each option that is text. */
#define SETTING_SIZE 2048

/* The smallest --max-size. The metadata and a packet for each CPU have to fit. */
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

/* Times are in ns and sizes in bytes. 0 and "" stand for the defaults. */
struct record_settings {
	uint64_t delay, duration, stall_timeout, max_size, buffer_size;
	/* Above 0 exactly with --level counters. */
	uint64_t interval;
	/* An enum record_level. */
	unsigned int level;
	bool flight, soft, force_verbs, no_stacks, no_mpi_calls;
	/* The patterns of --event, separated by commas. */
	char events[SETTING_SIZE];
	char filter[SETTING_SIZE];
	/* See rank_list.h. */
	char ranks[SETTING_SIZE];
};

/* With --level counters, a flight recorder still keeps operations and packets. */
static inline bool settings_have_ops(const struct record_settings *settings)
{
	return settings->level != LEVEL_COUNTERS || settings->flight;
}

static inline bool settings_have_packets(const struct record_settings *settings)
{
	return settings->level != LEVEL_OPS && settings_have_ops(settings);
}

/* Whether anything is recorded besides setup, efa:record_* and counters. */
static inline bool settings_have_traffic(const struct record_settings *settings)
{
	return settings_have_ops(settings) || *settings->events;
}

/* A full trace keeps counters too, since they replace the events at its size limit. */
static inline bool settings_have_counters(const struct record_settings *settings)
{
	return settings->level == LEVEL_COUNTERS ||
	       (!settings->flight && settings->max_size != MAX_SIZE_NONE);
}

#endif /* RECORD_PROTOCOL_SETTINGS_H */
