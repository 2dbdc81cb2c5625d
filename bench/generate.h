/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The job that the generator invents, and when each thing in it happens. */

#ifndef BENCH_GENERATE_H
#define BENCH_GENERATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Times are in ns since the job's launch. */
#define READY_NS 100000000 /* every rank has set up, and begins to compute */
#define CALL_NS 400
#define POLL_NS 100

enum pattern {
	HALO,
	ALLTOALL,
	RING
};

struct job {
	enum pattern pattern;
	uint32_t ranks, hosts, rounds, bytes;
	int64_t straggler; /* or -1 */
	uint64_t skew;
	bool has_packets;

	/*
	 * Peer p of a rank is shifts[p] ranks further on, wrapping around. A rank sends to its
	 * first `links` peers, and on link l it receives from peer `peers - 1 - l`.
	 */
	uint32_t *shifts, peers, links;
	uint64_t *begins; /* of the first call, by round and then rank */
	uint64_t end;
};

/* What a poll finds. At equal times, in this order. */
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

/* Equal seeds give equal numbers. */
uint64_t hash64(uint64_t seed);
void *allocate(size_t count, size_t size);

void plan_job(struct job *job);
uint32_t peer_rank(const struct job *job, uint32_t rank, uint32_t peer);
uint32_t source_peer(const struct job *job, uint32_t link);

/* A round has a receive on each link, then a send on each, and then the first poll. */
uint64_t call_time(const struct job *job, uint32_t rank, uint32_t round, uint32_t call);

/* These fill `news` in order of time, and return its count. The first gives two for each link. */
size_t list_completions(const struct job *job, uint32_t rank, uint32_t round,
			struct poll_result *results);
/* Adds to those. `polled` counts the packets that the rank has had on each link. */
size_t add_packets(const struct job *job, uint32_t rank, uint32_t round, uint32_t *polled,
		   struct poll_result *results);

/* Writes a directory for each host into the current one, and returns the count of events. */
uint64_t write_job(const struct job *job);

#endif
