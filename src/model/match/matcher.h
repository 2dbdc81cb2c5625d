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

TAILQ_HEAD(pending_msg_list, pending_msg);

/* A message that no receive has been found for yet. It is `sent`, has `arrived`, or both. */
struct pending_msg {
	/* In its lane, or else in its route's `unarrived`. */
	TAILQ_ENTRY(pending_msg) link;
	struct src_queue *source;
	struct tag_queue *queue;
	bool has_send, has_arrival, is_indexed_by_id, is_indexed_by_op, failed;
	uint8_t protocol;
	uint32_t msg_id, epoch;
	/*
	 * Its first packet's poll, and the gap before; when it could be matched; its latest packet.
	 */
	int64_t arrival, gap_begin, gap_end, matchable_at, last_packet_at;
	int64_t send_end;
	struct match_event send;
};

/* The messages of one route with one tag. Receives take them in this order. */
struct tag_queue {
	struct pending_msg_list msgs;
	LIST_ENTRY(tag_queue) link;
	struct src_queue *source;
	uint64_t tag;
	uint8_t traffic;
	/* The epoch in which a receive has shown that the lane holds just what is really there. */
	uint32_t synced_epoch;
	/* Receives of its tag that ended, but could not be given a place among the others. */
	uint32_t maybe_taken;
};

/*
 * Messages that a receive completes with at once, and those that it must fetch from their sender.
 */
enum size_class {
	SIZE_SHORT,
	SIZE_LONG
};

/* From one endpoint to another. */
struct src_queue {
	struct rx_ctx *rx;
	uint32_t peer;
	/* NULL for a stranger. */
	const struct endpoint *sender;
	LIST_ENTRY(src_queue) link, active_link;
	LIST_HEAD(, tag_queue) queues;
	size_t queued_count;
	struct pending_msg_list in_flight;
	struct clock_bound clock_bound;
	bool uses_nic, maybe_shm, is_threaded, has_delivered;
	int64_t last_send_begin, sender_lost_at;
	/* Rises whenever its lanes may have come to differ from the truth. */
	uint32_t epoch;
	/* By then, every message that the lanes lack had reached the receiver. */
	int64_t missing_until[2];
	/* The first packets of emulated writes, with immediate data or not. */
	TAILQ_HEAD(, write_packet) write_packets;
	size_t write_packet_count;
};

struct deferred_recv {
	STAILQ_ENTRY(deferred_recv) link;
	struct match_event match_event;
};

/* Messages of which some have been taken, but it is not known which. All have these length and
 * data. */
struct ambiguous_set {
	LIST_ENTRY(ambiguous_set) link;
	uint64_t tag, len, data, count;
	int64_t delivered_by;
	uint8_t traffic;
	bool has_data;
};

struct rx_ctx {
	struct matcher *matcher;
	const struct endpoint *endpoint;
	/* All, and those that have something in a lane. */
	LIST_HEAD(, src_queue) sources, active;
	struct src_queue *last_source;
	STAILQ_HEAD(, deferred_recv) deferred;
	LIST_HEAD(, ambiguous_set) ambiguous;
	size_t deferred_count, msg_count, queued_count, empty_queue_count;
	/* As in a route, for all of them. */
	uint32_t epoch;
	bool was_invalidated;
	int64_t invalidated_at, missing_until[2];
	/* No arrival before this is missing, unless a loss has been told of. */
	int64_t arrivals_complete_until;
	int64_t closed_at;
	STAILQ_HEAD(, id_entry) id_entries;
	size_t id_entry_count;
};

struct matcher {
	const struct job *job;
	const struct clocks *clocks;
	const struct emitter *emitter;
	int64_t now;
	bool is_lossy;
	struct arena arena;
	/* By endpoint. */
	struct rx_ctx **rx_ctxs;
	/* The keys are in the files that use them. */
	struct hash_table sources, queues, msgs, ambiguous, id_entries;
	/* The messages that a receive may have taken. */
	struct pending_msg **candidates;
	size_t candidate_count, candidate_capacity;
};

static inline uint32_t src_epoch(const struct src_queue *source)
{
	return source->epoch + source->rx->epoch;
}

static inline int64_t src_clock_error(const struct src_queue *source, int64_t time)
{
	return source->clock_bound.at[0] == 0 ?
		       0 :
		       clocks_error(source->rx->matcher->clocks, &source->clock_bound, time);
}

/* matcher.c */
struct matcher *matcher_open(const struct job *job, const struct clocks *clocks,
			     const struct emitter *emitter);
void matcher_take(struct matcher *matcher, const struct match_event *match_event);
void matcher_close(struct matcher *matcher);
struct src_queue *src_queue_get(struct rx_ctx *rx, uint32_t peer);
void unjoined_report(const struct matcher *matcher, enum op_kind kind, enum unjoined_cause cause,
		     int64_t time);

/* lanes.c */
struct tag_queue *tag_queue_find(const struct src_queue *source, enum traffic traffic,
				 uint64_t tag);
struct pending_msg *msg_find_by_id(const struct src_queue *source, uint32_t msg_id);
void msg_on_send(struct src_queue *source, const struct match_event *send);
void msg_on_send_end(struct src_queue *source, const struct match_event *end);
void msg_on_arrival(struct src_queue *source, const struct match_event *arrival);
void msg_on_further_packet(struct src_queue *source, const struct match_event *arrival);
/* Its lane goes too, if that has nothing more to tell. The second counts its send as unjoined. */
void msg_remove(struct pending_msg *msg);
void msg_drop(struct pending_msg *msg, enum unjoined_cause cause);
void drop_msgs(struct src_queue *source, enum unjoined_cause cause);
void src_free_empty_queues(struct src_queue *source);

/* doubt.c */
enum size_class msg_size_class(const struct pending_msg *msg);
enum size_class size_class_of(const struct src_queue *source, uint64_t bytes);
/* The latest time at which it can have reached the receiver, or if it is long been matched. */
#define DELIVERY_UNKNOWN INT64_MAX
int64_t msg_delivered_by(const struct pending_msg *msg);
void loss_add_missing(struct src_queue *source, enum size_class size_class, int64_t time);
void loss_invalidate_source(struct src_queue *source);
void loss_invalidate_rx(struct rx_ctx *rx);
/* Drops one that a receive may still take, and notes that the lanes lack it. */
void loss_forget_msg(struct pending_msg *msg);
struct ambiguous_set *ambiguous_find(const struct rx_ctx *rx, const struct match_event *receive);
/* The receive has taken one of the candidates, or of the ghosts. */
void ambiguous_add_recv(struct rx_ctx *rx, const struct match_event *receive);
void ambiguous_remove(struct rx_ctx *rx, struct ambiguous_set *ambiguous);

/* choice.c: returns false if more must be seen first, which it never does when `now`. */
bool try_match(struct rx_ctx *rx, const struct match_event *receive, bool now);

/* deliver.c */
void message_report(struct pending_msg *msg, const struct match_event *receive);
void write_packets_add(struct src_queue *source, const struct match_event *arrival);
void write_packets_free(struct src_queue *source);

/* leftovers.c */
void unreceived_discount(struct rx_ctx *rx, uint64_t tag);
void unreceived_report(const struct src_queue *source);

/* labels.c: gives packets the ID of their message. */
void packet_ids_on_send(struct src_queue *source, const struct match_event *send);
void packet_ids_on_packet(struct src_queue *source, const struct match_event *packet);
void packet_ids_flush(struct rx_ctx *rx);

#endif /* MATCH_MATCHER_H */
