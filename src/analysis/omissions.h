/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a trace of `efa-trace record` leaves out although nobody chose that, by the recorder's
 * notes. */

#ifndef ANALYSIS_OMISSIONS_H
#define ANALYSIS_OMISSIONS_H

#include "ctf/packet.h"

struct omissions {
	/* Hosts that reached a limit. Of those: on which the totals went on; a flight recorder too.
	 */
	uint64_t hosts, with_totals, with_flight;
	/* Of those hosts, the ones whose limit was the disk's room. */
	uint64_t disks;
	/* Every host has all its traffic before this time. */
	int64_t whole_until;
	/* The largest of their limits, in bytes. */
	int64_t size;
	/* Hosts whose full trace has no end: their recorder was killed, or still runs. */
	uint64_t unfinished;
	/* Processes that could not be recorded. */
	uint64_t untraced;
};

/* Reads only the streams that can have such notes. Every member of the team gets the result. */
void omissions_find(struct omissions *omissions, struct ctf_trace *trace);

#endif /* ANALYSIS_OMISSIONS_H */
