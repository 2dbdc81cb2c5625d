/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Brings the hosts' clocks onto one, by the fact that nothing arrives before it is sent.
 * Each clock is taken to have an offset and a steady drift.
 */

#ifndef CLOCK_CLOCKS_H
#define CLOCK_CLOCKS_H

#include "model/topology/job.h"

/* An error with no bound. Times can be added to it. */
#define CLOCK_UNKNOWN (INT64_C(1) << 60)

/* Times from a trace are kept within this, so that no sum of a few overflows. */
#define TIME_MAX (INT64_C(1) << 62)

/* A host's time t is t + offset + drift * (t - at) on the common clock. */
struct host_clock {
	int64_t at, offset;
	double drift;
};

static inline int64_t time_clamp(int64_t time)
{
	return time < 0 ? 0 : time > TIME_MAX ? TIME_MAX : time;
}

static inline int64_t clock_align(const struct host_clock *clock, int64_t time)
{
	time = time_clamp(time);
	if (clock->drift != 0)
		time += (int64_t)(clock->drift * (double)(time - clock->at));
	return time_clamp(time + clock->offset);
}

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

/* The error between two hosts, at each of the two moments that the clocks were fitted to. */
struct clock_bound {
	double at[2];
	/* It is the same at all times. */
	bool is_steady;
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
		double from_first[2], to_first[2];
	} * slack;
	/* The same for each link, as a struct clock_bound. */
	struct hash_table direct;
	int64_t moments[2];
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
