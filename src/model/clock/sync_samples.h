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
struct host_pair {
	uint32_t from, to;
	struct sync_point {
		int64_t send_time, delay;
	} * points;
	size_t count, capacity;
	/* Of all points: how many, and the sum of when they left. */
	uint64_t sample_count;
	__int128 send_time_sum;
};

/* Things that left one host and reached another. Starts as all zeros. */
struct sync_samples {
	/* By the two hosts. */
	struct hash_table pairs;
};

/* Of those from one host to another, the few that limit their clocks. */
struct host_pair *sync_samples_get_pair(struct sync_samples *samples, uint32_t from, uint32_t to);
void host_pair_add(struct host_pair *pair, int64_t send_time, int64_t arrival_time);
/* Frees `other`. */
void sync_samples_merge(struct sync_samples *samples, struct sync_samples *other);
/* Gives every member those of all. */
void sync_samples_allgather(struct sync_samples *samples, const struct comm *comm);
void sync_samples_free(struct sync_samples *samples);

/* Leaves only the hull, in order of time. */
void host_pair_reduce(struct host_pair *pair);

/* The most that the receiver's clock can be ahead of the sender's at that time. The link is
 * reduced. */
double host_pair_max_offset(const struct host_pair *pair, int64_t time);

#endif /* CLOCK_SYNC_SAMPLES_H */
