/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses the sizes of LTTng's ring buffers. Each channel has one ring buffer for each CPU. */

#ifndef RECORD_SHM_BUFFER_PLAN_H
#define RECORD_SHM_BUFFER_PLAN_H

#include "base/text.h"
#include "record/protocol/settings.h"

#define SHM_DIRECTORY "/dev/shm"

#define SUBBUFFERS_MAX 4096

/* A snapshot's state session has a ring of up to this many times the size of a setup ring. */
#define STATE_RING_FACTOR 2

struct ring_geometry {
	/* Both are powers of two. */
	uint64_t subbuffer_size, subbuffer_count;
};

struct buffer_plan {
	/* For the traffic channel. All zeros if no traffic is recorded. */
	struct ring_geometry events;
	/* For the setup channel. A flight recorder has two such channels, and counters one more. */
	struct ring_geometry setup;
	/* For the counters' channel. */
	struct ring_geometry counts;
	unsigned int cpus;
	/* The memory that all ring buffers take together. */
	uint64_t total_bytes;
	/* The buffers would be larger if /dev/shm had more free space. */
	bool is_reduced;
};

static inline uint64_t ring_size(struct ring_geometry ring)
{
	return ring.subbuffer_size * ring.subbuffer_count;
}

/* Fits the buffers into `free_bytes` of /dev/shm, and leaves most of that to the job. */
bool buffer_plan_fit(struct buffer_plan *buffers, const struct record_settings *settings,
		     unsigned int cpus, uint64_t free_bytes, struct errmsg *errmsg);

/* As buffer_plan_fit(), with this node's CPUs and free space. */
bool buffer_plan_for_node(struct buffer_plan *buffers, const struct record_settings *settings,
			  struct errmsg *errmsg);

#endif /* RECORD_SHM_BUFFER_PLAN_H */
