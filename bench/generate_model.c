/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Who sends to whom, and when. The durations are invented, and measure no hardware. */

#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "generate.h"

/* Only a hang reaches the 50 ms after which a real process writes wait_idle. */
#define COMPUTE_NS 5000000
#define COMPUTE_JITTER_NS 100000
#define STRAGGLER_FACTOR 5
#define WIRE_JITTER_NS 2000
#define BYTES_PER_NS 10
/* How long a job with a stopped rank hangs. */
#define HANG_NS 8000000000

/* The mixing function of SplitMix64. */
uint64_t hash64(uint64_t seed)
{
	seed += 0x9e3779b97f4a7c15;
	seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
	seed = (seed ^ seed >> 27) * 0x94d049bb133111eb;
	return seed ^ seed >> 31;
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(MAX(count, 1), size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory; ask for fewer ranks or rounds");
	return memory;
}

uint32_t peer_rank(const struct job *job, uint32_t rank, uint32_t peer)
{
	return (rank + job->shifts[peer]) % job->ranks;
}

uint32_t source_peer(const struct job *job, uint32_t link)
{
	return job->peers - 1 - link;
}

uint64_t call_time(const struct job *job, uint32_t rank, uint32_t round, uint32_t call)
{
	return job->begins[(size_t)round * job->ranks + rank] + (uint64_t)call * CALL_NS;
}

static uint64_t arrival_time(const struct job *job, uint32_t sender, uint32_t round, uint32_t link)
{
	uint64_t sent = call_time(job, sender, round, job->links + link);

	return sent + WIRE_NS + job->bytes / BYTES_PER_NS + hash64(sent) % WIRE_JITTER_NS;
}

/* The receiver's NIC acknowledges, whether or not its process polls. */
static uint64_t ack_time(const struct job *job, uint32_t sender, uint32_t round, uint32_t link)
{
	return arrival_time(job, sender, round, link) + WIRE_NS;
}

static uint64_t inbound_time(const struct job *job, uint32_t rank, uint32_t round, uint32_t link)
{
	return arrival_time(job, peer_rank(job, rank, source_peer(job, link)), round, link);
}

static int by_time(const void *left, const void *right)
{
	const struct poll_result *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->round != b->round)
		return a->round < b->round ? -1 : 1;
	return (a->link > b->link) - (a->link < b->link);
}

size_t list_completions(const struct job *job, uint32_t rank, uint32_t round,
			struct poll_result *results)
{
	uint64_t now = call_time(job, rank, round, 2 * job->links);
	size_t count = 0;

	for (uint32_t link = 0; link < job->links; link++) {
		results[count++] = (struct poll_result){ ack_time(job, rank, round, link),
							 SEND_COMPLETED, round, link, false };
		results[count++] = (struct poll_result){ inbound_time(job, rank, round, link),
							 RECV_COMPLETED, round, link, false };
	}
	qsort(results, count, sizeof(*results), by_time);
	for (size_t i = 0; i < count; i++) {
		results[i].is_after_idle = results[i].time > now + POLL_NS;
		results[i].time = now = MAX(results[i].time, now) + POLL_NS;
	}
	return count;
}

size_t add_packets(const struct job *job, uint32_t rank, uint32_t round, uint32_t *polled,
		   struct poll_result *results)
{
	size_t count = 2 * (size_t)job->links;
	uint64_t first = call_time(job, rank, round, count), last = results[count - 1].time;

	for (uint32_t link = 0; link < job->links; link++) {
		uint64_t time = ack_time(job, rank, round, link);

		results[count++] =
			(struct poll_result){ MAX(time, first), PACKET_ACKED, round, link, false };
		/* A peer that is ahead has sent for later rounds too. */
		while (polled[link] < job->rounds &&
		       (time = inbound_time(job, rank, polled[link], link)) <= last)
			results[count++] = (struct poll_result){ MAX(time, first), PACKET_RECEIVED,
								 polled[link]++, link, false };
	}
	qsort(results, count, sizeof(*results), by_time);
	return count;
}

/*
 * A halo exchange is on a square grid whose rows wrap into each other, so any number of ranks fits.
 */
static void choose_peers(struct job *job)
{
	uint32_t row = 1;

	while (job->pattern == HALO && (row + 1) * (row + 1) <= job->ranks)
		row++;
	job->shifts = allocate(job->ranks, sizeof(*job->shifts));
	for (uint32_t shift = 1; shift < job->ranks; shift++) {
		uint32_t distance = MIN(shift, job->ranks - shift);

		if (job->pattern == ALLTOALL || distance == 1 || distance == row)
			job->shifts[job->peers++] = shift;
	}
	job->links = job->pattern == RING || job->pattern == NCCL ? 1 : job->peers;
}

static uint64_t compute_time(const struct job *job, uint32_t rank, uint32_t round)
{
	return COMPUTE_NS * (rank == job->straggler ? STRAGGLER_FACTOR : 1) +
	       hash64((uint64_t)round << 32 | rank) % COMPUTE_JITTER_NS;
}

bool nccl_sends(const struct job *job, uint32_t rank, uint32_t round)
{
	return round < job->rounds ||
	       (rank != job->stopped && (rank + 2) % job->ranks == job->stopped);
}

uint64_t nccl_send_time(const struct job *job, uint32_t rank, uint32_t round)
{
	return MAX(call_time(job, rank, round, 0) + compute_time(job, rank, round),
		   call_time(job, peer_rank(job, rank, 0), round, 0) + WIRE_NS);
}

uint64_t nccl_arrival_time(const struct job *job, uint32_t sender, uint32_t round, uint32_t rail)
{
	uint64_t sent = nccl_send_time(job, sender, round) + rail * CALL_NS;

	return sent + WIRE_NS + job->bytes / job->rails / BYTES_PER_NS +
	       hash64(sent) % WIRE_JITTER_NS;
}

static void plan_nccl(struct job *job)
{
	for (uint32_t rank = 0; rank < job->ranks; rank++)
		job->begins[rank] = READY_NS;
	for (uint32_t round = 0; round < job->rounds; round++) {
		for (uint32_t rank = 0; rank < job->ranks; rank++) {
			uint32_t previous = peer_rank(job, rank, source_peer(job, 0));
			uint64_t end = 0;

			for (uint32_t rail = 0; rail < job->rails; rail++) {
				end = MAX(end, nccl_arrival_time(job, rank, round, rail) + WIRE_NS);
				end = MAX(end, nccl_arrival_time(job, previous, round, rail));
			}
			end += RAILS_MAX * CALL_NS;
			job->begins[(size_t)(round + 1) * job->ranks + rank] = end;
			job->end = MAX(job->end, end);
		}
	}
	if (job->stopped >= 0)
		job->end += HANG_NS;
}

static void plan_mpi(struct job *job)
{
	struct poll_result *results = allocate(job->links, 2 * sizeof(*results));

	for (uint32_t rank = 0; rank < job->ranks; rank++)
		job->begins[rank] = READY_NS + compute_time(job, rank, 0);
	for (uint32_t round = 0; round < job->rounds; round++) {
		uint64_t *next = job->begins + (size_t)(round + 1) * job->ranks;

		for (uint32_t rank = 0; rank < job->ranks; rank++) {
			uint64_t end =
				results[list_completions(job, rank, round, results) - 1].time;

			next[rank] = end + compute_time(job, rank, round + 1);
			job->end = MAX(job->end, end);
		}
	}
	free(results);
}

void plan_job(struct job *job)
{
	choose_peers(job);
	job->begins = allocate((size_t)job->ranks * (job->rounds + 1), sizeof(*job->begins));
	if (job->pattern == NCCL)
		plan_nccl(job);
	else
		plan_mpi(job);
}
