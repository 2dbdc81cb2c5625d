/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The key of a struct pair_stats is its two processes, its kind and its code. */

#include "config.h"

#include "analysis/doctor/evidence/pair_stats.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence/thresholds.h"
#include "base/compare.h"
#include "model/topology/pack.h"

static uint64_t number_of(const struct process *process)
{
	return process ? process->number : 0;
}

static bool is_worse(const struct pair_event *a, const struct pair_event *b)
{
	if (a->is_unresolved != b->is_unresolved)
		return a->is_unresolved;
	if (a->duration != b->duration)
		return a->duration > b->duration;
	return a->time != b->time ? a->time < b->time : a->detail < b->detail;
}

void pair_stats_add(struct hash_table *table, const struct pair_stats *part)
{
	uint64_t who = number_of(part->process) << 32 | number_of(part->peer);
	uint64_t what = (uint64_t)part->kind << 32 | (uint32_t)part->code;
	struct pair_stats *stats = hash_table_get(table, who, what);

	if (!stats) {
		hash_table_put(table, who, what, memory_copy(part, sizeof(*part)));
		return;
	}
	stats->events += part->events;
	stats->count += part->count;
	stats->max_detail = MAX(stats->max_detail, part->max_detail);
	stats->total_ns = time_sum(stats->total_ns, part->total_ns);
	stats->long_ns = time_sum(stats->long_ns, part->long_ns);
	stats->uncertain_ns = time_sum(stats->uncertain_ns, part->uncertain_ns);
	stats->latest_time = MAX(stats->latest_time, part->latest_time);
	stats->has_app_traffic |= part->has_app_traffic;
	if (is_worse(&part->worst, &stats->worst))
		stats->worst = part->worst;
}

void pair_stats_record(struct hash_table *table, enum pair_kind kind, int32_t code,
		       const struct process *process, const struct process *peer,
		       const struct pair_event *event)
{
	int64_t duration = time_clamp(event->duration);
	struct pair_stats part = {
		.kind = kind,
		.code = code,
		.process = process,
		.peer = number_of(peer) ? peer : NULL,
		.events = 1,
		.count = event->count ?: 1,
		.max_detail = event->detail,
		.total_ns = duration,
		.long_ns = duration >= LONG_PAUSE_NS ? duration : 0,
		.uncertain_ns = MIN(event->uncertain_ns, duration),
		.latest_time = event->time,
		.has_app_traffic = event->is_app_traffic,
		.worst = *event,
	};

	if (process->number)
		pair_stats_add(table, &part);
}

void pair_stats_merge(struct hash_table *table, struct hash_table *part)
{
	const struct pair_stats *stats;

	for (size_t at = 0; (stats = hash_table_next(part, &at));)
		pair_stats_add(table, stats);
	hash_table_free(part, free);
}

struct pair_pack_args {
	const struct job *job;
	struct hash_table *table;
};

static void pack_pointers(struct packer *packer, void *item, void *arg)
{
	const struct pair_pack_args *args = arg;
	struct pair_stats *stats = item;

	pack_process(packer, args->job, &stats->process);
	pack_process(packer, args->job, &stats->peer);
	pack_string(packer, &stats->worst.nic);
	pack_string(packer, &stats->worst.peer_nic);
	if (is_unpacking(packer))
		pair_stats_add(args->table, stats);
}

void pair_stats_pack(struct packer *packer, const struct job *job, struct hash_table *table)
{
	pack_hash_table(packer, table, sizeof(struct pair_stats), pack_pointers,
			&(struct pair_pack_args){ job, table });
}

static int by_key(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct pair_stats *a = *(const struct pair_stats *const *)left;
	const struct pair_stats *b = *(const struct pair_stats *const *)right;

	if (a->process->number != b->process->number)
		return COMPARE(a->process->number, b->process->number);
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	return COMPARE(number_of(a->peer), number_of(b->peer)) ?: COMPARE(a->code, b->code);
}

const struct pair_stats **pair_stats_sorted(const struct hash_table *table)
{
	return hash_table_sorted(table, by_key, NULL);
}
