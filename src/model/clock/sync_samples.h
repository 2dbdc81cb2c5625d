/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The times that things took from one host to another, as far as they limit the two clocks. */

#ifndef CLOCK_SYNC_SAMPLES_H
#define CLOCK_SYNC_SAMPLES_H

#include "model/clock/clocks.h"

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

/* Leaves only the hull, in order of time. */
void link_reduce(struct host_link *link);

/* The most that the receiver's clock can be ahead of the sender's at that time. The link is
 * reduced. */
double link_limit(const struct host_link *link, int64_t time);

#endif /* CLOCK_SYNC_SAMPLES_H */
