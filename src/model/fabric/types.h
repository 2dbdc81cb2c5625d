/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Small types that the files of the replay pass to each other. */

#ifndef FABRIC_TYPES_H
#define FABRIC_TYPES_H

#include "model/bind/time.h"

struct ep_state;
struct peer_state;
struct pending_op;

/* A CQ entry or an error entry that the application has read. */
struct completion {
	/* The operation's number, or 0 if the event does not name it. */
	uint64_t op;
	uint64_t tag, data, len, context;
	/* NULL if the entry names no peer, or the setup events lack it. */
	struct peer_state *peer;
	int64_t time;
	/* The entry's `err`, or 0; and its `prov_errno`. */
	int32_t status, vendor;
	/* END_*, FLAG_TAGGED and FLAG_DATA. */
	uint16_t flags;
	/* An enum op_kind. Only an error entry has it. */
	uint8_t kind;
	/* The entry is for a peer's write with immediate data. */
	bool is_remote_write;
};

struct arrival {
	/* When the provider polled the packet, or NO_TIME. */
	int64_t time;
	/* The receiver's last gap between polls before that time. */
	struct span poll_gap;
};

#endif /* FABRIC_TYPES_H */
