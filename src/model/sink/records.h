/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the model makes of a trace: operations, packets, messages, and what went wrong with them.
 * Times are on the aligned clock, and NO_TIME where the trace does not show them.
 */

#ifndef SINK_RECORDS_H
#define SINK_RECORDS_H

#include <rdma/fi_errno.h>

#include "model/clock/clocks.h"
#include "model/sink/protocol.h"

#define NO_STATUS (-1)
#define NO_MESSAGE UINT64_MAX

/* The EFA device's status for "receiver not ready". */
#define VENDOR_RNR 10
/* libfabric's code for an aborted transfer. It comes with FI_ECANCELED, but is a failure. */
#define VENDOR_PEER_ABORTED 4127

/* One call of fi_send(), fi_trecv() or their like, with its completion. */
struct op {
	const struct endpoint *endpoint;
	/* NULL for a receive from any source, and for a peer that is not in the trace. */
	const struct endpoint *peer;
	/* Counts the endpoint's calls. 0 if it is not known. */
	uint64_t number;
	/* Once a receive has completed, `tag` and `bytes` are those of the message that it got. */
	uint64_t context, tag, ignore, bytes;
	/* The remote CQ data that it sends, and the remote address of a read or a write. */
	uint64_t data, address;
	/* An operation without a completion, such as fi_inject(), ends when its call returns. */
	int64_t begin, end;
	/*
	 * The operation took at least this long, however late its completion was read, since polls
	 * found nothing meanwhile. It is 0 for a receive, and if no such poll is known.
	 */
	int64_t polled_ns;
	int32_t tid;
	/* The completion's `err`, or NO_STATUS; and its `prov_errno`. */
	int32_t status, vendor;
	/* FLAG_* */
	uint16_t flags;
	/* The number of the site of the MPI call that made it, or 0: see mpi_site_find(). */
	uint16_t site;
	/* An enum op_kind. */
	uint8_t kind;
	/* The trace has no completion, but lost events after the operation began. */
	bool maybe_ended;
	/* The trace lacks some of the endpoint's events directly before this call. */
	bool follows_loss;
};

/* A cancelled receive and a peek that found nothing complete in error, but are not failures. */
static inline bool status_is_benign(int32_t status, int32_t vendor)
{
	return (status == FI_ECANCELED && vendor != VENDOR_PEER_ABORTED) || status == FI_ENOMSG;
}

static inline bool op_has_failed(const struct op *op)
{
	return op->status > 0 && !status_is_benign(op->status, op->vendor);
}

/* Whether the operation causes a completion at its peer. */
static inline bool op_is_message(const struct op *op)
{
	return op->kind == OP_SEND || (op->kind == OP_WRITE && op->flags & FLAG_DATA);
}

/* The ID that the operation's message has, or would have if it were joined; or NO_MESSAGE. */
static inline uint64_t op_message_id(const struct job *job, const struct op *op)
{
	return op_is_message(op) && op->number && op->endpoint->number != PEER_UNSPEC ?
		       job_message_id(job, op->endpoint->number, op->number) :
		       NO_MESSAGE;
}

/* One work request that the provider posted to the NIC, or one packet that it polled. */
struct packet {
	const struct endpoint *endpoint, *peer;
	/* From packet_name(). */
	const char *type;
	uint64_t bytes;
	/* The ID of the message that it serves, or NO_MESSAGE. */
	uint64_t message;
	int64_t time;
	/* An enum ibv_wc_status, or NO_STATUS for a post whose completion is not in the trace. */
	int32_t status, vendor;
	bool sent;
};

/*
 * How long the NIC took over one packet of an RDM endpoint. Only a sample has one: each packet that
 * was posted while no other of the sample was in flight.
 */
struct packet_time {
	const struct endpoint *endpoint, *peer;
	uint64_t bytes;
	/* From the post to the poll of its successful completion. */
	struct span span;
	/* As in struct op. */
	int64_t polled_ns;
};

/* A send, or a write with immediate data, joined to the completion that it caused at its peer. */
struct message {
	uint64_t id;
	const struct endpoint *src, *dst;
	/* The numbers of the two operations. */
	uint64_t send_op, recv_op;
	uint64_t tag, data, bytes;
	int64_t send_begin;
	/* When the sender posted the first packet, and when the receiver polled it. */
	int64_t packet_posted, packet_arrived;
	/* When the receive was called, and when its completion was read. */
	int64_t recv_begin, recv_end;
	/*
	 * The part of the first packet's time that lies in the receiver's last gap between polls.
	 */
	int64_t unpolled;
	/* How far one host's times may be off from the other's, or CLOCK_UNKNOWN. */
	int64_t clock_error;
	/* The sender's last pause before the send. sink/activity.h defines pauses. */
	struct span sender_pause;
	/* The receiver's last pause before the completion, and before the receive was posted. */
	struct span receiver_pause, post_pause;
	/* From this time to the completion, the receiver did nothing but wait. */
	int64_t waiting_since;
	/* How much later the receiver's times have been put, so that none is before the send. */
	int64_t shift;
	/* The messages to `dst` that no receive had taken by then, including this one. */
	uint32_t unmatched_count;
	/* An enum protocol. */
	uint8_t protocol;
	/* Packet headers show which send this is. Otherwise the order of the calls does. */
	bool exact;
	bool tagged, has_data;
	/* The trace has the gaps between polls. Without them, `unpolled` is not known. */
	bool shows_gaps;
};

/* The four parts of a message's latency. Their names are released. */
enum phase {
	/* From the send's call to the post of its first packet. */
	PHASE_QUEUED,
	/* From there, or from the call if no post is seen, until the receiver polled the packet. */
	PHASE_WIRE,
	/* From there until the receive was posted, if that was later. */
	PHASE_UNMATCHED,
	/* From there to the receive's completion. */
	PHASE_TRANSFER,
	PHASES,
};

extern const char *const phase_names[PHASES];

/* Where the phase `wire` begins, or NO_TIME. Under data path direct no post is seen. */
static inline int64_t message_wire_begin(const struct message *message)
{
	return message->packet_posted == NO_TIME && message->src->lacks_posts ?
		       message->send_begin :
		       message->packet_posted;
}

/* Returns NO_TIME if the trace does not show the phase. */
static inline int64_t message_phase(const struct message *message, enum phase phase)
{
	int64_t matched = message->recv_begin > message->packet_arrived ? message->recv_begin :
									  message->packet_arrived;

	if (phase == PHASE_QUEUED)
		return message->packet_posted == NO_TIME ?
			       NO_TIME :
			       message->packet_posted - message->send_begin;
	if (message->packet_arrived == NO_TIME ||
	    (phase == PHASE_WIRE && message_wire_begin(message) == NO_TIME))
		return NO_TIME;
	return phase == PHASE_WIRE	? message->packet_arrived - message_wire_begin(message) :
	       phase == PHASE_UNMATCHED ? matched - message->packet_arrived :
					  message->recv_end - matched;
}

enum unjoined_cause {
	/* Several operations on the other side fit equally well. */
	UNJOINED_AMBIGUOUS,
	/* Events were lost, so the other side is missing or uncertain. */
	UNJOINED_LOST,
	/* The other side's process is not in the trace. */
	UNJOINED_UNTRACED,
	/* A send that completed in error. */
	UNJOINED_FAILED,
	/* A send whose receive had not completed when the trace ended. */
	UNJOINED_UNRECEIVED,
	UNJOINED_CAUSES,
};

/* A send, or a completed receive, that is part of no message. */
struct unjoined_op {
	/* OP_SEND or OP_RECV. */
	uint8_t kind;
	/* An enum unjoined_cause. */
	uint8_t cause;
	int64_t time;
};

/* A message that no receive had taken when its receiver closed, or when the trace ended. */
struct unreceived_msg {
	/* `src` is NULL if the sender is not in the trace. */
	const struct endpoint *src, *dst;
	/* If the send is not in the trace, `send_op` is 0 and `bytes` is NO_SIZE. */
	uint64_t send_op, tag, bytes;
	int64_t send_begin, packet_posted, packet_arrived;
	bool tagged;
	/* An earlier message from `src` did reach `dst`. */
	bool has_earlier_delivery;
};

enum incident_kind {
	/* `count` calls in a row returned -FI_EAGAIN. */
	INCIDENT_EAGAIN,
	/* `count` packets in a row failed with RNR, because the peer had no receive buffer. */
	INCIDENT_RNR,
	/* A packet failed for another reason. */
	INCIDENT_PACKET_FAILED,
	/* No packet was ever posted for the last send to a peer, which began at `span`. */
	INCIDENT_NOT_POSTED,
	/* A call returned an error other than -FI_EAGAIN. */
	INCIDENT_REFUSED,
	/* The provider registered memory with the NIC. */
	INCIDENT_DEVICE_MR,
	/* So far, `count` calls have repeated `peek` and found nothing. */
	INCIDENT_PEEKS,
};

/* Something that cost time or failed, and is no operation of its own. */
struct incident {
	const struct process *process;
	/* Both are NULL for INCIDENT_DEVICE_MR. Otherwise `peer` is NULL if it is not known. */
	const struct endpoint *endpoint, *peer;
	/* Only for INCIDENT_PEEKS. Its `end` is that of the latest peek. */
	const struct op *peek;
	struct span span;
	uint64_t count, address, bytes;
	int32_t status, vendor;
	/* An enum incident_kind, an enum op_kind, and an index into packet_types. */
	uint8_t kind, op_kind, type;
	/* It never ended in success. */
	bool is_unresolved;
	/* It was still going on at its latest event. */
	bool is_ongoing;
	/* It began before the peer's handshake had arrived. */
	bool is_first_contact;
};

/* A memory region that the application registered with fi_mr_reg() or its like. */
struct region {
	const struct domain *domain;
	uint64_t number, address, bytes, access, key;
	/* When the call began, how long it took, and when the region was closed. */
	int64_t begin, duration, closed;
	/* An enum fi_hmem_iface. */
	uint8_t memory;
};

/* What the model only counts. Every member is a uint64_t sum, so that it merges as an array. */
struct traffic_counts {
	uint64_t packets_sent, packets_received;
	/* Packets that failed with RNR, and those that failed for another reason. */
	uint64_t rnr_packets, packet_errors;
	/* Calls that returned an error other than -FI_EAGAIN. */
	uint64_t refused_calls;
	/* Calls that returned -FI_EAGAIN, and the time spent in retrying them. */
	uint64_t eagain_calls, eagain_ns;
	/* The provider's registrations with the NIC, for itself or for the application. */
	uint64_t device_mrs, device_mr_bytes, device_mr_ns;
	/* Places where an endpoint's sequence numbers show that events are missing. */
	uint64_t seq_gaps;
	/* What the NIC wrote over before the plug-in had read it, under data path direct. */
	uint64_t missed_completions, missed_headers;
	/* Those of `rnr_packets` whose peer is not known, for lack of their posts. */
	uint64_t peerless_rnr_packets;
};

#endif /* SINK_RECORDS_H */
