/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * How a node's recording went. client/summary.c turns the sum of all nodes into the summary line.
 */

#ifndef RECORD_PROTOCOL_NODE_RESULT_H
#define RECORD_PROTOCOL_NODE_RESULT_H

#include <stdint.h>

/* The bits of `flags`. */
enum {
	RESULT_USED_EFA = 0x1,
	RESULT_USED_SOFT_DEVICE = 0x2,
	/* The trace has more than setup events. */
	RESULT_HAS_TRAFFIC = 0x4,
	/* Recording of traffic has begun: there was no --delay, or it ran out. */
	RESULT_WINDOW_OPENED = 0x8,
	RESULT_REACHED_MAX_SIZE = 0x10,
	RESULT_DISK_FULL = 0x20,
	/* The session daemon, or the session, ended before the recording did. */
	RESULT_LTTNG_ENDED = 0x40,
	/* The buffers are smaller than they would be with more room in /dev/shm. */
	RESULT_BUFFERS_REDUCED = 0x80,
	/* A snapshot may lack some setup events. */
	RESULT_SETUP_INCOMPLETE = 0x100,
	/* Counters were still recorded after the size limit. */
	RESULT_COUNTERS_PAST_LIMIT = 0x200,
	/* A flight recorder was started at the size limit. */
	RESULT_FLIGHT_PAST_LIMIT = 0x400,
	/* An early snapshot was removed to make room for a later one. */
	RESULT_SNAPSHOT_REMOVED = 0x800,
};

/* The result of one node, or the sum of several. */
struct node_result {
	/* The size of the trace. */
	uint64_t bytes;
	uint64_t lost_events;
	/* The size of one CPU's ring buffer for traffic, or for setup if there is no traffic. */
	uint64_t buffer_size;
	/* The size limit that was reached, or 0. */
	uint64_t max_size;
	uint32_t flags;
	/* Processes that loaded the plug-in. */
	uint32_t plugin_processes;
	/* Those of them that --ranks left out. */
	uint32_t excluded_processes;
	/* Recorded processes that opened a libfabric domain. */
	uint32_t traced_processes;
	/* Traced processes that were still running after a job that ended well. */
	uint32_t surviving_processes;
	/* Processes that could not be recorded. */
	uint32_t untraced_processes;
	/* Streams that end before the session did. */
	uint32_t truncated_streams;
	/* Ring buffers that lost events because a process died while writing one. */
	uint32_t stalled_buffers;
	/* Recorders that ran to their end. */
	uint32_t finished_recorders;
	/* Recorders that did not. Set only in a sum. */
	uint32_t killed_recorders;
	/* A provider other than efa that the job chose, or "". */
	char other_provider[64];
	/* Why the latest of `untraced_processes` could not be recorded. */
	char untraced_reason[128];
};

void node_result_add(struct node_result *sum, const struct node_result *part);

#endif /* RECORD_PROTOCOL_NODE_RESULT_H */
