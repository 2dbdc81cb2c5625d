/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What all workloads share: the settings, the state that the ranks map, the payload and the fault.
 */

#ifndef JOB_H
#define JOB_H

#include "../messages/process.h"
#include "base/memory.h"
#include "net.h"

#define MS UINT64_C(1000000)
#define PAGE 4096
#define RANKS_MAX 16
#define RAILS_MAX 4
#define CHANNELS_MAX 8
#define SIZES_MAX 16

enum protocol {
	RDMA,
	RDMA_OLD,
	SENDRECV,
	NIXL_READ,
	NIXL_WRITE,
	NIXL_PLAIN_WRITE
};
enum pattern {
	RING,
	TREE,
	PIPELINE
};
enum fault {
	NO_FAULT,
	STOP,
	STOP_MIDWAY,
	HANG,
	SLOW,
	KILL,
	KILL_MIDWAY
};

/* main.c describes these. */
struct settings {
	int rank, ranks, rails, channels, steps, chunks, group, culprit, fault_step;
	enum protocol protocol;
	enum pattern pattern;
	enum fault fault;
	size_t sizes[SIZES_MAX], size_count, size_max;
	uint64_t compute_ns, slow_ns;
	bool computes_first, eager, early_completion, flush;
	long nap_us;
};

/* What one rank has done so far. Only that rank writes it. */
struct rank_truth {
	atomic_int pid, steps;
	/* Transfers that it has started, those of them that were eager, and those that completed.
	 */
	atomic_ulong started, started_bytes, eager, completed, completed_bytes;
	/* Transfers whose data it has checked. */
	atomic_ulong received, received_bytes;
	/* `started_bytes`, by the peer and by the rail. */
	atomic_ulong peer_bytes[RANKS_MAX], rail_bytes[RAILS_MAX];
	/* The time in which it was not computing, and nothing that it needed happened. */
	atomic_ulong wait_ns;
	atomic_bool is_connected, is_finished, has_faulted, has_failed;
};

/* Kept in a file, so that it outlives a rank that is killed. */
struct job_state {
	atomic_uint arrivals;
	struct rank_truth truth[RANKS_MAX];
	/* By the receiver, the sender and the channel. */
	struct net_handle handles[RANKS_MAX][RANKS_MAX][CHANNELS_MAX];
	/* What each NIXL agent publishes. */
	struct agent_metadata {
		char names[RAILS_MAX][56];
		uint64_t address, keys[RAILS_MAX];
	} agents[RANKS_MAX];
};

extern struct settings job;
extern struct job_state *shared;
/* This rank's part of `shared`. */
extern struct rank_truth *truth;

void *allocate(size_t size);
void *allocate_pages(size_t size);
/* Gives up the CPU for a moment. */
void relax(void);
/* Waits for all ranks, with no call of libfabric. */
void await_ranks(void);
/* Ends a pass of a rank's loop. A pass with no progress counts as waiting. */
void end_pass(bool has_progressed, bool is_computing);

size_t transfer_size(uint64_t serial);
/* No byte of a payload is 0. */
void fill_payload(char *buffer, size_t len, uint64_t seed);
bool is_payload(const char *buffer, size_t len, uint64_t seed);
void count_started(int peer, size_t len);
void count_completed(size_t len);
/* Ends the process if the buffer does not hold the payload. */
void count_received(const char *buffer, size_t len, uint64_t seed);

/* These apply the fault, if it is due. The first returns how long to compute, in ns. */
uint64_t begin_step(int step);
void reach_middle(int step);
/* Ends the process after an error of the transport, as NCCL's watchdog would. */
_Noreturn void fail_transport(const char *reason);

void run_proxy(const struct net *net);
void run_nixl(void);

/* Returns once the job has finished, hung, crashed or run out of time, and prints which. */
void await_job(void);
void print_truth(void);

#endif /* JOB_H */
