/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Writes the events that a rank would record under aws-ofi-nccl's RDMA protocol and libfabric 2.6.
 * The plug-in's first trial of the provider, and the registrations of its own buffers other than
 * the mailbox, are left out.
 */

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "generate_events.h"

#define SETUP_NS (READY_NS - 1000000)
#define CAPS 0x18000000003f06
#define ACCESS 0x3f00
#define CREDIT_BYTES 64
#define CONNECTION_BYTES 648
#define MAILBOX_SLOTS 256
#define MAILBOX_SLOT_BYTES 512
#define BUFFER_SLOTS 4
/* The number of every rank's receiving communicator. Its sending one is 0. */
#define RECV_COMM 1
/* The thresholds of wait_gap and wait_idle. */
#define GAP_NS 100000
#define IDLE_NS 50000000

/* An endpoint's role is also the number of its QP. Only the first rail has the last. */
enum role {
	DATA_EP,
	CONTROL_EP,
	CONNECTION_EP,
	ROLES
};
enum region {
	MAILBOX,
	RECV_BUFFER,
	SEND_BUFFER,
	REGIONS
};
/* In this order in each address vector. */
enum neighbour {
	NEXT,
	PREVIOUS,
	SELF
};

static const struct {
	uint32_t count, len;
} standing_receives[ROLES] = { { 128, 8200 }, { 32, 560 }, { 32, CONNECTION_BYTES } };

struct endpoint {
	uint32_t id, av, ops, op_seq, packet_seq, wrs;
};

struct rail {
	uint32_t domain, cq, domain_seq, cq_seq;
	struct endpoint endpoints[ROLES];
};

struct rank {
	const struct job *job;
	struct stream *out;
	uint32_t number, process;
	struct rail rails[RAILS_MAX];
	/* The times of its last event, and of its last poll. */
	uint64_t now, last_poll;
};

/* What happens in a round after its credit. */
struct action {
	uint64_t time;
	enum {
		CREDIT_DONE,
		WRITE,
		WRITE_DONE,
		ARRIVAL
	} kind;
	uint32_t rail;
};

static uint32_t rank_of(const struct rank *rank, enum neighbour neighbour)
{
	const uint32_t ranks = rank->job->ranks, shifts[] = { 1, ranks - 1, 0 };

	return (rank->number + shifts[neighbour]) % ranks;
}

/* In a ring of two, both neighbours are the same rank. */
static uint32_t peer_of(const struct rank *rank, enum neighbour neighbour)
{
	return neighbour - (rank->job->ranks == 2 && neighbour != NEXT);
}

static uint32_t ah_of(const struct rank *rank, enum neighbour neighbour)
{
	return neighbour == SELF ? 0 : peer_of(rank, neighbour) + 1;
}

static uint64_t address_of(enum region region)
{
	return 0x7f0000000000 + ((uint64_t)region << 32);
}

static uint32_t key_of(enum region region)
{
	return 0x10001 + region;
}

static enum role roles_on(uint32_t rail)
{
	return rail ? CONNECTION_EP : ROLES;
}

/* Returns the time on the host's clock. */
static uint64_t uptime(const struct rank *rank)
{
	return rank->out->host->uptime + rank->now;
}

static void open_endpoint(struct rank *rank, uint32_t index, enum role role)
{
	static const uint32_t no_counters[6];
	struct rail *rail = &rank->rails[index];
	struct endpoint *ep = &rail->endpoints[role];
	struct address address;

	ep->id = rail->cq + 1 + 2 * role;
	ep->av = ep->id + 1;
	make_address(&address, rank->number, index, role);
	EMIT(rank->out, rank->now, SETUP_QP, uptime(rank), ep->id, index, role, address.qkey);
	EMIT(rank->out, rank->now, SETUP_ENDPOINT, uptime(rank), rail->domain, ep->id, TYPE_RDM,
	     CAPS, REF(address.text), ep->av, rail->cq, rail->cq, REF(no_counters),
	     PACKETS_NO_HEADERS, 0);
	for (enum neighbour other = NEXT; other <= (role == CONNECTION_EP ? PREVIOUS : SELF);
	     other++) {
		if (other == PREVIOUS && !peer_of(rank, other))
			continue;
		make_address(&address, rank_of(rank, other), index, role);
		if (role == DATA_EP)
			EMIT(rank->out, rank->now, SETUP_HANDLE, uptime(rank), rank->process, index,
			     ah_of(rank, other), REF(address.gid_text));
		EMIT(rank->out, rank->now, SETUP_ADDRESS, uptime(rank), ep->av,
		     peer_of(rank, other), REF(address.text));
	}
}

static void open_rail(struct rank *rank, uint32_t index)
{
	struct rail *rail = &rank->rails[index];
	char nic[24], name[32], sysfs[80];
	struct address own;

	rail->domain = rank->process + 1 + index * (2 + 2 * ROLES);
	rail->cq = rail->domain + 1;
	make_address(&own, rank->number, index, 0);
	snprintf(nic, sizeof(nic), "efa_soft_%" PRIu32, index);
	snprintf(name, sizeof(name), "%s-rdm", nic);
	snprintf(sysfs, sizeof(sysfs), "/generated/%" PRIu32 "/sys/class/infiniband/%s",
		 rank->number, nic);
	EMIT(rank->out, rank->now, SETUP_DOMAIN, uptime(rank), rank->process, rail->domain,
	     REF("efa"), REF("efa-direct"), REF(name), REF(nic), 1);
	EMIT(rank->out, rank->now, SETUP_QUEUE, uptime(rank), rail->domain, rail->cq, FORMAT_DATA,
	     12288);
	EMIT(rank->out, rank->now, SETUP_CARD, uptime(rank), rank->process, index, REF(nic),
	     REF(own.gid_text), REF(sysfs), 1);
	for (enum role role = 0; role < roles_on(index); role++)
		open_endpoint(rank, index, role);
	for (enum region region = 0; region < REGIONS; region++)
		EMIT(rank->out, rank->now, SETUP_REGION, uptime(rank), 0, rail->domain,
		     index * REGIONS + region + 1, address_of(region),
		     region == MAILBOX ? MAILBOX_SLOTS * MAILBOX_SLOT_BYTES :
					 BUFFER_SLOTS * rank->job->bytes,
		     ACCESS, key_of(region), 0);
}

static void post_receives(struct rank *rank, uint32_t rail, enum role role, uint32_t count)
{
	struct endpoint *ep = &rank->rails[rail].endpoints[role];

	while (count--) {
		rank->now += CALL_NS;
		ep->ops++;
		EMIT(rank->out, rank->now, OP_RECV, ep->id, ++ep->op_seq, ep->ops, uptime(rank),
		     count && role != CONNECTION_EP ? MORE : 0, -1, CONTEXT + ep->ops * 256,
		     standing_receives[role].len, 0, 0, uptime(rank) >> 32);
	}
}

/* An endpoint never has two sends or writes pending, so this completes its last operation. */
static void complete(struct rank *rank, struct endpoint *ep, enum neighbour to, uint32_t len)
{
	if (rank->job->has_packets)
		EMIT(rank->out, rank->now, PACKET_DONE, ep->id, ++ep->packet_seq, ep->wrs);
	EMIT(rank->out, rank->now, OP_END, ep->id, ++ep->op_seq, ep->ops, END_NO_DATA,
	     peer_of(rank, to), len, 0, 0);
}

/* Every rank sends a connection message at the same time. */
static void exchange(struct rank *rank, enum neighbour to, enum neighbour from)
{
	struct endpoint *ep = &rank->rails[0].endpoints[CONNECTION_EP];

	ep->ops++;
	EMIT(rank->out, rank->now, OP_SEND, ep->id, ++ep->op_seq, ep->ops, uptime(rank), 0,
	     peer_of(rank, to), CONTEXT, CONNECTION_BYTES, 0, 0, uptime(rank) >> 32);
	if (rank->job->has_packets)
		EMIT(rank->out, rank->now, PACKET_SEND, ep->id, ++ep->packet_seq, ep->ops,
		     uptime(rank), ++ep->wrs, 0, CONNECTION_EP, ah_of(rank, to), CONNECTION_EP,
		     CONNECTION_BYTES, 0, -1, uptime(rank) >> 32);
	rank->now += WIRE_NS;
	if (rank->job->has_packets)
		EMIT(rank->out, rank->now, PACKET_RECV, ep->id, ++ep->packet_seq, 0, CONNECTION_EP,
		     ah_of(rank, from), CONNECTION_EP, CONNECTION_BYTES, 0, -1, 0);
	EMIT(rank->out, rank->now, OP_END, ep->id, ++ep->op_seq, to == NEXT ? 1 : 2,
	     END_RECV | END_AFTER_IDLE, -1, CONNECTION_BYTES, 0, 0);
	rank->now += WIRE_NS;
	complete(rank, ep, to, CONNECTION_BYTES);
	post_receives(rank, 0, CONNECTION_EP, 1);
}

static void write_setup(struct rank *rank)
{
	const struct job *job = rank->job;

	EMIT(rank->out, rank->now, SETUP_PROCESS, uptime(rank), rank->process, 1,
	     REF(rank->out->host->name), rank->out->pid, REF("generated"), rank->number, job->ranks,
	     REF("RANK"), 2, 6, REF("libfabric.so.1"));
	for (uint32_t rail = 0; rail < job->rails; rail++) {
		open_rail(rank, rail);
		for (enum role role = 0; role < roles_on(rail); role++)
			post_receives(rank, rail, role,
				      howmany(standing_receives[role].count,
					      role == CONNECTION_EP ? 1 : job->rails));
	}
	exchange(rank, NEXT, PREVIOUS);
	exchange(rank, PREVIOUS, NEXT);
	rank->last_poll = rank->now;
}

/* A write on a data endpoint goes to the next rank, and one on a control endpoint to the previous.
 */
static void post_write(struct rank *rank, uint32_t rail, enum role role, uint32_t len,
		       uint64_t offset, uint32_t data)
{
	struct endpoint *ep = &rank->rails[rail].endpoints[role];
	enum neighbour to = role == DATA_EP ? NEXT : PREVIOUS;
	enum region region = role == DATA_EP ? RECV_BUFFER : MAILBOX;
	uint64_t address = address_of(region) + offset;

	ep->ops++;
	EMIT(rank->out, rank->now, OP_WRITE, ep->id, ++ep->op_seq, ep->ops, uptime(rank),
	     data ? DATA : 0, peer_of(rank, to), CONTEXT, len, address, key_of(region), data,
	     uptime(rank) >> 32);
	if (rank->job->has_packets)
		EMIT(rank->out, rank->now, PACKET_WRITE, ep->id, ++ep->packet_seq, ep->ops,
		     uptime(rank), ++ep->wrs, rail, role, ah_of(rank, to), role, len, address,
		     key_of(region), data != 0, data, uptime(rank) >> 32);
}

/* The completion does not say which of the CQ's endpoints the write was for. */
static void receive_stripe(struct rank *rank, uint32_t index, uint32_t len, uint32_t data)
{
	struct rail *rail = &rank->rails[index];
	struct endpoint *ep = &rail->endpoints[DATA_EP];

	if (rank->job->has_packets)
		EMIT(rank->out, rank->now, PACKET_REMOTE_WRITE, ep->id, ++ep->packet_seq, index,
		     DATA_EP, ah_of(rank, PREVIOUS), DATA_EP, len, data);
	EMIT(rank->out, rank->now, OP_REMOTE_WRITE, rail->cq, ++rail->cq_seq, 0,
	     DATA | END_RECV | END_AFTER_IDLE, -1, len, data);
}

/* Writes a wait event for each rail's domain, which covers the time since `since`. */
static void write_waits(struct rank *rank, enum event event, uint64_t since)
{
	for (struct rail *rail = rank->rails; rail < rank->rails + rank->job->rails; rail++)
		EMIT(rank->out, rank->now, event, rail->domain, ++rail->domain_seq,
		     rank->out->host->uptime + since, rank->now - since);
}

static void resume_polling(struct rank *rank)
{
	if (rank->now - rank->last_poll > GAP_NS)
		write_waits(rank, WAIT_GAP, rank->last_poll);
}

static int by_time(const void *left, const void *right)
{
	const struct action *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (int)(a->kind * RAILS_MAX + a->rail) - (int)(b->kind * RAILS_MAX + b->rail);
}

static size_t list_actions(const struct rank *rank, uint32_t round, struct action *actions)
{
	const struct job *job = rank->job;
	uint32_t previous = rank_of(rank, PREVIOUS);
	size_t count = 0;

	actions[count++] =
		(struct action){ rank->now + 2 * WIRE_NS, CREDIT_DONE, round % job->rails };
	for (uint32_t rail = 0; rail < job->rails; rail++) {
		if (nccl_sends(job, previous, round))
			actions[count++] =
				(struct action){ nccl_arrival_time(job, previous, round, rail),
						 ARRIVAL, rail };
		if (!nccl_sends(job, rank->number, round))
			continue;
		actions[count++] =
			(struct action){ nccl_send_time(job, rank->number, round) + rail * CALL_NS,
					 WRITE, rail };
		actions[count++] =
			(struct action){ nccl_arrival_time(job, rank->number, round, rail) +
						 WIRE_NS,
					 WRITE_DONE, rail };
	}
	qsort(actions, count, sizeof(*actions), by_time);
	return count;
}

/* A rank polls only while a request is pending. Returns whether one still is. */
static bool write_round(struct rank *rank, uint32_t round)
{
	const struct job *job = rank->job;
	uint32_t seq = round + 1, stripe = job->bytes / job->rails, pending = 1 + job->rails;
	uint32_t data = seq % 1024 | RECV_COMM << 10 | job->rails << 28;
	struct action actions[1 + 3 * RAILS_MAX];
	size_t count;

	rank->now = call_time(job, rank->number, round, 0);
	post_write(rank, round % job->rails, CONTROL_EP, CREDIT_BYTES,
		   seq % MAILBOX_SLOTS * MAILBOX_SLOT_BYTES, 0);
	resume_polling(rank);
	count = list_actions(rank, round, actions);
	for (const struct action *action = actions; action < actions + count; action++) {
		struct endpoint *endpoints = rank->rails[action->rail].endpoints;

		rank->now = action->time;
		if (action->kind == WRITE) {
			post_write(rank, action->rail, DATA_EP, stripe,
				   (uint64_t)(round % BUFFER_SLOTS) * job->bytes +
					   action->rail * stripe,
				   data);
			if (!pending++)
				resume_polling(rank);
			continue;
		}
		if (action->kind == CREDIT_DONE)
			complete(rank, &endpoints[CONTROL_EP], PREVIOUS, CREDIT_BYTES);
		else if (action->kind == WRITE_DONE)
			complete(rank, &endpoints[DATA_EP], NEXT, stripe);
		else
			receive_stripe(rank, action->rail, stripe, data);
		pending--;
		rank->last_poll = rank->now;
	}
	return pending;
}

/* The interval between reports grows as in prov/efa/src/fabric/wait_report.h. */
static void poll_until_end(struct rank *rank)
{
	for (uint64_t idle = IDLE_NS; rank->last_poll + idle < rank->job->end;
	     idle += MAX(idle / 4, IDLE_NS)) {
		rank->now = rank->last_poll + idle;
		write_waits(rank, WAIT_IDLE, rank->last_poll);
	}
}

static void write_closing(struct rank *rank)
{
	for (uint32_t index = 0; index < rank->job->rails; index++) {
		const struct rail *rail = &rank->rails[index];

		for (const struct endpoint *ep = rail->endpoints;
		     ep < rail->endpoints + roles_on(index); ep++) {
			EMIT(rank->out, rank->job->end, SETUP_CLOSED, ep->id, ep->op_seq,
			     ep->packet_seq);
			EMIT(rank->out, rank->job->end, SETUP_CLOSED, ep->av, 0, 0);
		}
		EMIT(rank->out, rank->job->end, SETUP_CLOSED, rail->cq, rail->cq_seq, 0);
		EMIT(rank->out, rank->job->end, SETUP_CLOSED, rail->domain, rail->domain_seq, 0);
	}
}

void write_nccl_rank(struct stream *out, const struct job *job, uint32_t number)
{
	struct rank rank = { .job = job,
			     .out = out,
			     .number = number,
			     .process = 100000 + 64 * out->cpu,
			     .now = SETUP_NS };

	write_setup(&rank);
	for (uint32_t round = 0; round < job->rounds; round++)
		write_round(&rank, round);
	if (job->stopped < 0)
		write_closing(&rank);
	else if (number != job->stopped && write_round(&rank, job->rounds))
		poll_until_end(&rank);
}
