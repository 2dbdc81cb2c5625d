/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The synthetic job of the generator, and the time of each of its events.
 *
 * generate_model.c computes the times, generate_events.c turns them into efa: events, and
 * generate_ctf.c writes those as CTF.
 */

#ifndef BENCH_GENERATE_H
#define BENCH_GENERATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Times are in ns since the job's launch. */
#define READY_NS 100000000 /* every rank has set up, and begins to compute */
#define CALL_NS 400
#define POLL_NS 100
#define WIRE_NS 15000

#define RAILS_MAX 4
#define STRIPE_MIN (128 << 10)

enum pattern {
	HALO,
	ALLTOALL,
	RING,
	NCCL
};

struct job {
	enum pattern pattern;
	uint32_t ranks, hosts, rounds, bytes;
	int64_t straggler, stopped; /* or -1 */
	uint32_t rails;
	uint64_t skew;
	bool has_packets;

	/*
	 * Peer p of a rank is shifts[p] ranks further on, wrapping around. In each round, a rank
	 * has `links` sends and as many receives. Send number `link` goes to peer `link`, and
	 * receive number `link` is from peer `peers - 1 - link`.
	 */
	uint32_t *shifts, peers, links;
	uint64_t *begins; /* the time of a round's first call, by round and then rank */
	uint64_t end;
};

/* What a poll can return. Results with equal times come in this order. */
enum result_kind {
	PACKET_ACKED,
	PACKET_RECEIVED,
	SEND_COMPLETED,
	RECV_COMPLETED
};

struct poll_result {
	uint64_t time;
	enum result_kind kind;
	uint32_t round, link;
	bool is_after_idle;
};

/* The same seed always gives the same number. */
uint64_t hash64(uint64_t seed);
void *allocate(size_t count, size_t size);

void plan_job(struct job *job);
uint32_t peer_rank(const struct job *job, uint32_t rank, uint32_t peer);
uint32_t source_peer(const struct job *job, uint32_t link);

/* A round has a receive on each link, then a send on each, and then the first poll. */
uint64_t call_time(const struct job *job, uint32_t rank, uint32_t round, uint32_t call);

/* Fills `results` with two completions for each link, in order of time, and returns the count. */
size_t list_completions(const struct job *job, uint32_t rank, uint32_t round,
			struct poll_result *results);
/*
 * Adds the packets to the output of list_completions(), and returns the new count. `polled` counts
 * the packets that the rank has received on each link.
 */
size_t add_packets(const struct job *job, uint32_t rank, uint32_t round, uint32_t *polled,
		   struct poll_result *results);

/*
 * The pattern `nccl` is a ring with aws-ofi-nccl's RDMA protocol. A round begins with a credit to
 * the previous rank. The rank then computes, and once it has the next rank's credit, writes to that
 * rank in one stripe on each rail.
 *
 * With a stopped rank, one more round follows, which that rank never begins. It is a reduction in
 * which each rank passes on what it receives, so that all wait. Only its first transfer takes
 * place. That goes to the rank before the stopped one, which then has no credit, and makes no call.
 */
bool nccl_sends(const struct job *job, uint32_t rank, uint32_t round);
uint64_t nccl_send_time(const struct job *job, uint32_t rank, uint32_t round);
/* When a stripe of this sender's arrives. Its completion takes WIRE_NS more. */
uint64_t nccl_arrival_time(const struct job *job, uint32_t sender, uint32_t round, uint32_t rail);

/* Writes a directory for each host into the current one, and returns the count of events. */
uint64_t write_job(const struct job *job);

#endif
