/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A trace's events as operations, packets and messages. docs/messages.md says how they are joined.
 * Times are in ns on one clock for all hosts, and NO_TIME where the trace does not show them.
 *
 * The parts, in the order in which they work:
 *   job.h       reads the setup events into a directory of hosts, processes and endpoints;
 *   clocks.h    brings the hosts onto one clock, in a pass of its own;
 *   scribe.h    turns one host's events into operations, packets, and halves of messages;
 *   half.h      takes each half to the joiner of its receiver, in order of time;
 *   join.h      finds the send that each receive took;
 *   readings.h  reads counters, apart from the last three.
 */

#ifndef PIPELINE_MODEL_H
#define PIPELINE_MODEL_H

#include <rdma/fi_errno.h>

#include "model/clock/clocks.h"
#include "model/sink/activity.h"

#define NO_STATUS (-1)
#define NO_MESSAGE UINT64_MAX

#define VENDOR_RNR 10

struct op {
	const struct endpoint *endpoint;
	/* NULL if it is from anyone, or a stranger. */
	const struct endpoint *peer;
	/* Counts the endpoint's calls. 0 if it is not known. */
	uint64_t number;
	/* Once a receive has ended, `tag` and `bytes` are those of what came. */
	uint64_t context, tag, ignore, bytes;
	/* One that brings no completion ends as its call returns. */
	int64_t begin, end;
	int32_t tid, status, vendor;
	uint16_t flags;
	uint8_t kind;
	/* It has no end, but events were lost after it began. */
	bool maybe_ended;
};

/* A cancelled receive and a peek that found nothing are everyday answers, and no failures. */
static inline bool status_is_benign(int32_t status)
{
	return status == FI_ECANCELED || status == FI_ENOMSG;
}

static inline bool op_has_failed(const struct op *op)
{
	return op->status > 0 && !status_is_benign(op->status);
}

/* Whether it completes something at its peer. */
static inline bool op_is_message(const struct op *op)
{
	return op->kind == OP_SEND || (op->kind == OP_WRITE && op->flags & FLAG_DATA);
}

static inline bool op_has_mpi_tag(const struct op *op)
{
	return op->peer && process_of(op->peer)->open_mpi &&
	       (op->kind == OP_RECV || op->flags & FLAG_DATA);
}

struct packet {
	const struct endpoint *endpoint, *peer;
	const char *type;
	uint64_t bytes, message;
	int64_t time;
	/* An enum ibv_wc_status, or NO_STATUS for a post whose completion is not in the trace. */
	int32_t status, vendor;
	bool sent;
};

struct message {
	uint64_t id;
	const struct endpoint *src, *dst;
	uint64_t send_op, recv_op, tag, data, bytes;
	/*
	 * The send's call; the first packet's post, and its poll; the receive's call, and its end.
	 */
	int64_t send_begin, packet_posted, packet_arrived, recv_begin, recv_end;
	/* How much of the time from `posted` to `arrived` lies in the receiver's last gap between
	 * polls. */
	int64_t unpolled;
	/* How far one host's times may be off from the other's, or CLOCK_UNKNOWN. */
	int64_t clock_error;
	/* The sender's latest before its call, and the receiver's before it had the message. */
	struct span sender_pause, receiver_pause;
	/* The receiver's latest before it posted the receive. */
	struct span post_pause;
	/* Since when the receiver had done nothing but wait. */
	int64_t waiting_since;
	/* Messages to the same endpoint that no receive had taken by then, with this one. */
	uint32_t unmatched_count;
	uint8_t protocol;
	bool exact, tagged, has_data;
	/* The trace has the receiver's gaps, without which `unpolled` says nothing. */
	bool shows_gaps;
};

/* Open MPI keeps its tag in the low 32 bits, in the one layout that also sends immediate data. */
static inline bool message_has_mpi_tag(const struct message *message)
{
	return message->tagged && message->has_data && process_of(message->src)->open_mpi;
}

/* The ID that its message has, or would have if it were joined; or NO_MESSAGE. */
static inline uint64_t op_message_id(const struct job *job, const struct op *op)
{
	return op_is_message(op) && op->number && op->endpoint->number != PEER_UNSPEC ?
		       job_message_id(job, op->endpoint->number, op->number) :
		       NO_MESSAGE;
}

enum phase {
	PHASE_QUEUED,
	PHASE_WIRE,
	PHASE_UNMATCHED,
	PHASE_TRANSFER,
	PHASES,
};

extern const char *const phase_names[PHASES];

/* Returns NO_TIME if it cannot be seen. */
static inline int64_t message_phase(const struct message *message, enum phase phase)
{
	int64_t matched = message->recv_begin > message->packet_arrived ? message->recv_begin :
									  message->packet_arrived;

	if (phase == PHASE_QUEUED)
		return message->packet_posted == NO_TIME ?
			       NO_TIME :
			       message->packet_posted - message->send_begin;
	if (message->packet_arrived == NO_TIME ||
	    (phase == PHASE_WIRE && message->packet_posted == NO_TIME))
		return NO_TIME;
	return phase == PHASE_WIRE	? message->packet_arrived - message->packet_posted :
	       phase == PHASE_UNMATCHED ? matched - message->packet_arrived :
					  message->recv_end - matched;
}

enum unjoined_cause {
	/* Several of the other side fit it. */
	UNJOINED_AMBIGUOUS,
	/* Events are missing, and with them the certainty of which one it is. */
	UNJOINED_LOST,
	/* The other side's process is not in the trace. */
	UNJOINED_UNTRACED,
	/* A send that ended with an error. */
	UNJOINED_FAILED,
	/* A send that no receive had completed with when the trace ended. */
	UNJOINED_UNRECEIVED,
	UNJOINED_CAUSES,
};

/* A send, or a completed receive, that is in no message. */
struct unjoined_op {
	/* OP_SEND or OP_RECV. */
	uint8_t kind, cause;
	int64_t time;
};

/* A message that no receive had taken when its receiver closed, or the trace ended. */
struct unreceived_msg {
	/* `from` is NULL for a stranger. */
	const struct endpoint *src, *dst;
	/* If its send is not in the trace, the first is 0 and the last NO_SIZE. */
	uint64_t send_op, tag, bytes;
	int64_t send_begin, packet_posted, packet_arrived;
	bool tagged;
	/* An earlier message of that sender has got there. */
	bool follows_others;
};

enum incident_kind {
	/* `count` calls in a row gave -FI_EAGAIN. */
	INCIDENT_EAGAIN,
	/* The peer had no buffer for `count` packets, and took none between them. */
	INCIDENT_RNR,
	INCIDENT_PACKET_FAILED,
	/* Its latest message to a peer, whose operation is `address`, never had a packet. */
	INCIDENT_NOT_POSTED,
	/* A call failed. */
	INCIDENT_REFUSED,
	/* The provider registered memory with the NIC. */
	INCIDENT_DEVICE_MR,
	/* So far, `count` peeks have repeated `peek` and found nothing. */
	INCIDENT_PEEKS,
};

struct incident {
	const struct process *process;
	/* A pin has neither, and a peer may be unknown. */
	const struct endpoint *endpoint, *peer;
	/* Only for INCIDENT_PEEKS. It ends with the latest of them. */
	const struct op *peek;
	struct span span;
	uint64_t count, address, bytes;
	int32_t status, vendor;
	/* `type` is that of a packet. */
	uint8_t kind, op_kind, type;
	/* It never ended in success; it went on when last heard of. */
	bool is_unresolved, is_ongoing;
	/* It began before the peer's handshake had come. */
	bool is_first_contact;
};

struct region {
	const struct domain *domain;
	uint64_t number, address, bytes, access, key;
	int64_t begin, duration, closed;
	uint8_t memory;
};

/* What is only counted. Each member is a sum. */
struct traffic_counts {
	uint64_t packets_sent, packets_received;
	/* Packets that the receiver was not ready for, and those that failed otherwise. */
	uint64_t rnr_packets, packet_errors;
	/*
	 * Calls that failed, and those that gave -FI_EAGAIN, with the time that was spent on those.
	 */
	uint64_t refused_calls, eagain_calls, eagain_ns;
	/* Memory that the provider registered with the NIC, for itself or for the application. */
	uint64_t device_mrs, device_mr_bytes, device_mr_ns;
	/* Places where an endpoint's sequence numbers show that events are missing. */
	uint64_t seq_gaps;
};

/*
 * Each may be NULL. They are called from several threads, each with a `part` of its own. The
 * operations, regions and incidents of one host come one at a time, and in the same order in every
 * run. So do the messages and leftovers of one receiver.
 */
struct sink {
	void (*op)(void *part, const struct op *op);
	void (*packet)(void *part, const struct packet *packet);
	void (*message)(void *part, const struct message *message);
	void (*unjoined)(void *part, const struct unjoined_op *unjoined);
	void (*region)(void *part, const struct region *region);
	void (*unreceived)(void *part, const struct unreceived_msg *unreceived);
	void (*incident)(void *part, const struct incident *incident);
};

/* A second sink, which is spared a pass of its own. */
struct rider {
	struct sink sink;
	void *parts;
	size_t part_size;
};

struct model {
	struct job job;
	struct clocks clocks;
	/* Its time range chooses by when a thing began. */
	struct ctf_reading *reading;
	/* Of the latest run. The paces are by process.number. */
	struct traffic_counts counts;
	struct activity *activities;
	/* If it has parts, it goes along on the next run, and on that alone. */
	struct rider rider;
};

/* Reads the directory, and aligns the clocks. */
bool model_open(struct model *model, struct ctf_reading *reading, struct errmsg *errmsg);

/*
 * `parts` has one `part_size` for each of `threads`. What the sink gets does not depend on how many
 * those are, but its order and the part that it goes to do. In a team, each member's sink gets what
 * happened on its own hosts, with the messages that they received; only the leader has all paces.
 */
void model_run(struct model *model, const struct sink *sink, void *parts, size_t part_size,
	       unsigned int threads);

void model_close(struct model *model);

#endif /* PIPELINE_MODEL_H */
