/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The matcher's data structures. A matcher has an rx_ctx for each receiving endpoint. An rx_ctx has
 * a src_queue for each sender, and a src_queue has a tag_queue for each tag. A tag_queue is a FIFO
 * of pending_msg. Only this directory includes this file.
 */

#ifndef MATCH_STATE_H
#define MATCH_STATE_H

#include <sys/queue.h>

#include "model/clock/senders.h"
#include "model/match/event.h"
#include "model/sink/emitter.h"

/* How a message is delivered. After a loss, different evidence applies to each class. */
enum size_class {
	/* The sender pushes all of the data, whether or not a receive is posted. */
	SIZE_SHORT,
	/* The data moves only once a receive has matched, by CTS or by RDMA read. */
	SIZE_LONG,
	SIZE_CLASSES,
};

/* When the receiver polled a packet. */
struct packet_poll {
	/* NO_TIME if the trace does not show the packet. */
	int64_t time;
	/* The receiver's last gap between polls before then. */
	int64_t gap_begin, gap_end;
};

static inline struct packet_poll packet_poll_of(const struct match_event *event)
{
	return (struct packet_poll){ event->packet_time, event->gap_begin, event->gap_end };
}

/* A message whose receive has not been found yet. Its send, its arrival or both have been seen. */
struct pending_msg {
	/* In `queue`, or in the source's `in_flight` while `queue` is NULL. */
	TAILQ_ENTRY(pending_msg) link;
	struct src_queue *source;
	struct tag_queue *queue;
	/* Its MATCH_SEND has been seen, and `send` is valid. */
	bool has_send;
	/* Its MATCH_ARRIVAL has been seen, and the three members from `first_packet` are valid. */
	bool has_arrival;
	/* The keys under which matcher.msgs has it: its msg_id, and its send's number. */
	bool is_indexed_by_id, is_indexed_by_op;
	/* Its send has only a lower bound in `msg_id`, and no arrival yet: see unplaced.h. */
	bool is_unplaced;
	/* Its send may be that of another message with the same tag. */
	bool has_uncertain_send;
	/* The send completed in error. */
	bool failed;
	/* A later message of its queue may have been forgotten. */
	bool precedes_missing;
	/* An enum protocol. */
	uint8_t protocol;
	uint32_t msg_id;
	/* src_epoch() when it was created, or when it entered `queue`. */
	uint32_t epoch;
	struct packet_poll first_packet;
	/* When the provider could match it, which is once all lower msg_ids had arrived. */
	int64_t matchable_at;
	/* When its latest request packet was handled. */
	int64_t last_packet_at;
	/* When the send completed, plus the clock error and any cq_lag_max(); or NO_TIME. */
	int64_t send_end;
	/* The same, without those. */
	int64_t completed_at;
	struct match_event send;
};

TAILQ_HEAD(pending_msg_list, pending_msg);

/* The messages from one source with one tag, in the order in which receives take them. */
struct tag_queue {
	struct pending_msg_list msgs;
	/* In the source's `queues`. */
	LIST_ENTRY(tag_queue) link;
	struct src_queue *source;
	uint64_t tag;
	/* An enum traffic. */
	uint8_t traffic;
	/* The src_epoch() in which resync.c proved the queue's contents right, or 0. */
	uint32_t synced_epoch;
	/* How many of its first messages may have been taken by receives that cannot be joined. */
	uint32_t maybe_taken;
};

/* All that one sender has sent to one receiver. */
struct src_queue {
	struct rx_ctx *rx;
	/* The sender's peer number. */
	uint32_t peer;
	/* NULL if the sender is not in the trace. */
	const struct endpoint *sender;
	/* In the receiver's `sources`, and in its `active`. */
	LIST_ENTRY(src_queue) link, active_link;
	LIST_HEAD(, tag_queue) queues;
	/* The number of messages in all of `queues`. */
	size_t queued_count;
	/* Sends with a msg_id whose arrival has not been seen yet. */
	struct pending_msg_list in_flight;
	/* Some send has been added to `in_flight` with `is_unplaced`. */
	bool had_unplaced;
	/* The error between the sender's clock and the receiver's. */
	struct clock_bound clock_bound;
	/* Some message has not gone through shm. */
	bool uses_nic;
	/* There have been sends, and all had MATCH_MAYBE_SHM. */
	bool maybe_shm;
	/* Several threads send, so their events need not be in the order of their calls. */
	bool is_threaded;
	/* Some message has arrived or been joined. */
	bool has_delivered;
	/* The latest start of a send. */
	int64_t last_send_begin;
	/* The sender's latest loss of events that has invalidated the queues, or NO_TIME. */
	int64_t sender_lost_at;

	/* Owned by loss.c. */
	struct {
		/* Rises whenever this source's queues may have become wrong. */
		uint32_t epoch;
		/* Every message that the queues lack had been delivered by then; or NO_TIME. */
		int64_t missing_until[SIZE_CLASSES];
	} loss;

	/* Owned by write_packets.c. */
	struct {
		TAILQ_HEAD(, write_packet) list;
		size_t count;
	} write_packets;
};

/* One receiving endpoint. */
struct rx_ctx {
	struct matcher *matcher;
	const struct endpoint *endpoint;
	LIST_HEAD(, src_queue) sources;
	/* The sources whose `queued_count` is not 0. */
	LIST_HEAD(, src_queue) active;
	/* Caches the latest result of src_queue_get(). */
	struct src_queue *last_source;
	/* The number of pending messages, and how many of them are in a tag queue. */
	size_t msg_count, queued_count;
	/* The number of tag queues that are empty, and are kept for their `synced_epoch`. */
	size_t empty_queue_count;
	/* When the endpoint was closed, or TIME_MAX. */
	int64_t closed_at;

	/* Owned by receive.c: completed receives that cannot be decided yet, oldest first. */
	struct {
		STAILQ_HEAD(, deferred_recv) list;
		size_t count;
		/* The last packet before the latest gap in the receiver's events, or 0. */
		int64_t arrivals_complete_until;
	} deferred;

	/* Owned by ambiguous.c. */
	LIST_HEAD(, ambiguous_set) ambiguous;

	/* Owned by loss.c. */
	struct {
		/* Rises whenever the queues of all sources may have become wrong. */
		uint32_t epoch;
		/* This epoch, or that of some source, has risen. */
		bool was_invalidated;
		/* A receive that was posted by then cannot resynchronise a queue. Or NO_TIME. */
		int64_t invalidated_at;
		/* The maximum of the sources' `missing_until`. */
		int64_t missing_until[SIZE_CLASSES];
		/* When the latest receive completed whose message may still be queued; or NO_TIME.
		 */
		int64_t unjoined_at;
		struct sender_gaps gaps;
	} loss;

	/* Owned by packet_ids.c, oldest first. */
	struct {
		STAILQ_HEAD(, id_entry) list;
		size_t count;
	} id_entries;
};

struct matcher {
	const struct job *job;
	const struct clocks *clocks;
	const struct emitter *emitter;
	/* The time of the latest event. */
	int64_t now;
	/* Some host is known to have lost events. */
	bool is_lossy;
	/* Those events may be from other times than the hosts' `gaps`. */
	bool has_unplaced_losses;
	/* Holds each rx_ctx and src_queue. */
	struct arena arena;
	/* By endpoint number. An element is NULL until its endpoint has an event. */
	struct rx_ctx **rx_ctxs;
	/* Of src_queue, tag_queue and pending_msg. queues.h has their keys. */
	struct hash_table sources, queues, msgs;
	/* Of ambiguous_set, by receiver, kind of traffic, tag and perhaps data. */
	struct hash_table ambiguous;
	/* Of id_entry, by source and msg_id. */
	struct hash_table id_entries;
	/* The result of the latest search_collect(): messages that the receive may have taken. */
	struct pending_msg **candidates;
	size_t candidate_count, candidate_capacity;
};

/* 0 while the source's queues are known to be right. Rises with each loss that concerns them. */
static inline uint32_t src_epoch(const struct src_queue *source)
{
	return source->loss.epoch + source->rx->loss.epoch;
}

/* How far the sender's clock may be off from the receiver's at `time`, in ns. */
static inline int64_t src_clock_error(const struct src_queue *source, int64_t time)
{
	if (source->clock_bound.at[0] == 0)
		return 0;
	return clocks_error(source->rx->matcher->clocks, &source->clock_bound, time);
}

#endif /* MATCH_STATE_H */
