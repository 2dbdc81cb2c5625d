/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps automatic snapshots, those that the user did not request, within the node's size limit. */

#ifndef RECORD_DAEMON_FLIGHT_RETENTION_H
#define RECORD_DAEMON_FLIGHT_RETENTION_H

#include "record/daemon/recording/recording.h"
#include "record/protocol/snapshot_request.h"

/* This node's parts of the automatic snapshots, oldest first. */
struct snapshot_retention {
	struct retained_snapshot {
		unsigned int number;
		enum snapshot_reason reason;
		/* In bytes; 0 once the snapshot has been removed. */
		uint64_t size;
	} * items;
	size_t count;
};

/* Call before saving a snapshot for `reason`. Removes the oldest ones until another fits. */
void retention_make_room(struct snapshot_retention *retention, struct recording *recording,
			 enum snapshot_reason reason);

/* Call after saving a snapshot. */
void retention_add(struct snapshot_retention *retention, struct recording *recording,
		   unsigned int number, enum snapshot_reason reason);

/* Returns the bytes that the automatic snapshots take now. */
uint64_t retention_size(const struct snapshot_retention *retention);

#endif /* RECORD_DAEMON_FLIGHT_RETENTION_H */
