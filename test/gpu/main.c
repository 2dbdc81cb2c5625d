/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: nccl_like DIRECTORY [await | truth]
 *
 * One rank of a job that uses libfabric as aws-ofi-nccl or NIXL does. The ranks meet in DIRECTORY,
 * and check all data. `await` and `truth` watch the job from outside: see truth.c. These variables
 * are the settings:
 *
 * RANK, WORLD_SIZE  Up to 16 ranks.
 * PROTOCOL    rdma (the default); rdma-old, which sends its credits, as before v1.17; sendrecv;
 *             nixl-read; nixl-write; or nixl-plain-write, which has no immediate data.
 * RAILS       The number of NICs of a rank, up to 4 (2). SENDRECV uses one.
 * PATTERN     ring (the default) or tree, for an allreduce, or pipeline. With NIXL, rank 0 is the
 *             target of all other ranks.
 * CHANNELS    How many times the pattern runs side by side, on communicators of its own (2).
 * SIZES       The bytes of a transfer, or a list with commas that is used in turn (262144).
 * STEPS       The number of steps (5).
 * CHUNKS      The transfers to a peer in a step, on one channel (2). A ring has 2 (ranks - 1)
 *             times as many. With NIXL, the descriptors of the step's request.
 * GROUP       The buffers of each receive, which multiplies the transfers (1).
 * EAGER=0     A small transfer waits for its credit too.
 * EARLY=1     Early completion: data is a plain write, which the receiver finds in memory.
 * FLUSH=1     A read from itself follows each receive.
 * COMPUTE_MS  How long a rank computes at the start of a step, with its receives posted (10).
 * COMPUTE_FIRST=1  It computes before it posts them, and so makes no call meanwhile.
 * CULPRIT     The rank that has the fault (1), or -1 for every rank.
 * FAULT_STEP  The step in which it has it, counted from 0 (2, or 0 if it is slow).
 * FAULT       stop, kill                it sleeps, or gets SIGKILL, before the step;
 *             stop-midway, kill-midway  the same, after half of the step's transfers;
 *             hang                      it computes for ever;
 *             slow                      it computes for SLOW_MS (200), in each later step too.
 * NAP_US      The sleep after a poll that finds nothing, or 0 to yield. By default a rank sleeps
 *             only if the ranks outnumber the CPUs.
 * HANG_MS     `await` returns when a job with a fault has made no progress for this long (1500),
 * END_MS      or this long after the ranks have connected.
 */

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "job.h"

static _Noreturn void reject(const char *name)
{
	fprintf(stderr, "nccl_like: %s is not valid; see test/gpu/main.c\n", name);
	exit(2);
}

static int number(const char *name, long otherwise, long least, long most)
{
	long value = env_number(name, otherwise);

	if (value < least || value > most)
		reject(name);
	return value;
}

/* Returns the index of the variable's value in `choices`, which ends with NULL. */
static int choice(const char *name, const char *const *choices)
{
	const char *text = getenv(name) ?: choices[0];

	for (int i = 0; choices[i]; i++)
		if (!strcmp(text, choices[i]))
			return i;
	reject(name);
}

static void read_sizes(void)
{
	const char *text = getenv("SIZES") ?: "262144";
	char *end;

	/* A buffer of no bytes cannot be registered. */
	job.size_max = 8;
	do {
		size_t size = strtoul(text, &end, 0);

		if (end == text || (*end && *end != ',') || job.size_count == SIZES_MAX)
			reject("SIZES");
		job.sizes[job.size_count++] = size;
		if (size > job.size_max)
			job.size_max = size;
		text = end + 1;
	} while (*end);
}

static void read_settings(void)
{
	cpu_set_t cpus;

	check(sched_getaffinity(0, sizeof(cpus), &cpus));
	job.ranks = number("WORLD_SIZE", 0, 2, RANKS_MAX);
	job.rank = number("RANK", 0, 0, job.ranks - 1);
	job.protocol =
		choice("PROTOCOL", (const char *[]){ "rdma", "rdma-old", "sendrecv", "nixl-read",
						     "nixl-write", "nixl-plain-write", NULL });
	job.pattern = choice("PATTERN", (const char *[]){ "ring", "tree", "pipeline", NULL });
	job.fault = choice("FAULT", (const char *[]){ "none", "stop", "stop-midway", "hang", "slow",
						      "kill", "kill-midway", NULL });
	job.rails = job.protocol == SENDRECV ? 1 : number("RAILS", 2, 1, RAILS_MAX);
	job.channels = number("CHANNELS", 2, 1, CHANNELS_MAX);
	job.steps = number("STEPS", 5, 1, INT32_MAX);
	job.chunks = number("CHUNKS", 2, 1, 256);
	job.group = number("GROUP", 1, 1, job.protocol == RDMA ? GROUP_MAX : 1);
	job.early_completion = number("EARLY", 0, 0, job.protocol <= RDMA_OLD);
	job.eager = number("EAGER", !job.early_completion, 0, !job.early_completion);
	job.flush = number("FLUSH", 0, 0, !job.early_completion);
	job.compute_ns = number("COMPUTE_MS", 10, 0, INT32_MAX) * MS;
	job.computes_first = number("COMPUTE_FIRST", 0, 0, 1);
	job.culprit = number("CULPRIT", 1, -1, job.ranks - 1);
	job.fault_step = number("FAULT_STEP", job.fault == SLOW ? 0 : 2, 0, INT32_MAX);
	job.slow_ns = number("SLOW_MS", 200, 0, INT32_MAX) * MS;
	job.nap_us = number("NAP_US", job.ranks > CPU_COUNT(&cpus) ? 25 * job.ranks : 0, 0, 999999);
	read_sizes();
}

static void map_state(const char *directory)
{
	char path[4096];
	int fd;

	snprintf(path, sizeof(path), "%s/state", directory);
	fd = check(open(path, O_RDWR | O_CREAT, 0644));
	check(ftruncate(fd, sizeof(*shared)));
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	check(shared == MAP_FAILED ? -FI_EIO : close(fd));
	truth = &shared->truth[job.rank];
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3)
		reject("the number of arguments");
	read_settings();
	map_state(argv[1]);
	if (argc == 2) {
		truth->pid = getpid();
		if (job.protocol >= NIXL_READ)
			run_nixl();
		else
			run_proxy(job.protocol == SENDRECV ? &sendrecv_net : &rdma_net);
	} else if (!strcmp(argv[2], "await")) {
		await_job();
	} else if (!strcmp(argv[2], "truth")) {
		print_truth();
	} else {
		reject(argv[2]);
	}
	return 0;
}
