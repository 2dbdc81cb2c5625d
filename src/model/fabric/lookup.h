/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the endpoint and the peer that the numbers in an event stand for. The state of each is
 * created when it is first looked up.
 */

#ifndef FABRIC_LOOKUP_H
#define FABRIC_LOOKUP_H

#include "model/fabric/state.h"

/* The slow path of lookup_ep(). */
struct ep_state *lookup_ep_uncached(struct host_replay *replay, uint32_t id,
				    const struct event *event);

/* Never returns NULL. If the setup events lack the endpoint, its pid is taken from `event`. */
static inline struct ep_state *lookup_ep(struct host_replay *replay, uint32_t id,
					 const struct event *event)
{
	struct ep_state **recent = &replay->lookup.recent_eps[id % RECENT_EPS];

	if (!*recent || (*recent)->id != id)
		*recent = lookup_ep_uncached(replay, id, event);
	return *recent;
}

/* Returns NULL if the endpoint has not been looked up before. */
struct ep_state *lookup_existing_ep(const struct host_replay *replay, uint32_t id);

/* Returns the first endpoint that uses the AV, or NULL. `next_on_av` leads to the others. */
struct ep_state *lookup_first_on_av(const struct host_replay *replay, uint32_t av);

/* Returns the ep_state.poll_gap of the domain's endpoints, or NULL if none has had an event. */
struct span *lookup_poll_gap(const struct host_replay *replay, uint32_t domain);

/* Returns the peer that an fi_addr_t stands for at the event's time, or NULL if that is unknown. */
struct peer_state *lookup_av_peer(struct ep_state *ep, const struct event *event, uint32_t address);

/* Returns the peer at the other end of a packet, or NULL if that is unknown. */
struct peer_state *lookup_packet_peer(struct ep_state *ep, const struct event *event);

/* Records an efa:packet_source, for the lookup of the endpoint's next packet. */
void lookup_set_source(struct ep_state *ep, const struct event *event);

/* The packet's operation has named `peer`, so later packets with that AH and QPN are its too. */
void lookup_confirm_peer(struct peer_state *peer, const struct event *event);

void lookup_free(struct host_replay *replay);

#endif /* FABRIC_LOOKUP_H */
