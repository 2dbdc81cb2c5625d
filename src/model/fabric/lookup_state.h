/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of the replay's state that belong to lookup.c. */

#ifndef FABRIC_LOOKUP_STATE_H
#define FABRIC_LOOKUP_STATE_H

#include "base/hash_table.h"
#include "model/fabric/types.h"

#define RECENT_EPS 64

struct host_lookup {
	/* By ID, each struct ep_state. */
	struct hash_table eps;
	/* A cache of `eps`, by the low bits of the ID. */
	struct ep_state *recent_eps[RECENT_EPS];
	/* By AV ID, the first ep_state of a list of those that use the AV. */
	struct hash_table eps_by_av;
	/* By endpoint ID and peer number, each struct peer_state. */
	struct hash_table peers;
	/* By endpoint ID and fi_addr_t, a struct peer_cache. */
	struct hash_table address_cache;
	/* By endpoint ID and remote QP (the NIC, the AH and the QPN), a struct peer_cache. */
	struct hash_table qp_cache;
	/* By domain ID, the struct span that ep_state.poll_gap points to. */
	struct hash_table poll_gaps;
};

struct ep_lookup {
	/* The next endpoint that uses the same AV. */
	struct ep_state *next_on_av;
	/* The entries of the two caches that the endpoint used last. */
	struct peer_cache *last_address, *last_qp;
	/* The latest efa:packet_source. It names the sender of the packet with the next `seq`. */
	struct {
		uint64_t gid;
		uint32_t qkey, seq;
	} source;
};

#endif /* FABRIC_LOOKUP_STATE_H */
