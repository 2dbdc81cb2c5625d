/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to reorder.c. */

#ifndef FABRIC_REORDER_STATE_H
#define FABRIC_REORDER_STATE_H

#include "base/hash_table.h"
#include "model/fabric/types.h"

struct host_reorder {
	/* By endpoint ID and peer_key() of the msg_id, each struct req_packet that came early. */
	struct hash_table held;
};

/* The counterpart of the provider's reorder buffer for one peer. */
struct peer_reorder {
	/* The msg_id that is due next, if `knows_expected` is set. */
	uint32_t expected;
	bool knows_expected;
	/* The trace may lack some packets that came, so a missing msg_id may never be seen. */
	bool may_lack_packets;
	/* The peer's packets in host_reorder.held. */
	uint32_t held_count;
	/* Since when the held packets have waited for the current `expected`. */
	int64_t held_since;
};

/* `has_lost_events`: the endpoint has lost events of arriving packets. */
static inline void peer_reorder_init(struct peer_reorder *reorder, bool has_lost_events,
				     bool is_traced_from_start)
{
	reorder->knows_expected = !has_lost_events;
	reorder->may_lack_packets = has_lost_events || !is_traced_from_start;
}

#endif /* FABRIC_REORDER_STATE_H */
