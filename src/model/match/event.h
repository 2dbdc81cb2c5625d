/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What one host knows about one side of a message. The replay of each host produces these events.
 * The exchange takes all events for one receiving endpoint to one matcher, in order of time.
 */

#ifndef MATCH_EVENT_H
#define MATCH_EVENT_H

#include "model/sink/records.h"

/* A packet is assumed to arrive within this time of its post. */
#define DELIVERY_MAX_NS 10000000

/* On every path, a message up to this size is one packet or one copy. */
#define EAGER_MAX 4096

/*
 * Whether the NIC itself completes both sides of a message or a write, as it delivers it. No
 * message is then unexpected, and one whose send has completed is ahead of any that is sent later.
 */
static inline bool completes_on_delivery(const struct endpoint *receiver)
{
	return receiver->is_direct && receiver->type != ENDPOINT_DGRAM;
}

/* A NIC is assumed to write a message's completion within this time of acknowledging it. */
#define CQ_LAG_MAX_NS 50000

/* The same for one receiver. Under data path direct, a thread of the software device does that. */
static inline int64_t cq_lag_max(const struct endpoint *receiver)
{
	return receiver->domain->software && receiver->packets >= PACKETS_DIRECT ? DELIVERY_MAX_NS :
										   CQ_LAG_MAX_NS;
}

enum match_kind {
	/* A send, or a write with immediate data. */
	MATCH_SEND,
	/* A send's completion, where that helps: the send failed, is long, or had no header. */
	MATCH_SEND_END,
	/* A message's first request packet, at the time when the provider would match it. */
	MATCH_ARRIVAL,
	/* A further request packet of the same message. */
	MATCH_FURTHER_PACKET,
	/*
	 * A completed receive. It follows each earlier receive that could have taken its message.
	 */
	MATCH_RECV,
	/*
	 * The receiver's events have a gap. If `src` is PEER_UNSPEC, it concerns all sources, and
	 * `packet_time` is that of the receiver's last packet before the gap.
	 */
	MATCH_RX_LOSS,
	/*
	 * Some sender on a host has lost events outside that host's `gaps`. It goes to every
	 * matcher, once for each host.
	 */
	MATCH_HOST_LOSS,
	/* The receiver has closed its endpoint. */
	MATCH_CLOSED,
	/* A packet for a sink, which the matcher must first give the ID of its message. */
	MATCH_PACKET,
};

/* Only messages of one kind compete for a receive. A write's immediate data serves as its tag. */
enum traffic {
	TRAFFIC_UNTAGGED,
	TRAFFIC_TAGGED,
	TRAFFIC_WRITE,
};

enum match_flag {
	MATCH_HAS_MSG_ID = 0x1,
	/* The message has immediate data. */
	MATCH_HAS_DATA = 0x2,
	/* A send within a node, to a peer for which no packet has gone through the NIC so far. */
	MATCH_MAYBE_SHM = 0x4,
	/* The message may have overtaken others, or been overtaken. */
	MATCH_UNORDERED = 0x8,
	/*
	 * The completion may belong to another receive than the one named, as in an FI_MULTI_RECV
	 * buffer or with a shared context. So it is given the first message that fits.
	 */
	MATCH_ANY_ORDER = 0x10,
	/* Several threads send on the endpoint. Of a receive: several read its CQ. */
	MATCH_THREADED = 0x20,
	/*
	 * Of MATCH_SEND_END: an error. Of a send or a receive: it cannot be joined, only counted.
	 */
	MATCH_FAILED = 0x40,
	/* The receive did not wait for an earlier one, whose message must differ from its own. */
	MATCH_PASSED_EARLIER = 0x80,
};

/* The field `numbering` of efa:op_send: how a send without a packet knows its msg_id. */
enum numbering {
	UNNUMBERED,
	NUMBERED_EXACTLY,
	/* Calls of several threads overlapped, so the msg_id may be higher. */
	NUMBERED_AT_LEAST,
};

struct match_event {
	/* When the host's replay produced it. The exchange needs this to be the first member. */
	int64_t time;
	/* The message's receiver and sender, as peer numbers: see job_endpoint(). */
	uint32_t dst, src;
	/* An enum match_kind, an enum traffic, and bits of enum match_flag. */
	uint8_t kind, traffic, flags;
	/* The first packet's type, and for a write its length. */
	uint8_t type;
	uint16_t packet_len;
	/* An enum protocol. */
	uint8_t protocol;
	/* Of a send with MATCH_FAILED: an enum unjoined_cause. */
	uint8_t cause;
	/* From the first packet's header. For an emulated write, this is its send_id. */
	uint32_t msg_id;
	/*
	 * A write completes on a CQ, so its `dst` is the CQ's first endpoint. This is the true one.
	 */
	uint32_t real_dst;
	/* The operation's number, and the message's tag, immediate data and length. */
	uint64_t op, tag, data, len;
	/* When the first packet was posted or polled, or NO_TIME. */
	int64_t packet_time;
	/* The receiver's last gap between polls before that. */
	int64_t gap_begin, gap_end;
	union {
		struct {
			int64_t begin;
			/* When the sender last found that it had lost events, or NO_TIME. */
			int64_t lost_at;
			/* As message.sender_pause. */
			struct span pause;
			/* An enum numbering, for `msg_id`. */
			uint8_t numbering;
			/* It asked for a completion. */
			bool has_completion;
		} send;
		struct {
			/* The start and the return of the call that chose the message. */
			int64_t begin, returned;
			/* The start of the call that took it. After a peek, that is the claim. */
			int64_t take_begin;
			int64_t end;
			/*
			 * Whatever reached the endpoint before this time had completed; or NO_TIME.
			 */
			int64_t cq_empty_at;
			/*
			 * As message.waiting_since, message.receiver_pause and message.post_pause.
			 */
			int64_t waiting_since;
			struct span pause, post_pause;
		} receive;
		/* Of MATCH_PACKET. The matcher frees it. */
		struct packet *packet;
	};
};

#endif /* MATCH_EVENT_H */
