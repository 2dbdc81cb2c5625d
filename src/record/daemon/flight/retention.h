/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the snapshots that nobody asked for within the node's size limit. */

#ifndef RECORD_DAEMON_FLIGHT_RETENTION_H
#define RECORD_DAEMON_FLIGHT_RETENTION_H

#include "record/daemon/recording/recording.h"
#include "record/protocol/snapshot_request.h"

/* This node's parts of those snapshots, oldest first. */
struct snapshot_retention {
	struct retained_snapshot {
		unsigned int number;
		enum snapshot_reason reason;
		uint64_t size;
	} * items;
	size_t count;
};

/* Before a snapshot is saved for `reason`: removes the oldest ones, until another fits. */
void retention_make_room(struct snapshot_retention *retention, struct recording *recording,
			 enum snapshot_reason reason);

/* After it has been saved. */
void retention_add(struct snapshot_retention *retention, struct recording *recording,
		   unsigned int number, enum snapshot_reason reason);

uint64_t retention_size(const struct snapshot_retention *retention);

#endif /* RECORD_DAEMON_FLIGHT_RETENTION_H */
