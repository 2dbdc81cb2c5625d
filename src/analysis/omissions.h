/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What `efa-trace record` has noted that it left out of a trace, although nobody told it to. */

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
	/* Processes that could not be recorded. */
	uint64_t untraced;
};

/* Reads only the streams that can have such notes. Every member of the team gets the result. */
void omissions_find(struct omissions *omissions, struct ctf_trace *trace);

#endif /* ANALYSIS_OMISSIONS_H */
