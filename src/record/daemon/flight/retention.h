/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the snapshots that nobody asked for within the node's size limit. */

#ifndef RECORD_DAEMON_FLIGHT_RETENTION_H
#define RECORD_DAEMON_FLIGHT_RETENTION_H

#include "record/daemon/recording/recording.h"
#include "record/protocol/snapshot_request.h"

/* This node's parts of those snapshots, oldest first. */
struct retention {
	struct retained {
		unsigned int number;
		enum reason reason;
		uint64_t size;
	} * each;
	size_t count;
};

/* Before a snapshot is saved for `reason`: removes the oldest ones, until another fits. */
void retention_make_room(struct retention *retention, struct recording *recording,
			 enum reason reason);

/* After it has been saved. */
void retention_add(struct retention *retention, struct recording *recording, unsigned int number,
		   enum reason reason);

uint64_t retention_size(const struct retention *retention);

#endif /* RECORD_DAEMON_FLIGHT_RETENTION_H */
