/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Counters have each operation in a row by size and in a row by peer, but in no row by both. The
 * rows by size give the initiator's latencies. The rows by peer give the targets', and show how
 * much of the traffic never left the process or the node.
 */

#include "config.h"

#include "analysis/doctor/evidence/latency_counters.h"

#include <stdlib.h>

#include "analysis/doctor/evidence/pair_stats.h"
#include "analysis/doctor/evidence/thresholds.h"

/* The totals of one row. */
struct times_row {
	/* Only in a row by peer. */
	const struct endpoint *peer;
	/* The number of operations, and their bytes. */
	uint64_t count, bytes;
	/* How many of them have a completion time. */
	uint64_t timed_count;
	int64_t min_ns, total_ns;
	/* An enum op_kind. */
	uint8_t kind;
	bool is_by_size;
};

static struct times_row *find_row(const struct hash_table *rows, unsigned int kind, bool is_by_size,
				  uint64_t key)
{
	return hash_table_get(rows, 2 * kind + is_by_size, key);
}

void latency_counters_add(struct hash_table *rows, const struct traffic_delta *traffic,
			  bool is_by_size)
{
	const struct histogram *times = &traffic->times;
	uint64_t key = is_by_size ? latency_size_class(traffic->size) : (uintptr_t)traffic->peer;
	struct times_row *row = find_row(rows, traffic->kind, is_by_size, key);

	if (completion_measure(traffic->endpoint, traffic->kind, is_by_size ? traffic->size : 0) ==
	    LATENCY_MEASURES)
		return;
	if (!row) {
		row = memory_zalloc(1, sizeof(*row));
		*row = (struct times_row){ traffic->peer, .min_ns = TIME_MAX, .kind = traffic->kind,
					   .is_by_size = is_by_size };
		hash_table_put(rows, 2 * traffic->kind + is_by_size, key, row);
	}
	row->count += traffic->count;
	row->bytes += traffic->bytes;
	row->timed_count += times->count;
	row->total_ns = time_sum(row->total_ns, (int64_t)MIN(times->sum, TIME_MAX));
	if (times->count)
		row->min_ns = MIN(row->min_ns, times->min);
}

static struct latency_stats stats_of_row(const struct endpoint *endpoint,
					 const struct times_row *row, unsigned int size_class)
{
	enum latency_measure measure = completion_measure(endpoint, row->kind, 0);

	return (struct latency_stats){
		.key = { .measure = measure, .size_class = size_class },
		.count = row->timed_count,
		.upper_ns = row->min_ns,
		.total_ns = row->total_ns,
		.timed_count = row->timed_count,
		.lower_ns = row->min_ns,
		.apparent_ns = row->min_ns,
		.busy_ns = row->total_ns,
		.initiator_may_be_late = true,
		.target_may_be_late = measure == LATENCY_RMA && !endpoint->is_direct,
	};
}

static bool is_peer_row(const struct times_row *row, unsigned int kind)
{
	return !row->is_by_size && row->kind == kind && row->timed_count;
}

/* Adds the peers on other NICs whose fastest operation took `least_ns` or more. */
static void add_peers(struct latency_stats *stats, const struct hash_table *rows,
		      const struct endpoint *endpoint, unsigned int kind, int64_t least_ns)
{
	const struct times_row *row;

	for (size_t at = 0; (row = hash_table_next(rows, &at));)
		if (is_peer_row(row, kind) && row->min_ns >= least_ns &&
		    latency_is_of_nics(endpoint, row->peer))
			latency_stats_add_peer(
				stats, (struct latency_peer){ row->peer ? row->peer->gid : 0,
							      row->timed_count });
}

static void add_initiator(const struct hash_table *rows, const struct endpoint *endpoint,
			  struct times_row row, unsigned int size_class, struct hash_table *table)
{
	/* The operations that did not pass through two NICs, and the fastest of the others. */
	uint64_t local_count = 0;
	int64_t remote_min = TIME_MAX;
	const struct times_row *other;
	struct latency_stats stats;

	for (size_t at = 0; (other = hash_table_next(rows, &at));) {
		if (is_peer_row(other, row.kind) && latency_is_of_nics(endpoint, other->peer))
			remote_min = MIN(remote_min, other->min_ns);
		else if (is_peer_row(other, row.kind))
			local_count += other->timed_count;
	}
	if (remote_min == TIME_MAX || row.timed_count <= local_count)
		return;
	row.timed_count -= local_count;
	row.min_ns = MAX(row.min_ns, remote_min);
	stats = stats_of_row(endpoint, &row, size_class);
	stats.key.gid = endpoint->gid;
	stats.key.role = ROLE_INITIATOR;
	/* If some peers are as slow as this size is, the others did not get this size. */
	add_peers(&stats, rows, endpoint, row.kind, row.min_ns / FACTOR);
	if (!stats.peers[0].count)
		add_peers(&stats, rows, endpoint, row.kind, 0);
	if (local_count)
		stats.total_ns = 0;
	latency_stats_add(table, &stats);
}

/* The row counts in the class of its mean size, since some operation was no larger than that. */
static void add_target(const struct hash_table *rows, const struct endpoint *endpoint,
		       const struct times_row *row, struct hash_table *table)
{
	unsigned int size_class = latency_size_class(row->bytes / MAX(row->count, 1));
	struct latency_stats stats;

	while (size_class < LATENCY_SIZE_CLASSES && !find_row(rows, row->kind, true, size_class))
		size_class++;
	if (size_class == LATENCY_SIZE_CLASSES)
		return;
	stats = stats_of_row(endpoint, row, size_class);
	stats.key.gid = row->peer->gid;
	stats.key.role = ROLE_TARGET;
	stats.peers[0] = (struct latency_peer){ endpoint->gid, stats.count };
	latency_stats_add(table, &stats);
}

void latency_counters_finish(struct hash_table *rows, const struct endpoint *endpoint,
			     struct hash_table *table)
{
	const struct times_row *row;

	for (enum op_kind kind = 0; kind < OP_KINDS && rows->count; kind++)
		for (unsigned int size_class = 0; size_class < LATENCY_SIZE_CLASSES; size_class++)
			if ((row = find_row(rows, kind, true, size_class)))
				add_initiator(rows, endpoint, *row, size_class, table);
	for (size_t at = 0; (row = hash_table_next(rows, &at));)
		if (row->peer && row->timed_count && latency_is_of_nics(endpoint, row->peer))
			add_target(rows, endpoint, row, table);
	hash_table_free(rows, free);
}
