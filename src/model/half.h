/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What one host knows of a message. Hosts are read apart and give halves; the halves for one
 * receiving endpoint meet in one joiner, in order of time.
 */

#ifndef MODEL_HALF_H
#define MODEL_HALF_H

#include "model/model.h"

/* By when a packet that has left is taken to have arrived. */
#define QUIET_NS 10000000

/* A message up to this size is one packet, or one copy, on every path. */
#define EAGER_MAX 4096

enum half_kind {
	HALF_SEND,
	/* Of a send, where that can tell something: it failed, is long, or has no header. */
	HALF_SEND_END,
	/* A request packet, once the provider would match it. A further one of the same message. */
	HALF_ARRIVAL,
	HALF_MORE,
	/* A receive that has ended, after each earlier one that could have taken its message. */
	HALF_RECEIVE,
	/* The receiver has lost events: about one peer, or about ANYONE, and then `packet` is its
	 * last before. */
	HALF_LOSS,
	/* Goes to every joiner, once for each host that has lost events. */
	HALF_LOSSY,
	HALF_CLOSED,
	HALF_PACKET,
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
	HALF_NUMBERED = 0x1,
	HALF_DATA = 0x2,
	/* A send to the same NIC, so far with no sign that packets go there. */
	HALF_SHM = 0x4,
	/* It may have overtaken others, or been overtaken. */
	HALF_UNORDERED = 0x8,
	/* A receive that stands for the oldest of several, and so takes the first message that
	 * fits. */
	HALF_LOOSE = 0x10,
	HALF_THREADED = 0x20,
	/* An end with an error. A send or a receive that cannot be joined, and is only counted. */
	HALF_FAILED = 0x40,
	/*
	 * A receive that has not waited for an earlier one, whose message would be unlike its own.
	 */
	HALF_PASSING = 0x80,
};

struct half {
	/* When the host could tell of it. */
	int64_t at;
	/* The message's receiver and sender. */
	uint32_t to, from;
	uint8_t kind, traffic, flags;
	/* Of the first packet: its type, and for a write its length and its send_id as `msg_id`. */
	uint8_t type;
	uint16_t packet_len;
	uint8_t protocol;
	/* Why a send cannot be joined. */
	uint8_t cause;
	uint32_t msg_id;
	/* A write's real receiver, where `to` is the first on its queue. */
	uint32_t target;
	uint64_t op, tag, data, len;
	/* When the first packet was posted, or polled, and the gap between polls before that. */
	int64_t packet, gap_begin, gap_end;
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
		struct packet *row;
	};
};

/* Halves go to and fro between two cores' caches. Asking early hides most of that time. */
static inline void half_fetch_ahead(const struct half *half)
{
	uintptr_t ahead = (uintptr_t)half + 16 * sizeof(*half);

	__builtin_prefetch((const void *)ahead, 1);
	__builtin_prefetch((const void *)(ahead + 64), 1);
}

struct halves {
	struct half *each;
	size_t count, room;
};

/* Returns a new last one, for the caller to fill in. */
static inline struct half *halves_push(struct halves *halves)
{
	if (halves->count == halves->room) {
		halves->room = 2 * halves->room + 64;
		halves->each = memory_resize(halves->each, halves->room, sizeof(struct half));
	}
	return &halves->each[halves->count++];
}

/* Where a host or a joiner puts its results. `part` changes from round to round. */
struct outlet {
	const struct sink *sink;
	void *part;
	int64_t begin, end;
};

/* What began at an unknown time counts only where no range was asked for. */
static inline bool outlet_wants(const struct outlet *outlet, int64_t time)
{
	return time >= outlet->begin && time <= outlet->end;
}

static inline void outlet_op(const struct outlet *outlet, const struct op *op)
{
	if (outlet->sink->op && outlet_wants(outlet, op->begin == NO_TIME ? op->end : op->begin))
		outlet->sink->op(outlet->part, op);
}

/* Whatever takes halves. There is one for each share of the receivers. */
struct meeting {
	void *(*open)(const struct model *model, struct outlet *outlet);
	void (*take)(void *state, const struct half *half);
	/* Is called on one thread, for one after the other. */
	void (*close)(void *state, void *arg);
	void *arg;
};

/* rounds.c: reads all hosts side by side, with the team. */
void rounds_run(struct model *model, const struct meeting *meeting, const struct sink *sink,
		void *parts, size_t part_size, unsigned int threads);

/* join.c */
extern const struct meeting joining;

/* sight.c: finds what the clocks are aligned by. Its `arg` is a struct sightings. */
extern const struct meeting sighting;

/* survey.c: finds out who a classic trace's addresses stand for. */
void survey_peers(struct model *model);

#endif /* MODEL_HALF_H */
