/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The times that things took from one host to another, as far as they limit the two clocks. */

#ifndef CLOCK_SYNC_SAMPLES_H
#define CLOCK_SYNC_SAMPLES_H

#include "base/comm.h"
#include "base/memory.h"

/* Linux steers a clock by up to 500 ppm, and two may be steered apart. */
#define DRIFT_MAX 1e-3

/*
 * Each point is when something left, and how long it seems to have taken. The difference of two
 * steady clocks is a line below all points, and so below their lower convex hull. That is all we
 * keep.
 */
struct host_link {
	uint32_t from, to;
	struct point {
		int64_t left, took;
	} * points;
	size_t count, room;
	/* Of all points: how many, and the sum of when they left. */
	uint64_t seen;
	__int128 sum;
};

/* Things that left one host and reached another. Starts as all zeros. */
struct sync_samples {
	/* By the two hosts. */
	struct hash_table links;
};

/* Of those from one host to another, the few that limit their clocks. */
struct host_link *sync_samples_link(struct sync_samples *samples, uint32_t from, uint32_t to);
void link_add(struct host_link *link, int64_t left, int64_t reached);
/* Frees `other`. */
void sync_samples_merge(struct sync_samples *samples, struct sync_samples *other);
/* Gives every member those of all. */
void sync_samples_allgather(struct sync_samples *samples, const struct comm *comm);
void sync_samples_free(struct sync_samples *samples);

/* Leaves only the hull, in order of time. */
void link_reduce(struct host_link *link);

/* The most that the receiver's clock can be ahead of the sender's at that time. The link is
 * reduced. */
double link_limit(const struct host_link *link, int64_t time);

#endif /* CLOCK_SYNC_SAMPLES_H */
