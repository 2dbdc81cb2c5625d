/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the send that each receive took. A joiner has an inbox for each receiving endpoint, that a
 * route for each sender, and that a lane for each tag. Messages wait in the lanes as parcels.
 */

#ifndef MODEL_JOIN_H
#define MODEL_JOIN_H

#include <stdlib.h>
#include <sys/queue.h>

#include "model/half.h"

TAILQ_HEAD(parcels, parcel);

/* A message that no receive has been found for yet. It is `sent`, has `arrived`, or both. */
struct parcel {
	/* In its lane, or else in its route's `unarrived`. */
	TAILQ_ENTRY(parcel) link;
	struct route *route;
	struct lane *lane;
	bool sent, arrived, numbered, found_by_op, failed;
	uint8_t protocol;
	uint32_t msg_id, epoch;
	/*
	 * Its first packet's poll, and the gap before; when it could be matched; its latest packet.
	 */
	int64_t arrival, gap_begin, gap_end, released, latest;
	int64_t send_end;
	struct half send;
};

/* The messages of one route with one tag. Receives take them in this order. */
struct lane {
	struct parcels parcels;
	LIST_ENTRY(lane) link;
	struct route *route;
	uint64_t tag;
	uint8_t traffic;
	/* The epoch in which a receive has shown that the lane holds just what is really there. */
	uint32_t synced;
	/* Receives of its tag that ended, but could not be given a place among the others. */
	uint32_t maybe_taken;
};

/*
 * Messages that a receive completes with at once, and those that it must fetch from their sender.
 */
enum length {
	SHORT,
	LONG
};

/* From one endpoint to another. */
struct route {
	struct inbox *inbox;
	uint32_t from;
	/* NULL for a stranger. */
	const struct endpoint *sender;
	LIST_ENTRY(route) link, active_link;
	LIST_HEAD(, lane) lanes;
	size_t in_lanes;
	struct parcels unarrived;
	struct clock_bound bound;
	bool by_device, by_shm, threaded, has_delivered;
	int64_t latest_begin, sender_lost_at;
	/* Rises whenever its lanes may have come to differ from the truth. */
	uint32_t epoch;
	/* By then, every message that the lanes lack had reached the receiver. */
	int64_t hidden[2];
	/* The first packets of emulated writes, with immediate data or not. */
	TAILQ_HEAD(, request) requests;
	size_t request_count;
};

struct waiting_receive {
	STAILQ_ENTRY(waiting_receive) link;
	struct half half;
};

/* Messages of which some have been taken, but it is not known which. All have these length and
 * data. */
struct ghosts {
	LIST_ENTRY(ghosts) link;
	uint64_t tag, len, data, count;
	int64_t settled;
	uint8_t traffic;
	bool has_data;
};

struct inbox {
	struct joiner *joiner;
	const struct endpoint *endpoint;
	/* All, and those that have something in a lane. */
	LIST_HEAD(, route) routes, active;
	struct route *latest_route;
	STAILQ_HEAD(, waiting_receive) receives;
	LIST_HEAD(, ghosts) ghosts;
	size_t receive_count, parcel_count, in_lanes, empty_lanes;
	/* As in a route, for all of them. */
	uint32_t epoch;
	bool has_doubts;
	int64_t lost_at, hidden[2];
	/* No arrival before this is missing, unless a loss has been told of. */
	int64_t whole_until;
	int64_t closed_at;
	STAILQ_HEAD(, label) labels;
	size_t label_count;
};

struct joiner {
	const struct job *job;
	const struct clocks *clocks;
	const struct outlet *outlet;
	int64_t now;
	bool lossy;
	struct arena arena;
	/* By endpoint. */
	struct inbox **inboxes;
	/* The keys are in the files that use them. */
	struct hash_table routes, lanes, parcels, ghosts, labels;
	/* The messages that a receive may have taken. */
	struct parcel **candidates;
	size_t candidate_count, candidate_room;
};

static inline uint32_t route_epoch(const struct route *route)
{
	return route->epoch + route->inbox->epoch;
}

static inline int64_t route_error(const struct route *route, int64_t time)
{
	return route->bound.at[0] == 0 ?
		       0 :
		       clocks_error(route->inbox->joiner->clocks, &route->bound, time);
}

/* join.c */
struct route *route_from(struct inbox *inbox, uint32_t from);
void join_stray(const struct joiner *joiner, enum op_kind kind, enum stray_cause cause,
		int64_t time);

/* lanes.c */
struct lane *lane_of(const struct route *route, enum traffic traffic, uint64_t tag);
struct parcel *parcel_numbered(const struct route *route, uint32_t msg_id);
void lanes_take_send(struct route *route, const struct half *send);
void lanes_take_send_end(struct route *route, const struct half *end);
void lanes_take_arrival(struct route *route, const struct half *arrival);
void lanes_take_more(struct route *route, const struct half *arrival);
/* Its lane goes too, if that has nothing more to tell. The second counts its send as unjoined. */
void parcel_remove(struct parcel *parcel);
void parcel_drop(struct parcel *parcel, enum stray_cause cause);
void lanes_drop_all(struct route *route, enum stray_cause cause);
void lanes_free_empty(struct route *route);

/* doubt.c */
enum length parcel_length(const struct parcel *parcel);
enum length length_on(const struct route *route, uint64_t bytes);
/* The latest time at which it can have reached the receiver, or if it is long been matched. */
#define UNSETTLED INT64_MAX
int64_t parcel_settled(const struct parcel *parcel);
void route_hide(struct route *route, enum length length, int64_t time);
void route_doubt(struct route *route);
void inbox_doubt(struct inbox *inbox);
/* Drops one that a receive may still take, and notes that the lanes lack it. */
void parcel_hide(struct parcel *parcel);
struct ghosts *ghosts_of(const struct inbox *inbox, const struct half *receive);
/* The receive has taken one of the candidates, or of the ghosts. */
void ghosts_absorb(struct inbox *inbox, const struct half *receive);
void ghosts_remove(struct inbox *inbox, struct ghosts *ghosts);

/* choice.c: returns false if more must be seen first, which it never does when `now`. */
bool choice_make(struct inbox *inbox, const struct half *receive, bool now);

/* deliver.c */
void deliver(struct parcel *parcel, const struct half *receive);
void requests_add(struct route *route, const struct half *arrival);
void requests_free(struct route *route);

/* leftovers.c */
void leftovers_doubt(struct inbox *inbox, uint64_t tag);
void leftovers_tell(const struct route *route);

/* labels.c: gives packets the ID of their message. */
void labels_name(struct route *route, const struct half *send);
void labels_take(struct route *route, const struct half *packet);
void labels_finish(struct inbox *inbox);

#endif /* MODEL_JOIN_H */
