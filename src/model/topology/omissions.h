/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the recorder and the plug-in say that they left out of a trace. recording.c fills this in
 * from their events, and analysis/omission_text.h puts it into words.
 */

#ifndef TOPOLOGY_OMISSIONS_H
#define TOPOLOGY_OMISSIONS_H

#include "base/comm.h"

/* Omissions come from the trace, so their number and their text need limits. */
#define OMISSIONS_MAX 16
#define OMISSION_DETAIL_MAX 200

enum omission_kind {
	/* The events that fail --filter. The detail is the filter. */
	OMITTED_BY_FILTER,
	/* The ranks outside --ranks. The detail is that list. */
	OMITTED_RANKS,
	/* The traffic during --delay. */
	OMITTED_BY_DELAY,
	/* The traffic after recording stopped. The detail is the reason. */
	OMITTED_AFTER_STOP,
	/* All traffic after a size limit. */
	OMITTED_AFTER_LIMIT,
	/* The same, but counters went on. */
	OMITTED_EXCEPT_TOTALS,
	/* The same, but counters and a flight recorder went on. */
	OMITTED_EXCEPT_TOTALS_AND_FLIGHT,
	/* The periodic samples of counters, some time after a size limit. */
	OMITTED_SAMPLES,
	/* The latest addresses, for lack of room. */
	OMITTED_ADDRESSES,
	/* The latest setup events and totals, for lack of room. */
	OMITTED_SETUP,
	/* Processes that could not be recorded. The detail is the reason. */
	OMITTED_PROCESSES,
	/* A libfabric object that the plug-in could not trace. The detail describes it. */
	OMITTED_OBJECT,
};

struct omission {
	enum omission_kind kind;
	/* For the kinds that follow a size limit: the limit was the disk's free space. */
	bool is_disk_full;
	/* The number of the first host that has this omission. */
	uint32_t host;
	/* Text from the trace, or "". */
	char detail[OMISSION_DETAIL_MAX + 1];
};

/* It has no pointers, so a copy may outlive its job. */
struct omissions {
	/* The distinct omissions, by host, and then in the order of their events. */
	struct omission each[OMISSIONS_MAX];
	size_t count;

	/* How many hosts reached a size limit. The next five members need this to be over 0. */
	uint64_t limited_hosts;
	/* Every host has all its traffic before this time, by the hosts' own clocks. */
	int64_t whole_until;
	/* The largest of their limits, in bytes. */
	int64_t size_limit;
	/* On some host, the limit was the disk's free space. */
	bool is_disk_full;
	/* On some host, counters went on after the limit. */
	bool has_totals;
	/* On some host, counters and a flight recorder went on. */
	bool has_flight;

	/*
	 * How many hosts' full traces have no end, because the recorder was killed or still runs.
	 */
	uint64_t unfinished_hosts;
	/* How many processes could not be recorded. */
	uint64_t untraced_processes;
};

/* Keeps only the first of equal omissions, and only the first OMISSIONS_MAX of all. */
void omissions_add(struct omissions *omissions, const struct omission *omission);

/* Collective. Adds the omissions of the hosts that other ranks have read. */
void omissions_allgather(struct omissions *omissions, const struct comm *comm);

#endif /* TOPOLOGY_OMISSIONS_H */
