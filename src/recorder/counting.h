/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decides when counters go into the trace. At another level, nothing here does anything. */

#ifndef RECORDER_COUNTING_H
#define RECORDER_COUNTING_H

#include "record/bulletin.h"
#include "recorder/processes.h"

struct counting {
	struct processes *processes;
	/* By clock_now(). */
	uint64_t start, next_reading, jammed_until;
	/* In flight: tallies that have had their last reading, for snapshots. Oldest first. */
	struct tally *past, *newest_past;
	unsigned int past_count;
	/* Some of those had to go. */
	bool forgetful;
	struct bulletin bulletin;
	/* The totals of the processes that have ended. */
	struct figures departed;
};

void counting_start(struct counting *counting, struct processes *processes, uint64_t now);

/* Writes the last reading of what has closed, and with `regular` any other that is due. */
void counting_tick(struct counting *counting, uint64_t now, bool regular);

/* Writes the last readings of the processes that are ending, or of `all`. */
void counting_see_out(struct counting *counting, bool all);

/* Writes a whole reading of all, past and present, for a snapshot. */
void counting_repeat(struct counting *counting);

#endif /* RECORDER_COUNTING_H */
