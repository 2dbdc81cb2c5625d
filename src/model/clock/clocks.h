/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Brings the hosts' clocks onto one, by the fact that nothing arrives before it is sent.
 * Each clock is taken to have an offset and a steady drift.
 */

#ifndef CLOCK_CLOCKS_H
#define CLOCK_CLOCKS_H

#include "model/clock/sync_samples.h"
#include "model/topology/job.h"

/* An error with no bound. Times can be added to it. */
#define CLOCK_UNKNOWN (INT64_C(1) << 60)

/* The error between two hosts, at each of the two moments that the clocks were fitted to. */
struct clock_bound {
	double at[2];
	/* It is the same at all times. */
	bool is_constant;
};

struct clocks {
	const struct job *job;
	/* By host. */
	struct host_clock *each;
	struct host_slack {
		/* Hosts that have heard from each other, directly or not, share the number of the
		 * first. */
		uint32_t group;
		/* The least time that anything can have taken from that one to this, and back. */
		double from_root[2], to_root[2];
	} * slack;
	/* The same for each link, as a struct clock_bound. */
	struct hash_table pair_slack;
	int64_t ref_times[2];
	/* No steady drift fits all that was seen: some arrival is early by this much. */
	double unsteady;
};

/* Leaves each clock as it is, unless the setup events prove it wrong. */
void clocks_open(struct clocks *clocks, const struct job *job);

/* The sightings have the times that the clocks gave so far. */
void clocks_fit(struct clocks *clocks, struct sync_samples *samples);

struct clock_bound clocks_bound(const struct clocks *clocks, uint32_t a, uint32_t b);
int64_t clocks_error(const struct clocks *clocks, const struct clock_bound *bound, int64_t time);

void clocks_close(struct clocks *clocks);

#endif /* CLOCK_CLOCKS_H */
