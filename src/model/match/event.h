/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What one host knows of a message. Hosts are read apart and give halves; the halves for one
 * receiving endpoint meet in one joiner, in order of time.
 */

#ifndef MATCH_EVENT_H
#define MATCH_EVENT_H

#include "model/pipeline/model.h"

/* By when a packet that has left is taken to have arrived. */
#define DELIVERY_MAX_NS 10000000

/* A message up to this size is one packet, or one copy, on every path. */
#define EAGER_MAX 4096

enum match_kind {
	MATCH_SEND,
	/* Of a send, where that can tell something: it failed, is long, or has no header. */
	MATCH_SEND_END,
	/* A request packet, once the provider would match it. A further one of the same message. */
	MATCH_ARRIVAL,
	MATCH_FURTHER_PACKET,
	/* A receive that has ended, after each earlier one that could have taken its message. */
	MATCH_RECV,
	/* The receiver has lost events: about one peer, or about PEER_UNSPEC, and then `packet` is
	 * its last before. */
	MATCH_RX_LOSS,
	/* Goes to every joiner, once for each host that has lost events. */
	MATCH_HOST_LOSS,
	MATCH_CLOSED,
	MATCH_PACKET,
	/* It went to another member of the team. */
	HALF_GONE,
};

/* Only messages of one kind compete for a receive. The tag of a write is its immediate data. */
enum traffic {
	TRAFFIC_UNTAGGED,
	TRAFFIC_TAGGED,
	TRAFFIC_WRITE,
};

enum {
	/* `msg_id` is known. */
	MATCH_HAS_MSG_ID = 0x1,
	MATCH_HAS_DATA = 0x2,
	/* A send to the same NIC, so far with no sign that packets go there. */
	MATCH_MAYBE_SHM = 0x4,
	/* It may have overtaken others, or been overtaken. */
	MATCH_UNORDERED = 0x8,
	/* A receive that stands for the oldest of several, and so takes the first message that
	 * fits. */
	MATCH_ANY_ORDER = 0x10,
	MATCH_THREADED = 0x20,
	/* An end with an error. A send or a receive that cannot be joined, and is only counted. */
	MATCH_FAILED = 0x40,
	/*
	 * A receive that has not waited for an earlier one, whose message would be unlike its own.
	 */
	MATCH_PASSED_EARLIER = 0x80,
};

struct match_event {
	/* When the host could tell of it. */
	int64_t time;
	/* The message's receiver and sender. */
	uint32_t dst, src;
	uint8_t kind, traffic, flags;
	/* Of the first packet: its type, and for a write its length and its send_id as `msg_id`. */
	uint8_t type;
	uint16_t packet_len;
	uint8_t protocol;
	/* Why a send cannot be joined. */
	uint8_t cause;
	uint32_t msg_id;
	/* A write's real receiver, where `to` is the first on its queue. */
	uint32_t real_dst;
	uint64_t op, tag, data, len;
	/* When the first packet was posted, or polled, and the gap between polls before that. */
	int64_t packet_time, gap_begin, gap_end;
	union {
		struct {
			int64_t begin;
			/* When the sender last found that it had lost events. */
			int64_t lost_at;
			struct span pause;
		} send;
		struct {
			/* The call that chose the message, from start to return; the call that took
			 * it. */
			int64_t begin, returned, asked, end;
			/*
			 * Whatever reached the endpoint before this had been completed; or NO_TIME.
			 */
			int64_t idle;
			/* As in a message. */
			int64_t awaited;
			struct span pause, post_pause;
		} receive;
		/* For the joiner to free. */
		struct packet *packet;
	};
};

/* Halves go to and fro between two cores' caches. Asking early hides most of that time. */
static inline void match_event_prefetch(const struct match_event *match_event)
{
	uintptr_t ahead = (uintptr_t)match_event + 16 * sizeof(*match_event);

	__builtin_prefetch((const void *)ahead, 1);
	__builtin_prefetch((const void *)(ahead + 64), 1);
}

struct match_events {
	struct match_event *each;
	size_t count, room;
};

/* Returns a new last one, for the caller to fill in. */
static inline struct match_event *halves_push(struct match_events *match_events)
{
	if (match_events->count == match_events->room) {
		match_events->room = 2 * match_events->room + 64;
		match_events->each = memory_resize(match_events->each, match_events->room,
						   sizeof(struct match_event));
	}
	return &match_events->each[match_events->count++];
}

/* Where a host or a joiner puts its results. `part` changes from round to round. */
struct emitter {
	const struct sink *sink;
	void *part;
	int64_t begin, end;
};

/* What began at an unknown time counts only where no range was asked for. */
static inline bool emitter_wants(const struct emitter *emitter, int64_t time)
{
	return time >= emitter->begin && time <= emitter->end;
}

static inline void emit_op(const struct emitter *emitter, const struct op *op)
{
	if (emitter->sink->op && emitter_wants(emitter, op->begin == NO_TIME ? op->end : op->begin))
		emitter->sink->op(emitter->part, op);
}

/* Whatever takes halves. There is one for each share of the receivers. */
struct meeting {
	void *(*open)(const struct model *model, struct emitter *emitter);
	void (*take)(void *state, const struct match_event *match_event);
	/* Is called on one thread, for one after the other. */
	void (*close)(void *state, void *arg);
	void *arg;
};

/* rounds.c: reads all hosts side by side, with the team. */
void rounds_run(struct model *model, const struct meeting *meeting, const struct sink *sink,
		void *parts, size_t part_size, unsigned int threads);

/* join.c */
extern const struct meeting joining;

/* sight.c: finds what the clocks are aligned by. Its `arg` is a struct sync_samples. */
extern const struct meeting sighting;

/* survey.c: finds out who a classic trace's addresses stand for. */
void survey_peers(struct model *model);

#endif /* MATCH_EVENT_H */
