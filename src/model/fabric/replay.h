/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns one host's events, in order of time, into operations, packets and halves. A scribe has a
 * port for each endpoint, that a channel for each peer, and a call for each pending operation.
 */

#ifndef FABRIC_REPLAY_H
#define FABRIC_REPLAY_H

#include <stdlib.h>
#include <sys/queue.h>

#include "model/match/event.h"
#include "model/runtime/runtimes.h"
#include "model/sink/activity.h"
#include "model/sink/emitter.h"

/* The `kind` of the rules in replay.c and regions.c. */
enum event_kind {
	EV_BEGIN,
	EV_REFUSED,
	EV_CANCEL,
	EV_END,
	EV_ERROR,
	EV_REMOTE_WRITE,
	EV_PEEKS,
	EV_BUSY,
	EV_POST,
	EV_DONE,
	EV_ARRIVAL,
	EV_SOURCE,
	EV_FAILURE,
	EV_GAP,
	EV_IDLE,
	EV_BLOCK,
	EV_REGION,
	EV_REGION_CLOSED,
};

struct pending_op;
TAILQ_HEAD(pending_list, pending_op);

/* An operation that is pending, or that a half has yet to tell of. */
struct pending_op {
	struct op op;
	struct ep_state *ep;
	/* NULL for a receive from anyone, and where the peer is not known. */
	struct peer_state *peer;
	uint64_t data;
	int64_t returned, seen_pending;
	/* It has not ended. */
	bool open;
	/* It can be found by its number. */
	bool is_indexed;
	/* It is in the lists below, which keep it too. */
	bool is_queued;
	/* A send is in its channel's `sends`. A receive is in that or the port's `open_to_all`, and
	 * in `receives`. */
	TAILQ_ENTRY(pending_op) near, far;

	/* Of a send: its place among those that use up a msg_id. A half has gone without its
	 * packet. */
	uint32_t ordinal;
	bool is_emitted, overlaps;
	/* Its end can tell the joiner something. */
	bool end_matters;

	/* Of a receive: what it asks for. Once it has a message, what it got. */
	uint8_t traffic, match_flags;
	bool ended;
	/* It has held up too many that are from anyone. */
	bool is_passed;
	/* The key that it is counted under, while the port counts patterns. */
	uint64_t pattern;
	uint64_t tag, ignore, len, received;
	struct peer_state *source;
	int64_t asked, end, idle, awaited;
	/* Its process's latest before it began, or for a receive before it ended. */
	struct span pause;
	/* Of a receive: its process's latest before it began. */
	struct span post_pause;
	struct arrival {
		int64_t time, gap_begin, gap_end;
	} arrival;
	/* Receives that have ended, and wait for this one. */
	struct pending_op *waiters, *next_waiter;
	/* A peek chooses a message, and a claim takes it. Each has the number of the other. */
	uint64_t peek, claim;
};

/* An endpoint's dealings with one peer. */
struct peer_state {
	struct ep_state *ep;
	uint32_t number;
	/* NULL for a stranger. */
	const struct endpoint *endpoint;
	SLIST_ENTRY(peer_state) link;

	/*
	 * Those whose first packet has not been seen. A send's msg_id is `base` plus its ordinal.
	 */
	struct pending_list sends;
	uint32_t send_count, ordinals, base;
	bool anchored;
	/* The peer is on this NIC; packets go there all the same. */
	bool may_use_shm, uses_nic;
	int64_t last_returned;

	/* The provider's window, which puts requests back in order: the next msg_id, and those
	 * beyond. */
	uint32_t expected, held;
	int64_t held_since;
	bool expects, unsure;

	struct pending_list receives;

	/* Operations that were accepted for the peer; when its handshake came, or 0. */
	uint64_t posts;
	int64_t handshake_time;
	/* Packets in a row that it was not ready for. */
	uint64_t rnr_count;
	struct span rnr_span;
};

/* Packets without a header, which complete receives in the order in which they came. */
struct headerless_queue {
	STAILQ_HEAD(, headerless_packet) list;
	size_t count;
	bool trusted;
};

#define MASKS_MAX 8

/* An endpoint, or a queue whose events name no endpoint. */
struct ep_state {
	struct host_replay *replay;
	uint32_t id;
	/* A stand-in, with the number PEER_UNSPEC, if the setup lacks it. */
	const struct endpoint *endpoint;
	/* Where the writes of peers to it are joined. */
	struct ep_state *first_on_cq;
	/* The next with the same address vector. */
	struct ep_state *next_user;
	const struct span *gap;
	struct activity *activity;
	/* Of sends and of receives, while they go on. */
	struct incident spins[2];
	SLIST_HEAD(, peer_state) peers;
	bool closed;

	uint32_t op_seq, packet_seq;
	/* Each is from before a size limit, and may have wrapped around since. */
	bool is_op_seq_stale, is_packet_seq_stale;
	/* The latest operation that began, and the first since events were lost, or 0. */
	uint64_t op, op_after_loss;
	/* How many receives have been seen to begin. */
	uint64_t receives_begun;
	int64_t latest_event, latest_packet, lost_at;
	int32_t tid;
	bool is_threaded, just_spun, sends_to_itself;
	/* The latest efa:wait_peek said that its run goes on. */
	bool is_peeking;
	/* Which kinds there have been. */
	enum {
		WITH_DATA = 1,
		WITHOUT_DATA = 2
	} tagged_sends;

	struct pending_list receives, open_to_all;
	size_t parked;
	/* The receives up to this one have no place in those lists. */
	uint64_t forgotten_up_to;
	/*
	 * How many are listed. Once that is many: their masks, and whether `patterns` counts them.
	 */
	size_t receive_count, mask_count;
	uint64_t masks[MASKS_MAX];
	bool counts_patterns;
	/* The buffer for many messages that was last given back. */
	struct op released;
	/* Of a port with threads; see races.c. */
	struct races *races;
	/* The latest completion; the latest moment at which nothing was waiting to be completed. */
	int64_t latest_end, idle;
	/* For sends, and for writes. */
	struct headerless_queue headerless[2];
	int64_t forgot_arrivals;

	/* What packet_source has said of the next packet. */
	uint64_t source_gid;
	uint32_t source_qkey, source_seq;
	/* A finished RDMA read, which the next packet may name the message of. */
	struct tracked_packet *read;

	/* The latest of each lookup. */
	struct peer_cache *by_address, *by_packet;
};

/* The first word of a key of scribe.things, with the ID of the port or the domain below it. */
enum thing {
	THING_PORT,
	THING_CHANNEL,
	THING_ADDRESS_WAY,
	THING_PACKET_WAY,
	THING_GAP,
	/* By its table. */
	THING_USERS,
	THING_EARLY_END,
	THING_CLAIM,
	THING_HELD,
	THING_CLOSED,
	/* This and the next three. */
	THING_ALIAS,
};

#define RECENT_EPS 64

struct host_replay {
	const struct job *job;
	const struct host *host;
	const struct host_clock *clock;
	struct emitter emitter;
	struct traffic_counts counts;
	/* Where its match events go. */
	struct buffer *output;
	/* The model's, and one for all processes that the setup lacks. */
	struct activity *activities, unknown_activity;
	/* The time of the event in hand. It never goes back. */
	int64_t now;
	/* When the host reached its size limit, or INT64_MAX once that has been dealt with. */
	int64_t limited;
	bool has_emitted_loss;

	struct arena arena;
	struct ep_state **eps;
	size_t ep_count;
	/* By the low bits of their ID. */
	struct ep_state *recent_eps[RECENT_EPS];
	/* Freed ones, linked by `next_waiter`. */
	struct pending_op *free_ops;
	/* By enum thing: those that are kept in the arena, and those that are each allocated. */
	struct hash_table things, passing;
	/* By the ID of a port or a domain, and their own number. */
	struct hash_table calls, rows, regions;
	/* By port and pattern, a count in place of an item. */
	struct hash_table patterns;
	/* By port and `wr`, the channel of a packet for a peer that was not ready. */
	struct hash_table retries;
	struct upstream *upstream;
};

static inline uint64_t thing_key(enum thing kind, uint32_t id)
{
	return (uint64_t)kind << 32 | id;
}

/* For the things of one channel. */
static inline uint64_t peer_key(const struct peer_state *peer, uint32_t number)
{
	return (uint64_t)peer->number << 32 | number;
}

/*
 * A moment that an event gives in the cycles of its clock. Only a damaged one is still to come, and
 * all that adds up stretches of time relies on there being none.
 */
static inline int64_t past_time(const struct host_replay *replay, const struct event *event,
				uint64_t cycles)
{
	int64_t time = clock_align(replay->clock, cycles_to_host_time(event, cycles));

	return time < replay->now ? time : replay->now;
}

static inline int64_t event_start_time(const struct host_replay *replay, const struct event *event)
{
	return past_time(replay, event,
			 cycles_from_time32(event_cycles(event), field(event, F_time32),
					    has_field(event, F_time_high),
					    field(event, F_time_high)));
}

/* What the fields `time` and `duration` say. */
static inline struct span event_span(const struct host_replay *replay, const struct event *event)
{
	uint64_t time = field(event, F_time);
	int64_t begin = past_time(replay, event, time),
		end = past_time(replay, event, time + field_duration(event));

	return (struct span){ begin, end > begin ? end : begin };
}

static inline struct activity *activity_of(struct host_replay *replay,
					   const struct process *process)
{
	return process->number ? &replay->activities[process->number] : &replay->unknown_activity;
}

/* scribe.c */
void replay_bind(struct binder *binder, const struct job *job, const struct emitter *emitter);
void replay_open(struct host_replay *replay, const struct host *host, const struct clocks *clocks,
		 struct emitter emitter, struct activity *activities, struct buffer *output);
void replay_event(struct host_replay *replay, const struct event *event);
void replay_finish(struct host_replay *replay);
/* Returns one that has no packet, for the caller to fill in before it asks for another. */
struct match_event *match_event_add(struct host_replay *replay, enum match_kind kind, uint32_t to,
				    uint32_t from);
/* The endpoint's events have a hole: in what it sent, in what it received, or in both. */
void ep_lost(struct ep_state *ep, bool sending, bool receiving);

/* ports.c. Each returns NULL where the trace does not say who the peer is. */
struct ep_state *lookup_ep_uncached(struct host_replay *replay, uint32_t id,
				    const struct event *event);
struct peer_state *lookup_av_peer(struct ep_state *ep, const struct event *event, uint32_t address);
struct peer_state *lookup_packet_peer(struct ep_state *ep, const struct event *event);
void ports_remove_address(struct host_replay *replay, const struct event *event);
/* An operation has named the peer of this packet. */
void lookup_confirm_peer(struct peer_state *peer, const struct event *event);

static inline struct ep_state *lookup_ep(struct host_replay *replay, uint32_t id,
					 const struct event *event)
{
	struct ep_state **recent = &replay->recent_eps[id % RECENT_EPS];

	if (!*recent || (*recent)->id != id)
		*recent = lookup_ep_uncached(replay, id, event);
	return *recent;
}

/* calls.c */
void ops_start(struct ep_state *ep, const struct event *event);
void ops_complete(struct ep_state *ep, const struct event *event);
void ops_confirm_pending(struct ep_state *ep, const struct event *event);
void ops_finish(struct host_replay *replay);
struct pending_op *pending_op_find(const struct ep_state *ep, uint32_t op);
/* Frees it once nothing keeps it. */
void pending_op_release(struct pending_op *pending);

/* races.c: the order of two threads' calls for one tag is not known. */
void races_record(const struct pending_op *pending);
bool races_involve(const struct pending_op *pending);

/* What a completion says. */
struct completion {
	uint64_t op, tag, data, len, context;
	struct peer_state *peer;
	int64_t time;
	int32_t status, vendor;
	uint16_t flags;
	uint8_t kind;
	bool remote_write;
};

/* sending.c */
void sends_start(struct pending_op *pending);
/* Returns the packet's channel, and sets `*first` to the number of the operation that it starts. */
struct peer_state *sends_packet_posted(struct ep_state *ep, const struct event *event,
				       uint64_t *first);
/* `call` is NULL if its start is not in the trace. */
void sends_complete(struct ep_state *ep, struct pending_op *pending,
		    const struct completion *completion);
void sends_packet_failed(struct ep_state *ep, const struct event *event);
void sends_flush(struct peer_state *peer);

/* arriving.c */
struct peer_state *arriving_packet(struct ep_state *ep, const struct event *event);
/* Returns the channel of the packet that this completion comes from, if that is known. */
struct peer_state *headerless_take(struct ep_state *ep, const struct completion *completion,
				   int64_t idle, struct arrival *arrival);
void reorder_restart(struct peer_state *peer);
void loss_of_arrivals(struct ep_state *ep);

/* receiving.c */
void recvs_start(struct pending_op *pending);
void recvs_complete(struct ep_state *ep, struct pending_op *pending,
		    const struct completion *completion);
void recv_queue_flush(struct ep_state *ep);

/* packets.c: rows, for a sink that wants them. */
void packets_take(struct ep_state *ep, const struct event *event, struct peer_state *peer,
		  uint64_t first);
void packets_finish(struct host_replay *replay);

/* incidents.c, for a sink that wants them. */
void incidents_of_op(struct ep_state *ep, const struct event *event);
void incidents_of_packet(struct ep_state *ep, const struct event *event, struct peer_state *peer);
void incidents_device_mr(struct host_replay *replay, const struct event *event);
/* Tells of what has not ended, or whose end may be lost. */
void incidents_flush(struct ep_state *ep, bool was_seen_to_the_end);

/* regions.c */
extern const struct event_source region_source;
void regions_finish(struct host_replay *replay);

/* classic.c */
extern const struct event_source upstream_source;
void upstream_finish(struct host_replay *replay);

#endif /* FABRIC_REPLAY_H */
