/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waiting, the payload and the fault of a rank. */

#include "job.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* Longer than any test. */
#define FOREVER_NS (3600000 * MS)

struct settings job;
struct job_state *shared;
struct rank_truth *truth;

/* When the last pass ended, or 0 at the start of a step. */
static uint64_t last_pass;

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	check(memory ? 0 : -FI_ENOMEM);
	return memory;
}

void *allocate_pages(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(memory == MAP_FAILED ? -FI_ENOMEM : 0);
	return memory;
}

void relax(void)
{
	if (job.nap_us)
		usleep(job.nap_us);
	else
		sched_yield();
}

void await_ranks(void)
{
	unsigned int goal = (shared->arrivals++ / job.ranks + 1) * job.ranks;

	while (shared->arrivals < goal)
		usleep(1000);
}

void end_pass(bool has_progressed, bool is_computing)
{
	uint64_t time;

	if (!has_progressed)
		relax();
	time = now();
	if (last_pass && !has_progressed && !is_computing)
		truth->wait_ns += time - last_pass;
	last_pass = time;
}

size_t transfer_size(uint64_t serial)
{
	return job.sizes[serial % job.size_count];
}

static uint64_t payload_word(uint64_t seed, size_t offset)
{
	return ((seed << 24) + seed + offset) * UINT64_C(0x9e3779b97f4a7c15) |
	       UINT64_C(0x0101010101010101);
}

void fill_payload(char *buffer, size_t len, uint64_t seed)
{
	size_t at = 0;

	for (; at + 8 <= len; at += 8)
		memcpy(buffer + at, &(uint64_t){ payload_word(seed, at) }, 8);
	memcpy(buffer + at, &(uint64_t){ payload_word(seed, at) }, len - at);
}

bool is_payload(const char *buffer, size_t len, uint64_t seed)
{
	size_t at = 0;

	for (; at + 8 <= len; at += 8)
		if (memcmp(buffer + at, &(uint64_t){ payload_word(seed, at) }, 8) != 0)
			return false;
	return !memcmp(buffer + at, &(uint64_t){ payload_word(seed, at) }, len - at);
}

void count_started(int peer, size_t len)
{
	truth->started++;
	truth->started_bytes += len;
	truth->peer_bytes[peer] += len;
}

void count_completed(size_t len)
{
	truth->completed++;
	truth->completed_bytes += len;
}

void count_received(const char *buffer, size_t len, uint64_t seed)
{
	if (!is_payload(buffer, len, seed)) {
		fprintf(stderr, "rank %d received wrong data\n", job.rank);
		abort();
	}
	truth->received++;
	truth->received_bytes += len;
}

static bool is_culprit(void)
{
	return job.culprit == job.rank || job.culprit < 0;
}

static void stop_if_due(int step, enum fault stop, enum fault kill)
{
	if (!is_culprit() || step != job.fault_step || (job.fault != stop && job.fault != kill))
		return;
	truth->has_faulted = true;
	if (job.fault == kill)
		raise(SIGKILL);
	for (;;)
		pause();
}

uint64_t begin_step(int step)
{
	last_pass = 0;
	stop_if_due(step, STOP, KILL);
	if (!is_culprit() || step < job.fault_step)
		return job.compute_ns;
	if (job.fault == HANG) {
		truth->has_faulted = true;
		return FOREVER_NS;
	}
	return job.fault == SLOW ? job.slow_ns : job.compute_ns;
}

void reach_middle(int step)
{
	stop_if_due(step, STOP_MIDWAY, KILL_MIDWAY);
}

void fail_transport(const char *reason)
{
	fprintf(stderr, "rank %d: an operation failed: %s\n", job.rank, reason);
	truth->has_failed = true;
	exit(3);
}
