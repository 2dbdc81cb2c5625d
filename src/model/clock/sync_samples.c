/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lower convex hulls. That of two hulls is that of all their points, so they can be merged. */

#include "config.h"

#include "model/clock/sync_samples.h"

#include <math.h>
#include <stdlib.h>

#include "base/compare.h"

struct host_link *sync_samples_link(struct sync_samples *samples, uint32_t from, uint32_t to)
{
	struct host_link *link = hash_table_get(&samples->links, from, to);

	if (!link) {
		link = memory_zalloc(1, sizeof(*link));
		link->from = from;
		link->to = to;
		hash_table_put(&samples->links, from, to, link);
	}
	return link;
}

static int by_time(const void *left, const void *right)
{
	const struct point *a = left, *b = right;

	return COMPARE(a->left, b->left) ?: COMPARE(a->took, b->took);
}

static bool is_below(const struct point *a, const struct point *middle, const struct point *b)
{
	return ((__int128)middle->took - a->took) * (b->left - a->left) <
	       ((__int128)b->took - a->took) * (middle->left - a->left);
}

void link_reduce(struct host_link *link)
{
	struct point *points = link->points;
	size_t kept = 0;

	if (link->count)
		qsort(points, link->count, sizeof(*points), by_time);
	for (size_t i = 0; i < link->count; i++) {
		if (kept && points[kept - 1].left == points[i].left)
			continue;
		while (kept > 1 && !is_below(&points[kept - 2], &points[kept - 1], &points[i]))
			kept--;
		points[kept++] = points[i];
	}
	link->count = kept;
}

static void push(struct host_link *link, struct point point)
{
	if (link->count == link->room) {
		link_reduce(link);
		link->room = 2 * link->count + 8;
		link->points = memory_resize(link->points, link->room, sizeof(point));
	}
	link->points[link->count++] = point;
}

void link_add(struct host_link *link, int64_t left, int64_t reached)
{
	link->seen++;
	link->sum += left;
	push(link, (struct point){ left, reached - left });
}

double link_limit(const struct host_link *link, int64_t time)
{
	double limit = INFINITY;

	for_each(point, link->points, link->count) {
		double after = (double)time - (double)point->left;

		limit = fmin(limit, (double)point->took + DRIFT_MAX * fabs(after));
		if (point > link->points && point[-1].left <= time && time <= point->left)
			limit = fmin(limit, (double)point->took +
						    ((double)point->took - (double)point[-1].took) *
							    (double)(time - point->left) /
							    (double)(point->left - point[-1].left));
	}
	return limit;
}

static void free_link(void *link)
{
	free(((struct host_link *)link)->points);
	free(link);
}

static void add_link(struct sync_samples *samples, const struct host_link *theirs)
{
	struct host_link *link = sync_samples_link(samples, theirs->from, theirs->to);

	link->seen += theirs->seen;
	link->sum += theirs->sum;
	for (size_t i = 0; i < theirs->count; i++)
		push(link, theirs->points[i]);
}

void sync_samples_merge(struct sync_samples *samples, struct sync_samples *other)
{
	const struct host_link *theirs;

	for (size_t at = 0; (theirs = hash_table_next(&other->links, &at));)
		add_link(samples, theirs);
	sync_samples_free(other);
}

static void pack_link(struct packer *packer, void *item, void *samples)
{
	struct host_link *link = item;

	pack_array(packer, link->points, link->count);
	if (is_unpacking(packer))
		add_link(samples, link);
}

static void pack_links(struct packer *packer, void *samples)
{
	pack_hash_table(packer, &((struct sync_samples *)samples)->links, sizeof(struct host_link),
			pack_link, samples);
}

void sync_samples_allgather(struct sync_samples *samples, const struct comm *comm)
{
	struct arena points = { 0 };

	comm_allgather(comm, &points, pack_links, samples);
	arena_free(&points);
}

void sync_samples_free(struct sync_samples *samples)
{
	hash_table_free(&samples->links, free_link);
}
