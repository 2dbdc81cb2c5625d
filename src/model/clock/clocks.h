/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Aligns the hosts' clocks, from the fact that no message arrives before it was sent.
 *
 * A message from host A to host B has an apparent delay: its arrival on B's clock, less its
 * departure on A's. That is the true delay plus the offset of B's clock from A's, so it is an upper
 * bound on the offset. A message from B to A gives a lower bound. As in NTP, the estimate is the
 * middle of the two bounds, and its error is at most half of the round trip.
 *
 * Each clock is assumed to have an offset and a constant drift, so the offset is a line over time.
 * As in Trace Compass's synchronisation, only the messages on a convex hull can constrain that
 * line, and sync_samples.h keeps only those. Trace Compass then fits each pair of hosts by itself,
 * and chains the results. clocks.c fits all hosts at once, so that every pair's bounds hold.
 *
 * pipeline/clock_pass.c finds the messages. bind/time.h applies the result.
 */

#ifndef CLOCK_CLOCKS_H
#define CLOCK_CLOCKS_H

#include "model/clock/sync_samples.h"
#include "model/topology/job.h"

/* The value of an error that has no bound. A time can be added to it without overflow. */
#define CLOCK_UNKNOWN (INT64_C(1) << 60)

/* A bound on the error between two hosts' aligned times. clocks_error() evaluates it. */
struct clock_bound {
	/* In ns, at each of the two reference times. */
	double at[2];
	/* The bound is at[0] at all times. */
	bool is_constant;
};

/*
 * The "slack" from one host to another is the least delay in that direction after the alignment.
 * The receiver's aligned clock can be ahead of the sender's by at most that much.
 */
struct host_slack {
	/*
	 * Hosts with traffic in both directions, directly or through other hosts, form a group.
	 * This is the number of the group's first host, which is its "root".
	 */
	uint32_t group;
	/* The slack along the shortest path from the root, at each reference time. */
	double from_root[2];
	/* The same, to the root. */
	double to_root[2];
};

struct clocks {
	const struct job *job;
	/* By host number: the conversion to the aligned clock. */
	struct host_clock *each;
	/* By host number. */
	struct host_slack *slack;
	/* By sending and receiving host: the slack of their traffic, as a struct clock_bound. */
	struct hash_table pair_slack;
	/*
	 * An address cannot be inserted before its endpoint is enabled. These are the samples from
	 * the endpoint's host to the inserting one, on the hosts' own clocks.
	 */
	struct sync_samples addresses;
	/* The two times, on the aligned clock, at which the offsets were fitted. */
	int64_t ref_times[2];
	/* 0 if constant drifts fit all samples. Otherwise how early an arrival can be, in ns. */
	double causality_error_ns;
};

/* Collective. Leaves each clock as it is, unless the setup events prove that it is behind. */
void clocks_open(struct clocks *clocks, const struct job *job);

/* Fits offsets and drifts. The samples' times must be on the clocks that clocks_open() gave. */
void clocks_fit(struct clocks *clocks, struct sync_samples *samples);

/* Returns the bound for the hosts with the numbers `a` and `b`. */
struct clock_bound clocks_bound(const struct clocks *clocks, uint32_t a, uint32_t b);

/* Returns the value of a bound at `time`, in ns, or CLOCK_UNKNOWN. */
int64_t clocks_error(const struct clocks *clocks, const struct clock_bound *bound, int64_t time);

void clocks_close(struct clocks *clocks);

#endif /* CLOCK_CLOCKS_H */
