/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Writes the events that each rank would record under Open MPI and libfabric 1.17, on the software
 * device. Each rank has its own CPU, and so its own stream file. Handshakes, memory registrations
 * and hardware counters are left out. generate_nccl.c writes the ranks of the pattern `nccl`.
 */

#include <arpa/inet.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "generate_events.h"

#define LAUNCH_REALTIME 1800000000000000000
#define STEP_NS 1000 /* between setup events; 65,534 peers must fit in READY_NS */
#define RECORDER_PID 1000
#define NIC "efa_soft_0"
#define TAG 1
#define SYNC_BIT 0x100000000 /* of Open MPI's tags; its receives ignore it */

/* A header carries the sender's address until the peer has answered. */
#define FIRST_HEADER_BYTES 64
#define HEADER_BYTES 28

/* State that is reused for one rank after another. */
struct writer {
	const struct job *job;
	struct address *addresses;
	struct poll_result *results;
	uint32_t *polled;
	struct host host;
	struct stream stream;
};

struct rank {
	uint32_t number, process, domain, ep, av, cq;
	uint32_t op_seq, packet_seq, domain_seq;
	uint64_t last_poll;
};

void make_address(struct address *address, uint32_t rank, uint32_t rail, uint32_t qpn)
{
	const uint32_t words[] = { htonl(0xfe800000), htonl(0xefa), htonl(rank + 1), htonl(rail) };

	memcpy(address->gid, words, sizeof(words));
	address->qkey = hash64(rank | (uint64_t)rail << 32 | (uint64_t)qpn << 40) & INT32_MAX;
	inet_ntop(AF_INET6, address->gid, address->gid_text, sizeof(address->gid_text));
	snprintf(address->text, sizeof(address->text), "fi_addr_efa://[%s]:%" PRIu32 ":%" PRIu32,
		 address->gid_text, qpn, address->qkey);
}

/* Address handle 0 is for the NIC's own address. */
static uint32_t ah_of(uint32_t peer)
{
	return peer + 1;
}

static uint32_t op_of(const struct job *job, uint32_t round, uint32_t call)
{
	return 2 * job->links * round + call + 1;
}

static uint32_t wr_of(const struct job *job, uint32_t round, uint32_t link)
{
	return job->links * round + link + 1;
}

static uint32_t packet_bytes(const struct job *job, uint32_t round)
{
	return job->bytes + (round ? HEADER_BYTES : FIRST_HEADER_BYTES);
}

static void write_setup(struct writer *writer, const struct rank *rank)
{
	static const uint32_t no_counters[6];
	const struct job *job = writer->job;
	const struct address *own = &writer->addresses[rank->number];
	struct stream *out = &writer->stream;
	uint64_t time = READY_NS - (job->peers + 1) * STEP_NS, created = writer->host.uptime + time;
	char sysfs[80];

	snprintf(sysfs, sizeof(sysfs), "/generated/%" PRIu32 "/sys/class/infiniband/" NIC,
		 rank->number);
	EMIT(out, time, SETUP_PROCESS, created, rank->process, 1, REF(writer->host.name), out->pid,
	     REF("generated"), rank->number, job->ranks, REF("OMPI_COMM_WORLD_RANK"), 1, 17,
	     REF("libfabric.so.1"));
	EMIT(out, time, SETUP_DOMAIN, created, rank->process, rank->domain, REF("efa"), REF("efa"),
	     REF(NIC "-rdm"), REF(NIC), 1);
	EMIT(out, time, SETUP_QUEUE, created, rank->domain, rank->cq, FORMAT_TAGGED, 8192);
	EMIT(out, time, SETUP_CARD, created, rank->process, 0, REF(NIC), REF(own->gid_text),
	     REF(sysfs), 1);
	EMIT(out, time, SETUP_QP, created, rank->ep, 0, 0, own->qkey);
	EMIT(out, time, SETUP_HANDLE, created, rank->process, 0, 0, REF(own->gid_text));
	EMIT(out, time, SETUP_ENDPOINT, created, rank->domain, rank->ep, TYPE_RDM,
	     0xa00000000010c08, REF(own->text), rank->av, rank->cq, rank->cq, REF(no_counters),
	     PACKETS_HEADERS, 0);
	for (uint32_t peer = 0; peer < job->peers; peer++) {
		const struct address *other =
			&writer->addresses[peer_rank(job, rank->number, peer)];

		time += STEP_NS;
		created += STEP_NS;
		EMIT(out, time, SETUP_HANDLE, created, rank->process, 0, ah_of(peer),
		     REF(other->gid_text));
		EMIT(out, time, SETUP_ADDRESS, created, rank->av, peer, REF(other->text));
	}
}

static void write_calls(struct writer *writer, struct rank *rank, uint32_t round)
{
	const struct job *job = writer->job;
	struct stream *out = &writer->stream;

	for (uint32_t call = 0; call < 2 * job->links; call++) {
		uint64_t time = call_time(job, rank->number, round, call);
		uint64_t began = writer->host.uptime + time, context = CONTEXT + call * 256;
		uint32_t op = op_of(job, round, call), link = call - job->links;

		/* An operation's start event is written when its call returns. */
		time += CALL_NS * 3 / 4;
		if (call < job->links) {
			EMIT(out, time, OP_RECV, rank->ep, ++rank->op_seq, op, began, TAGGED,
			     source_peer(job, call), context, job->bytes, TAG, SYNC_BIT,
			     began >> 32);
			continue;
		}
		EMIT(out, time, OP_SEND, rank->ep, ++rank->op_seq, op, began, TAGGED | DATA, link,
		     context, job->bytes, TAG, rank->number, began >> 32);
		if (job->has_packets)
			EMIT(out, time, PACKET_SEND, rank->ep, ++rank->packet_seq, op,
			     began + CALL_NS / 2, wr_of(job, round, link), 0, 0, ah_of(link), 0,
			     packet_bytes(job, round), EAGER_TAGRTM, round,
			     (began + CALL_NS / 2) >> 32);
	}
}

static void write_result(struct writer *writer, struct rank *rank, const struct poll_result *result)
{
	const struct job *job = writer->job;
	struct stream *out = &writer->stream;
	uint32_t peer = source_peer(job, result->link), sender = peer_rank(job, rank->number, peer);

	switch (result->kind) {
	case PACKET_ACKED:
		EMIT(out, result->time, PACKET_DONE, rank->ep, ++rank->packet_seq,
		     wr_of(job, result->round, result->link));
		break;
	case PACKET_RECEIVED:
		if (!result->round)
			EMIT(out, result->time, PACKET_SOURCE, rank->ep, ++rank->packet_seq, 0, 0,
			     ah_of(peer), 0, REF(writer->addresses[sender].gid),
			     writer->addresses[sender].qkey);
		EMIT(out, result->time, PACKET_RECV, rank->ep, ++rank->packet_seq, 0, 0,
		     ah_of(peer), 0, packet_bytes(job, result->round), EAGER_TAGRTM, result->round,
		     TAG);
		break;
	case SEND_COMPLETED:
		EMIT(out, result->time, OP_END, rank->ep, ++rank->op_seq,
		     op_of(job, result->round, job->links + result->link), TAGGED | END_NO_DATA,
		     result->link, job->bytes, TAG, 0);
		break;
	case RECV_COMPLETED:
		EMIT(out, result->time, OP_END, rank->ep, ++rank->op_seq,
		     op_of(job, result->round, result->link),
		     TAGGED | DATA | END_RECV | (result->is_after_idle ? END_AFTER_IDLE : 0), peer,
		     job->bytes, TAG, sender);
		break;
	}
}

static void write_wait(struct writer *writer, struct rank *rank, uint32_t round)
{
	const struct job *job = writer->job;
	uint64_t poll = call_time(job, rank->number, round, 2 * job->links);
	size_t count = list_completions(job, rank->number, round, writer->results);

	if (job->has_packets)
		count = add_packets(job, rank->number, round, writer->polled, writer->results);
	EMIT(&writer->stream, poll, WAIT_GAP, rank->domain, ++rank->domain_seq,
	     writer->host.uptime + rank->last_poll, poll - rank->last_poll);
	for (size_t i = 0; i < count; i++)
		write_result(writer, rank, &writer->results[i]);
	rank->last_poll = writer->results[count - 1].time;
}

/* All ranks close together, as after the barrier in MPI_Finalize(). */
static uint64_t closing_time(const struct job *job)
{
	return job->end + STEP_NS;
}

static void write_rank(struct writer *writer, uint32_t number)
{
	const struct job *job = writer->job;
	struct stream *out = &writer->stream;
	uint32_t id = 100000 + 8 * out->cpu;
	struct rank rank = { number,
			     id,
			     id + 1,
			     id + 2,
			     id + 3,
			     id + 4,
			     .last_poll = READY_NS - (job->peers + 1) * STEP_NS };
	uint64_t end = closing_time(job);

	memset(writer->polled, 0, job->links * sizeof(*writer->polled));
	write_setup(writer, &rank);
	for (uint32_t round = 0; round < job->rounds; round++) {
		write_calls(writer, &rank, round);
		write_wait(writer, &rank, round);
	}
	EMIT(out, end, SETUP_CLOSED, rank.ep, rank.op_seq, rank.packet_seq);
	EMIT(out, end, SETUP_CLOSED, rank.av, 0, 0);
	EMIT(out, end, SETUP_CLOSED, rank.cq, 0, 0);
	EMIT(out, end, SETUP_CLOSED, rank.domain, rank.domain_seq, 0);
}

/* A job that has hung ends by SIGTERM. */
static void write_process(struct writer *writer, uint32_t number)
{
	const struct job *job = writer->job;
	struct stream *out = &writer->stream;
	uint32_t pid = RECORDER_PID + 1 + out->cpu;
	uint64_t end = closing_time(job) + STEP_NS;
	bool is_orderly = job->stopped < 0;

	out->pid = pid;
	if (job->pattern == NCCL)
		write_nccl_rank(out, job, number);
	else
		write_rank(writer, number);
	out->pid = RECORDER_PID;
	EMIT(out, end, RECORD_EXIT, pid, number, is_orderly);
	EMIT(out, end, RECORD_STATUS, pid, number, is_orderly ? 0 : -1, is_orderly ? 0 : SIGTERM);
}

static void write_clock(struct writer *writer, uint64_t time, const char *moment)
{
	EMIT(&writer->stream, time, RECORD_CLOCK, REF(moment), writer->host.uptime + time,
	     writer->host.realtime + time, 30, -1);
}

static void write_host(struct writer *writer, uint32_t number)
{
	const struct job *job = writer->job;
	const uint64_t uuid[] = { hash64(number), hash64(~number) };
	uint32_t first = (uint64_t)number * job->ranks / job->hosts;
	uint32_t cpus = (uint64_t)(number + 1) * job->ranks / job->hosts - first;
	uint64_t end = closing_time(job) + 2 * STEP_NS;
	struct stream *out = &writer->stream;
	struct host *host = &writer->host;

	snprintf(host->name, sizeof(host->name), "node%" PRIu32, number);
	memcpy(host->uuid, uuid, sizeof(uuid));
	host->uptime = uuid[0] % 1000000000000000;
	host->realtime = LAUNCH_REALTIME + (number ? job->skew * number / (job->hosts - 1) : 0);
	write_metadata(host, job->has_packets);
	for (uint32_t cpu = 0; cpu < cpus; cpu++) {
		stream_open(out, host, cpu);
		if (!cpu) {
			out->pid = RECORDER_PID;
			EMIT(out, 0, RECORD_OPTIONS, REF("generated"), REF(host->name),
			     REF("0000000000000efa"), REF("generated"),
			     REF(job->has_packets ? "packets" : "ops"), REF(""), REF(""), REF(""),
			     0, 0, 0, 0, 0, 0, 1, 16 << 20, cpus);
			write_clock(writer, 0, "start");
		}
		write_process(writer, first + cpu);
		if (!cpu)
			write_clock(writer, end, "end");
		stream_close(out, end);
	}
}

uint64_t write_job(const struct job *job)
{
	struct writer *writer = allocate(1, sizeof(*writer));
	uint64_t events;

	writer->job = job;
	writer->addresses = allocate(job->ranks, sizeof(*writer->addresses));
	/* On a link, a wait finds two completions, an acknowledgement and at most every packet. */
	writer->results =
		allocate((size_t)job->links * (3 + job->rounds), sizeof(*writer->results));
	writer->polled = allocate(job->links, sizeof(*writer->polled));
	for (uint32_t rank = 0; rank < job->ranks; rank++)
		make_address(&writer->addresses[rank], rank, 0, 0);
	for (uint32_t host = 0; host < job->hosts; host++)
		write_host(writer, host);
	events = writer->stream.events;
	free(writer->polled);
	free(writer->results);
	free(writer->addresses);
	free(writer);
	return events;
}
