/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One process of a libfabric job with several ranks. serial.c and test/doctor/scenario.c build on
 * it.
 *
 * Each payload of serial.c starts with a serial number, which shows which receive got which send. A
 * process logs a line of CSV for each of its sends, and for each message that it receives. The
 * columns are the side, the pid, the serial number, the number of the call on its endpoint, the
 * bytes, and the times before and after the call.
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
/* The most operations of one process in one direction, in a round. */
#define SLOTS 16
#define SLOT_SIZE (2 << 20)

/* Kept in a file that every rank maps. */
struct shared_state {
	/* How often any rank has reached barrier(). */
	atomic_uint arrivals;
	struct {
		char name[256];
		uint64_t address, key;
	} by_rank[PROCESSES_MAX];
};

/* The context and the buffer of one operation. */
struct slot {
	struct fi_context2 for_provider;
	char *buffer;
	/* The call's number on the endpoint, and the times in ns before and after it. */
	uint64_t call, before, after;
	/* The number of messages that a multi-receive buffer is posted for, or else 0. */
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
	/* The number of calls so far, including those that returned -FI_EAGAIN. */
	uint64_t calls;
	/* The number of completions that are still expected. */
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

/* Retries a call, and polls in between, until it no longer returns -FI_EAGAIN. */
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
/* Waits for this process's operations, and then for all other processes. */
void barrier(struct process *proc);

#endif /* PROCESS_H */
