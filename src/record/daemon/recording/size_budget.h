/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How much disk space a node's trace and snapshots may take. control/size_limit.c enforces it. */

#ifndef RECORD_DAEMON_RECORDING_SIZE_BUDGET_H
#define RECORD_DAEMON_RECORDING_SIZE_BUDGET_H

#include "record/protocol/recorder_config.h"

/* With less free space on the disk, not even the metadata and the setup of a session may fit. */
#define DISK_FREE_MIN (1 << 20)

/* With --flight and the default limit, a snapshot may take 1/N of the node's limit. */
#define SNAPSHOTS_WITH_FLIGHT 2
/* Once a full trace has reached the limit, a snapshot may take 1/N of it. */
#define SNAPSHOTS_PAST_LIMIT 4

/* All sizes are in bytes. */
struct size_budget {
	/* The disk's free space when this node started. */
	uint64_t initial_free_bytes;
	/* The node's limit. control/size_limit.c lowers it if the disk is nearly full. */
	uint64_t max_size;
	/* One snapshot's limit. control/limit_actions.c and flight/retention.c update it. */
	uint64_t max_snapshot;
};

/*
 * Sets `max_size` to --max-size, or else to the default. The default shrinks as more nodes register
 * in the trace's directory, so callers repeat this from time to time.
 */
void size_budget_update(struct size_budget *budget, const struct recorder_config *config);

#endif /* RECORD_DAEMON_RECORDING_SIZE_BUDGET_H */
