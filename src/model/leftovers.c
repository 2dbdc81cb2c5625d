/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The messages that are certain to be still waiting for a receive, for a sink that wants them. */

#include "config.h"

#include "model/join.h"

/* A receive of this tag has taken some message, which may be one that the lanes still hold. */
void leftovers_doubt(struct inbox *inbox, uint64_t tag)
{
	struct route *route;

	if (!inbox->joiner->outlet->sink->leftover)
		return;
	LIST_FOREACH(route, &inbox->active, active_link) {
		for (enum traffic traffic = 0; traffic <= TRAFFIC_TAGGED; traffic++) {
			struct lane *lane = lane_of(route, traffic, tag);

			if (lane)
				lane->maybe_taken++;
		}
	}
}

static void tell(const struct parcel *parcel)
{
	const struct route *route = parcel->route;
	const struct outlet *outlet = route->inbox->joiner->outlet;
	const struct half *send = &parcel->send;
	enum traffic traffic = parcel->lane ? parcel->lane->traffic : send->traffic;
	struct leftover leftover = {
		.from = route->sender,
		.to = route->inbox->endpoint,
		.send_op = parcel->sent ? send->op : 0,
		.tag = parcel->lane ? parcel->lane->tag : send->tag,
		.bytes = parcel->sent ? send->len : NO_SIZE,
		.send = parcel->sent ? send->send.begin : NO_TIME,
		.posted = parcel->sent ? send->packet : NO_TIME,
		.arrived = parcel->arrived ? parcel->arrival : NO_TIME,
		.tagged = traffic == TRAFFIC_TAGGED,
		.follows_others = route->has_delivered,
	};

	if (!parcel->failed && parcel->epoch == route_epoch(route) && traffic != TRAFFIC_WRITE &&
	    outlet_wants(outlet, parcel->sent ? leftover.send : leftover.arrived))
		outlet->sink->leftover(outlet->part, &leftover);
}

void leftovers_tell(const struct route *route)
{
	const struct parcel *parcel;
	const struct lane *lane;

	if (!route->inbox->joiner->outlet->sink->leftover)
		return;
	LIST_FOREACH(lane, &route->lanes, link) {
		uint32_t place = 0;

		TAILQ_FOREACH(parcel, &lane->parcels, link)
			if (place++ >= lane->maybe_taken)
				tell(parcel);
	}
	TAILQ_FOREACH(parcel, &route->unarrived, link)
		tell(parcel);
}
