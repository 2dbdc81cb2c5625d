/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns one host's events, in order of time, into operations, packets and halves. A scribe has a
 * port for each endpoint, that a channel for each peer, and a call for each pending operation.
 */

#ifndef MODEL_SCRIBE_H
#define MODEL_SCRIBE_H

#include <stdlib.h>
#include <sys/queue.h>

#include "model/half.h"

struct call;
TAILQ_HEAD(calls, call);

/* An operation that is pending, or that a half has yet to tell of. */
struct call {
	struct op op;
	struct port *port;
	/* NULL for a receive from anyone, and where the peer is not known. */
	struct channel *channel;
	uint64_t data;
	int64_t returned, seen_pending;
	/* It has not ended. */
	bool open;
	/* It can be found by its number. */
	bool indexed;
	/* It is in the lists below, which keep it too. */
	bool listed;
	/* A send is in its channel's `sends`. A receive is in that or the port's `open_to_all`, and
	 * in `receives`. */
	TAILQ_ENTRY(call) near, far;

	/* Of a send: its place among those that use up a msg_id. A half has gone without its
	 * packet. */
	uint32_t ordinal;
	bool told, overlaps;
	/* Its end can tell the joiner something. */
	bool end_matters;

	/* Of a receive: what it asks for. Once it has a message, what it got. */
	uint8_t traffic, half_flags;
	bool ended;
	/* It has held up too many that are from anyone. */
	bool is_passed;
	/* The key that it is counted under, while the port counts patterns. */
	uint64_t pattern;
	uint64_t tag, ignore, len, received;
	struct channel *source;
	int64_t asked, end, idle, awaited;
	/* Its process's latest before it began, or for a receive before it ended. */
	struct span pause;
	/* Of a receive: its process's latest before it began. */
	struct span post_pause;
	struct arrival {
		int64_t time, gap_begin, gap_end;
	} arrival;
	/* Receives that have ended, and wait for this one. */
	struct call *waiters, *next_waiter;
	/* A peek chooses a message, and a claim takes it. Each has the number of the other. */
	uint64_t peek, claim;
};

/* An endpoint's dealings with one peer. */
struct channel {
	struct port *port;
	uint32_t peer;
	/* NULL for a stranger. */
	const struct endpoint *endpoint;
	SLIST_ENTRY(channel) link;

	/*
	 * Those whose first packet has not been seen. A send's msg_id is `base` plus its ordinal.
	 */
	struct calls sends;
	uint32_t send_count, ordinals, base;
	bool anchored;
	/* The peer is on this NIC; packets go there all the same. */
	bool is_near, by_device;
	int64_t last_returned;

	/* The provider's window, which puts requests back in order: the next msg_id, and those
	 * beyond. */
	uint32_t expected, held;
	int64_t held_since;
	bool expects, unsure;

	struct calls receives;

	/* Operations that were accepted for the peer; when its handshake came, or 0. */
	uint64_t posts;
	int64_t greeted;
	/* Packets in a row that it was not ready for. */
	uint64_t rebuffs;
	struct span rebuffed;
};

/* Packets without a header, which complete receives in the order in which they came. */
struct bare_packets {
	STAILQ_HEAD(, bare_packet) list;
	size_t count;
	bool trusted;
};

#define MASKS_MAX 8

/* An endpoint, or a queue whose events name no endpoint. */
struct port {
	struct scribe *scribe;
	uint32_t id;
	/* A stand-in, with the number ANYONE, if the setup lacks it. */
	const struct endpoint *endpoint;
	/* Where the writes of peers to it are joined. */
	struct port *first_on_queue;
	/* The next with the same address vector. */
	struct port *next_user;
	const struct span *gap;
	struct pace *pace;
	/* Of sends and of receives, while they go on. */
	struct incident spins[2];
	SLIST_HEAD(, channel) channels;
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
	bool threaded, just_spun, sends_to_itself;
	/* The latest efa:wait_peek said that its run goes on. */
	bool is_peeking;
	/* Which kinds there have been. */
	enum {
		WITH_DATA = 1,
		WITHOUT_DATA = 2
	} tagged_sends;

	struct calls receives, open_to_all;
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
	struct bare_packets bare[2];
	int64_t forgot_arrivals;

	/* What packet_source has said of the next packet. */
	uint64_t source_gid;
	uint32_t source_qkey, source_seq;
	/* A finished RDMA read, which the next packet may name the message of. */
	struct row *read;

	/* The latest of each lookup. */
	struct way *by_address, *by_packet;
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

#define RECENT_PORTS 64

struct scribe {
	const struct job *job;
	const struct host *host;
	const struct host_clock *clock;
	struct outlet outlet;
	struct tally tally;
	struct halves *halves;
	/* The model's, and one for all processes that the setup lacks. */
	struct pace *paces, nobodys_pace;
	/* The time of the event in hand. It never goes back. */
	int64_t now;
	/* When the host reached its size limit, or INT64_MAX once that has been dealt with. */
	int64_t limited;
	bool told_of_loss;

	struct arena arena;
	struct port **ports;
	size_t port_count;
	/* By the low bits of their ID. */
	struct port *recent_ports[RECENT_PORTS];
	/* Freed ones, linked by `next_waiter`. */
	struct call *spare_calls;
	/* By enum thing: those that are kept in the arena, and those that are each allocated. */
	struct hash_table things, passing;
	/* By the ID of a port or a domain, and their own number. */
	struct hash_table calls, rows, regions;
	/* By port and pattern, a count in place of an item. */
	struct hash_table patterns;
	/* By port and `wr`, the channel of a packet for a peer that was not ready. */
	struct hash_table retries;
	struct classic *classic;
};

static inline uint64_t thing_key(enum thing kind, uint32_t id)
{
	return (uint64_t)kind << 32 | id;
}

/* For the things of one channel. */
static inline uint64_t channel_key(const struct channel *channel, uint32_t number)
{
	return (uint64_t)channel->peer << 32 | number;
}

/*
 * A moment that an event gives in the cycles of its clock. Only a damaged one is still to come, and
 * all that adds up stretches of time relies on there being none.
 */
static inline int64_t moment(const struct scribe *scribe, const struct event *event,
			     uint64_t cycles)
{
	int64_t time =
		clock_align(scribe->clock, ctf_clock_ns(event->raw->class->stream->clock, cycles));

	return time < scribe->now ? time : scribe->now;
}

static inline int64_t moment32(const struct scribe *scribe, const struct event *event)
{
	return moment(scribe, event,
		      late_cycles(event_cycles(event), field(event, F_time32),
				  has_field(event, F_time_high), field(event, F_time_high)));
}

/* What the fields `time` and `duration` say. */
static inline struct span span_of(const struct scribe *scribe, const struct event *event)
{
	uint64_t time = field(event, F_time);
	int64_t begin = moment(scribe, event, time),
		end = moment(scribe, event, time + event_duration(event));

	return (struct span){ begin, end > begin ? end : begin };
}

static inline struct pace *pace_of(struct scribe *scribe, const struct process *process)
{
	return process->number ? &scribe->paces[process->number] : &scribe->nobodys_pace;
}

/* scribe.c */
void scribe_take(struct scribe *scribe, const struct event *event);
void scribe_finish(struct scribe *scribe);
/* Returns one that has no packet, for the caller to fill in before it asks for another. */
struct half *half_add(struct scribe *scribe, enum half_kind kind, uint32_t to, uint32_t from);
/* The endpoint's events have a hole: in what it sent, in what it received, or in both. */
void port_lost(struct port *port, bool sending, bool receiving);

/* ports.c. Each returns NULL where the trace does not say who the peer is. */
struct port *port_find(struct scribe *scribe, uint32_t id, const struct event *event);
struct channel *channel_at_address(struct port *port, const struct event *event, uint32_t address);
struct channel *channel_of_packet(struct port *port, const struct event *event);
void ports_remove_address(struct scribe *scribe, const struct event *event);
/* An operation has named the peer of this packet. */
void channel_confirm(struct channel *channel, const struct event *event);

static inline struct port *port_with(struct scribe *scribe, uint32_t id, const struct event *event)
{
	struct port **recent = &scribe->recent_ports[id % RECENT_PORTS];

	if (!*recent || (*recent)->id != id)
		*recent = port_find(scribe, id, event);
	return *recent;
}

/* calls.c */
void calls_begin(struct port *port, const struct event *event);
void calls_end(struct port *port, const struct event *event);
void calls_pending(struct port *port, const struct event *event);
void calls_finish(struct scribe *scribe);
struct call *call_numbered(const struct port *port, uint32_t op);
/* Frees it once nothing keeps it. */
void call_release(struct call *call);

/* races.c: the order of two threads' calls for one tag is not known. */
void races_note(const struct call *call);
bool races_involve(const struct call *call);

/* What a completion says. */
struct ending {
	uint64_t op, tag, data, len, context;
	struct channel *channel;
	int64_t time;
	int32_t status, vendor;
	uint16_t flags;
	uint8_t kind;
	bool remote_write;
};

/* sending.c */
void sending_begin(struct call *call);
/* Returns the packet's channel, and sets `*first` to the number of the operation that it starts. */
struct channel *sending_post(struct port *port, const struct event *event, uint64_t *first);
/* `call` is NULL if its start is not in the trace. */
void sending_end(struct port *port, struct call *call, const struct ending *ending);
void sending_failure(struct port *port, const struct event *event);
void sending_forget(struct channel *channel);

/* arriving.c */
struct channel *arriving_packet(struct port *port, const struct event *event);
/* Returns the channel of the packet that this completion comes from, if that is known. */
struct channel *arriving_completed(struct port *port, const struct ending *ending, int64_t idle,
				   struct arrival *arrival);
void arriving_restart(struct channel *channel);
void arriving_forget(struct port *port);

/* receiving.c */
void receiving_begin(struct call *call);
void receiving_end(struct port *port, struct call *call, const struct ending *ending);
void receiving_forget(struct port *port);

/* packets.c: rows, for a sink that wants them. */
void packets_take(struct port *port, const struct event *event, struct channel *channel,
		  uint64_t first);
void packets_finish(struct scribe *scribe);

/* incidents.c, for a sink that wants them. */
void incidents_of_op(struct port *port, const struct event *event);
void incidents_of_packet(struct port *port, const struct event *event, struct channel *channel);
void incidents_of_pin(struct scribe *scribe, const struct event *event);
/* Tells of what has not ended, or whose end may be lost. */
void incidents_finish(struct port *port, bool was_seen_to_the_end);

/* regions.c */
void regions_take(struct scribe *scribe, const struct event *event);
void regions_finish(struct scribe *scribe);

/* classic.c */
void classic_take(struct scribe *scribe, const struct event *event);
void classic_finish(struct scribe *scribe);

#endif /* MODEL_SCRIBE_H */
