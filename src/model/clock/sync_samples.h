/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The samples that clocks.h fits the clocks to: the apparent delays of messages between hosts.
 *
 * Plot each delay from one host to another against its send time. The offset between two clocks
 * with constant drifts is a line that passes below all points, and so below their lower convex
 * hull. Only the hull is kept, which has few points however long the trace is.
 */

#ifndef CLOCK_SYNC_SAMPLES_H
#define CLOCK_SYNC_SAMPLES_H

#include "base/comm.h"
#include "base/memory.h"

/* The greatest drift between two clocks. Linux slews each by up to 500 ppm, in either direction. */
#define DRIFT_MAX 1e-3

struct sync_point {
	/* On the sender's clock. */
	int64_t send_time;
	/* The arrival on the receiver's clock, less `send_time`. It may be negative. */
	int64_t delay;
};

/* The samples from one host to another. The opposite direction is another pair. */
struct host_pair {
	/* The numbers of the sending and the receiving host. */
	uint32_t from, to;
	/* The hull, followed by the points that were added since host_pair_reduce(). */
	struct sync_point *points;
	size_t count, capacity;
	/* These include the points that were dropped, and give the mean time of the traffic. */
	uint64_t sample_count;
	__int128 send_time_sum;
};

/* Zero-initialise before use. */
struct sync_samples {
	/* Of struct host_pair, by `from` and `to`. */
	struct hash_table pairs;
};

/* Returns the pair, and creates it if it is new. */
struct host_pair *sync_samples_get_pair(struct sync_samples *samples, uint32_t from, uint32_t to);

/* Adds the samples of `other`, and frees it. */
void sync_samples_merge(struct sync_samples *samples, struct sync_samples *other);

/* Collective. Gives every rank the samples of all ranks. */
void sync_samples_allgather(struct sync_samples *samples, const struct comm *comm);

void sync_samples_free(struct sync_samples *samples);

void host_pair_add(struct host_pair *pair, int64_t send_time, int64_t arrival_time);

/* Drops the points that are not on the hull, and sorts the others by time. */
void host_pair_reduce(struct host_pair *pair);

/*
 * Returns the most that the receiver's clock can be ahead of the sender's, at `time` on the
 * sender's clock. Call host_pair_reduce() first.
 */
double host_pair_max_offset(const struct host_pair *pair, int64_t time);

#endif /* CLOCK_SYNC_SAMPLES_H */
