/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sizes of LTTng's ring buffers, of which each channel has one for each CPU. */

#ifndef RECORD_SHM_BUFFER_PLAN_H
#define RECORD_SHM_BUFFER_PLAN_H

#include "base/text.h"
#include "record/protocol/settings.h"

#define SHM_DIRECTORY "/dev/shm"

#define SUBBUFFERS_MAX 4096

/* See record/daemon/flight/snapshot_writer.c. */
#define STATE_RING_FACTOR 2

struct ring_geometry {
	/* Both are powers of two. */
	uint64_t subbuffer_size, subbuffer_count;
};

struct buffer_plan {
	/* `quiet` is for setup. A flight recorder has two of those, and counters beside it one
	 * more. */
	struct ring_geometry events, setup, counts;
	unsigned int cpus;
	/* Of all rings together. */
	uint64_t total_bytes;
	/* They would be larger with more room. */
	bool is_reduced;
};

static inline uint64_t ring_size(struct ring_geometry ring)
{
	return ring.subbuffer_size * ring.subbuffer_count;
}

/* Fits them into `room` bytes, and leaves most of that to the job. */
bool buffer_plan_fit(struct buffer_plan *buffers, const struct record_settings *settings,
		     unsigned int cpus, uint64_t free_bytes, struct errmsg *errmsg);

/* The same for this node. */
bool buffer_plan_for_node(struct buffer_plan *buffers, const struct record_settings *settings,
			  struct errmsg *errmsg);

#endif /* RECORD_SHM_BUFFER_PLAN_H */
