/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the send that each receive took. A joiner has an inbox for each receiving endpoint, that a
 * route for each sender, and that a lane for each tag. Messages wait in the lanes as parcels.
 */

#ifndef MATCH_MATCHER_H
#define MATCH_MATCHER_H

#include <stdlib.h>
#include <sys/queue.h>

#include "model/match/event.h"
#include "model/runtime/runtimes.h"
#include "model/sink/emitter.h"

TAILQ_HEAD(msgs, pending_msg);

/* A message that no receive has been found for yet. It is `sent`, has `arrived`, or both. */
struct pending_msg {
	/* In its lane, or else in its route's `unarrived`. */
	TAILQ_ENTRY(pending_msg) link;
	struct src_queue *source;
	struct tag_queue *queue;
	bool sent, arrived, numbered, found_by_op, failed;
	uint8_t protocol;
	uint32_t msg_id, epoch;
	/*
	 * Its first packet's poll, and the gap before; when it could be matched; its latest packet.
	 */
	int64_t arrival, gap_begin, gap_end, released, latest;
	int64_t send_end;
	struct match_event send;
};

/* The messages of one route with one tag. Receives take them in this order. */
struct tag_queue {
	struct msgs msgs;
	LIST_ENTRY(tag_queue) link;
	struct src_queue *source;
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
struct src_queue {
	struct rx_ctx *rx;
	uint32_t from;
	/* NULL for a stranger. */
	const struct endpoint *sender;
	LIST_ENTRY(src_queue) link, active_link;
	LIST_HEAD(, tag_queue) queues;
	size_t in_lanes;
	struct msgs unarrived;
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
	struct match_event match_event;
};

/* Messages of which some have been taken, but it is not known which. All have these length and
 * data. */
struct ambiguous_set {
	LIST_ENTRY(ambiguous_set) link;
	uint64_t tag, len, data, count;
	int64_t settled;
	uint8_t traffic;
	bool has_data;
};

struct rx_ctx {
	struct matcher *matcher;
	const struct endpoint *endpoint;
	/* All, and those that have something in a lane. */
	LIST_HEAD(, src_queue) sources, active;
	struct src_queue *latest_route;
	STAILQ_HEAD(, waiting_receive) receives;
	LIST_HEAD(, ambiguous_set) ambiguous;
	size_t receive_count, msg_count, in_lanes, empty_lanes;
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

struct matcher {
	const struct job *job;
	const struct clocks *clocks;
	const struct emitter *emitter;
	int64_t now;
	bool lossy;
	struct arena arena;
	/* By endpoint. */
	struct rx_ctx **rx_ctxs;
	/* The keys are in the files that use them. */
	struct hash_table sources, queues, msgs, ambiguous, labels;
	/* The messages that a receive may have taken. */
	struct pending_msg **candidates;
	size_t candidate_count, candidate_room;
};

static inline uint32_t route_epoch(const struct src_queue *source)
{
	return source->epoch + source->rx->epoch;
}

static inline int64_t route_error(const struct src_queue *source, int64_t time)
{
	return source->bound.at[0] == 0 ?
		       0 :
		       clocks_error(source->rx->matcher->clocks, &source->bound, time);
}

/* matcher.c */
struct matcher *matcher_open(const struct job *job, const struct clocks *clocks,
			     const struct emitter *emitter);
void matcher_take(struct matcher *matcher, const struct match_event *match_event);
void matcher_close(struct matcher *matcher);
struct src_queue *route_from(struct rx_ctx *rx, uint32_t from);
void join_stray(const struct matcher *matcher, enum op_kind kind, enum unjoined_cause cause,
		int64_t time);

/* lanes.c */
struct tag_queue *lane_of(const struct src_queue *source, enum traffic traffic, uint64_t tag);
struct pending_msg *msg_numbered(const struct src_queue *source, uint32_t msg_id);
void lanes_take_send(struct src_queue *source, const struct match_event *send);
void lanes_take_send_end(struct src_queue *source, const struct match_event *end);
void lanes_take_arrival(struct src_queue *source, const struct match_event *arrival);
void lanes_take_more(struct src_queue *source, const struct match_event *arrival);
/* Its lane goes too, if that has nothing more to tell. The second counts its send as unjoined. */
void msg_remove(struct pending_msg *msg);
void msg_drop(struct pending_msg *msg, enum unjoined_cause cause);
void lanes_drop_all(struct src_queue *source, enum unjoined_cause cause);
void lanes_free_empty(struct src_queue *source);

/* doubt.c */
enum length msg_length(const struct pending_msg *msg);
enum length length_on(const struct src_queue *source, uint64_t bytes);
/* The latest time at which it can have reached the receiver, or if it is long been matched. */
#define UNSETTLED INT64_MAX
int64_t msg_settled(const struct pending_msg *msg);
void route_hide(struct src_queue *source, enum length length, int64_t time);
void route_doubt(struct src_queue *source);
void inbox_doubt(struct rx_ctx *rx);
/* Drops one that a receive may still take, and notes that the lanes lack it. */
void msg_hide(struct pending_msg *msg);
struct ambiguous_set *ghosts_of(const struct rx_ctx *rx, const struct match_event *receive);
/* The receive has taken one of the candidates, or of the ghosts. */
void ghosts_absorb(struct rx_ctx *rx, const struct match_event *receive);
void ghosts_remove(struct rx_ctx *rx, struct ambiguous_set *ambiguous);

/* choice.c: returns false if more must be seen first, which it never does when `now`. */
bool choice_make(struct rx_ctx *rx, const struct match_event *receive, bool now);

/* deliver.c */
void deliver(struct pending_msg *msg, const struct match_event *receive);
void requests_add(struct src_queue *source, const struct match_event *arrival);
void requests_free(struct src_queue *source);

/* leftovers.c */
void leftovers_doubt(struct rx_ctx *rx, uint64_t tag);
void leftovers_tell(const struct src_queue *source);

/* labels.c: gives packets the ID of their message. */
void labels_name(struct src_queue *source, const struct match_event *send);
void labels_take(struct src_queue *source, const struct match_event *packet);
void labels_finish(struct rx_ctx *rx);

#endif /* MATCH_MATCHER_H */
