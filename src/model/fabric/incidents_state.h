/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to incidents.c. */

#ifndef FABRIC_INCIDENTS_STATE_H
#define FABRIC_INCIDENTS_STATE_H

#include "model/sink/records.h"

struct host_incidents {
	/* By endpoint ID and `wr`, the peer_state of each packet posted while it had RNR errors. */
	struct hash_table rnr_retries;
};

struct ep_incidents {
	/* The current spin on -FI_EAGAIN in each direction. `count` is 0 if there is none. */
	struct incident tx_spin, rx_spin;
	/* Without posts: the peer to which the latest RNR errors went, or NULL. */
	struct peer_state *rnr_peer;
	/* Without posts: a packet's failure that no error entry has followed, if `count` is set. */
	struct incident unread_failure;
};

struct peer_incidents {
	/* When the peer's handshake packet arrived, or 0. */
	int64_t handshake_time;
	/* The packets in a row that have failed with RNR (receiver not ready). */
	uint64_t rnr_count;
	/* From the first of those failures to the latest. */
	struct span rnr_span;
};

#endif /* FABRIC_INCIDENTS_STATE_H */
