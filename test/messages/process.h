/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A libfabric client that knows which receive got which send: each payload starts with a serial
 * number. Each process logs a line of CSV for each of its sends, and for each message that it
 * receives: side, pid, serial, the number of the call on its endpoint, bytes, and two times that
 * hold the call.
 */

#ifndef PROCESS_H
#define PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#define PROCESSES_MAX 8
/* In a round, for each process and direction. */
#define SLOTS 16
#define SLOT_SIZE (2 << 20)

/* In a file that all map. */
struct shared_state {
	atomic_uint arrivals;
	struct {
		char name[256];
		uint64_t address, key;
	} by_rank[PROCESSES_MAX];
};

struct slot {
	struct fi_context2 for_provider;
	char *buffer;
	uint64_t call, before, after;
	/* What is still to come, of a buffer that takes many. */
	unsigned int expected;
	bool is_receive, is_peek, found;
};

struct process {
	int rank, ranks;
	struct shared_state *shared;
	struct fi_info *info;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_ep *ep;
	void *desc;
	struct slot sends[SLOTS], receives[SLOTS];
	uint64_t calls;
	int pending;
	FILE *log;
};

#define check(call)                                                                \
	({                                                                         \
		long result_ = (call);                                             \
                                                                                   \
		if (result_ < 0) {                                                 \
			fprintf(stderr, "%s: %s\n", #call, fi_strerror(-result_)); \
			exit(EXIT_FAILURE);                                        \
		}                                                                  \
		result_;                                                           \
	})

/* Makes a call until it is accepted. */
#define post(proc, slot, expression)                                           \
	do {                                                                   \
		long code_;                                                    \
                                                                               \
		while ((slot)->call = ++(proc)->calls, (slot)->before = now(), \
		       (code_ = (expression)) == -FI_EAGAIN)                   \
			progress(proc);                                        \
		(slot)->after = now();                                         \
		check(code_);                                                  \
	} while (0)

long env_number(const char *name, long otherwise);
uint64_t now(void);

void process_open(struct process *proc, const char *directory);
void log_message(const struct process *proc, const struct slot *slot, uint64_t serial, size_t len);
void progress(struct process *proc);
void progress_for(struct process *proc, uint64_t ns);
/* Waits for its own operations, and then for all processes. */
void barrier(struct process *proc);

#endif /* PROCESS_H */
