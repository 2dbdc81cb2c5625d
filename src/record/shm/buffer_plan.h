/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sizes of LTTng's ring buffers, of which each channel has one for each CPU. */

#ifndef RECORD_SHM_BUFFER_PLAN_H
#define RECORD_SHM_BUFFER_PLAN_H

#include "base/text.h"
#include "record/protocol/recorder_config.h"

#define SHM_DIRECTORY "/dev/shm"

#define PACKETS_MAX 4096

/* See record/daemon/flight/snapshot_writer.c. */
#define SIDE_RINGS 2

struct ring {
	/* Both are powers of two. */
	uint64_t packet_size, packets;
};

struct buffers {
	/* `quiet` is for setup. A flight recorder has two of those, and counters beside it one
	 * more. */
	struct ring events, quiet, counts;
	unsigned int cpus;
	/* Of all rings together. */
	uint64_t bytes;
	/* They would be larger with more room. */
	bool cramped;
};

static inline uint64_t ring_size(struct ring ring)
{
	return ring.packet_size * ring.packets;
}

/* Fits them into `room` bytes, and leaves most of that to the job. */
bool buffers_plan(struct buffers *buffers, const struct settings *settings, unsigned int cpus,
		  uint64_t room, struct errmsg *errmsg);

/* The same for this node. */
bool buffers_choose(struct buffers *buffers, const struct settings *settings,
		    struct errmsg *errmsg);

#endif /* RECORD_SHM_BUFFER_PLAN_H */
