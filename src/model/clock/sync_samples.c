/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The hull of two hulls is the hull of all their points, so threads and ranks can merge theirs. */

#include "config.h"

#include "model/clock/sync_samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/compare.h"

struct host_pair *sync_samples_get_pair(struct sync_samples *samples, uint32_t from, uint32_t to)
{
	struct host_pair *pair = hash_table_get(&samples->pairs, from, to);

	if (!pair) {
		pair = memory_zalloc(1, sizeof(*pair));
		pair->from = from;
		pair->to = to;
		hash_table_put(&samples->pairs, from, to, pair);
	}
	return pair;
}

static int by_time(const void *left, const void *right)
{
	const struct sync_point *a = left, *b = right;

	return COMPARE(a->send_time, b->send_time) ?: COMPARE(a->delay, b->delay);
}

/* Whether `middle` is strictly below the line from `a` to `b`. */
static bool is_below(const struct sync_point *a, const struct sync_point *middle,
		     const struct sync_point *b)
{
	return ((__int128)middle->delay - a->delay) * (b->send_time - a->send_time) <
	       ((__int128)b->delay - a->delay) * (middle->send_time - a->send_time);
}

/* This is the lower half of Andrew's monotone chain algorithm. */
void host_pair_reduce(struct host_pair *pair)
{
	struct sync_point *points = pair->points;
	size_t kept = 0;

	if (pair->count)
		qsort(points, pair->count, sizeof(*points), by_time);
	for (size_t i = 0; i < pair->count; i++) {
		if (kept && points[kept - 1].send_time == points[i].send_time)
			continue;
		while (kept > 1 && !is_below(&points[kept - 2], &points[kept - 1], &points[i]))
			kept--;
		points[kept++] = points[i];
	}
	pair->count = kept;
}

static void push_point(struct host_pair *pair, struct sync_point point)
{
	if (pair->count == pair->capacity) {
		host_pair_reduce(pair);
		pair->capacity = 2 * pair->count + 8;
		pair->points = memory_resize(pair->points, pair->capacity, sizeof(point));
	}
	pair->points[pair->count++] = point;
}

void host_pair_add(struct host_pair *pair, int64_t send_time, int64_t arrival_time)
{
	pair->sample_count++;
	pair->send_time_sum += send_time;
	push_point(pair, (struct sync_point){ send_time, arrival_time - send_time });
}

/*
 * The hull bounds the offset within its span of time. Each point and DRIFT_MAX bound it anywhere.
 */
double host_pair_max_offset(const struct host_pair *pair, int64_t time)
{
	double limit = INFINITY;

	for_each(point, pair->points, pair->count) {
		double after = (double)time - (double)point->send_time;

		limit = fmin(limit, (double)point->delay + DRIFT_MAX * fabs(after));
		if (point > pair->points && point[-1].send_time <= time && time <= point->send_time)
			limit = fmin(
				limit,
				(double)point->delay +
					((double)point->delay - (double)point[-1].delay) *
						(double)(time - point->send_time) /
						(double)(point->send_time - point[-1].send_time));
	}
	return limit;
}

static void free_pair(void *pair)
{
	free(((struct host_pair *)pair)->points);
	free(pair);
}

static void merge_pair(struct sync_samples *samples, const struct host_pair *theirs)
{
	struct host_pair *pair = sync_samples_get_pair(samples, theirs->from, theirs->to);

	pair->sample_count += theirs->sample_count;
	pair->send_time_sum += theirs->send_time_sum;
	for (size_t i = 0; i < theirs->count; i++)
		push_point(pair, theirs->points[i]);
}

void sync_samples_merge(struct sync_samples *samples, struct sync_samples *other)
{
	const struct host_pair *theirs;

	for (size_t at = 0; (theirs = hash_table_next(&other->pairs, &at));)
		merge_pair(samples, theirs);
	sync_samples_free(other);
}

static void pack_pair(struct packer *packer, void *item, void *samples)
{
	struct host_pair *pair = item;

	pack_array(packer, pair->points, pair->count);
	if (is_unpacking(packer))
		merge_pair(samples, pair);
}

static void pack_pairs(struct packer *packer, void *samples)
{
	pack_hash_table(packer, &((struct sync_samples *)samples)->pairs, sizeof(struct host_pair),
			pack_pair, samples);
}

void sync_samples_allgather(struct sync_samples *samples, const struct comm *comm)
{
	struct arena points = { 0 };

	comm_allgather(comm, &points, pack_pairs, samples);
	arena_free(&points);
}

void sync_samples_free(struct sync_samples *samples)
{
	hash_table_free(&samples->pairs, free_pair);
}
