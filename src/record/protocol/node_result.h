/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How a node's recording went. client/summary.c turns the sum of all nodes into the last line. */

#ifndef RECORD_PROTOCOL_NODE_RESULT_H
#define RECORD_PROTOCOL_NODE_RESULT_H

#include <stdint.h>

enum {
	RESULT_USED_EFA = 0x1,
	RESULT_USED_SOFT_DEVICE = 0x2,
	/* Something other than setup is in the trace. */
	RESULT_HAS_TRAFFIC = 0x4,
	/* The delay ran out. */
	RESULT_WINDOW_OPENED = 0x8,
	RESULT_REACHED_MAX_SIZE = 0x10,
	RESULT_DISK_FULL = 0x20,
	/* LTTng's daemon, or the session, went away. */
	RESULT_LTTNG_ENDED = 0x40,
	/* The buffers are smaller than they would be with more room in /dev/shm. */
	RESULT_BUFFERS_REDUCED = 0x80,
	/* A snapshot may lack some setup. */
	RESULT_SETUP_INCOMPLETE = 0x100,
	/* At a limit, the counters went on; a flight recorder did too. */
	RESULT_COUNTERS_PAST_LIMIT = 0x200,
	RESULT_FLIGHT_PAST_LIMIT = 0x400,
	/* An early snapshot made room for a later one. */
	RESULT_SNAPSHOT_REMOVED = 0x800,
};

/* What a node recorded, or all nodes together. */
struct node_result {
	/* `max_size` is the limit that was reached, or 0. */
	uint64_t bytes, lost_events, buffer_size, max_size;
	uint32_t flags;
	/* Processes: that loaded the plug-in; of those, left out by rank; that opened a domain. */
	uint32_t plugin_processes, excluded_processes, traced_processes;
	/* Those of the last kind that outlived a job that ended well. */
	uint32_t surviving_processes;
	/* Processes that could not be recorded. */
	uint32_t untraced_processes;
	/* Streams that end before the session did. */
	uint32_t truncated_streams;
	/* Ring buffers in which a process died inside an event, and so caused a loss. */
	uint32_t stalled_buffers;
	/* Recorders: that ran to their end, and that did not. */
	uint32_t finished_recorders, killed_recorders;
	/* A provider other than efa that was chosen, or "". */
	char other_provider[64];
	/* The cause for the latest of `untraced`. */
	char untraced_reason[128];
};

void node_result_add(struct node_result *sum, const struct node_result *part);

#endif /* RECORD_PROTOCOL_NODE_RESULT_H */
