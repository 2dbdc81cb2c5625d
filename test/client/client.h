/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A libfabric client whose traffic is known: two processes that play a scenario.
 *
 * Each writes a journal of the calls that it made and the completions that it
 * got, in the form that test/trace/operations.awk gives a trace. Standard output
 * has the results alone, and is the same from run to run once sorted.
 */

#ifndef CLIENT_H
#define CLIENT_H

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#define length_of(array) (sizeof(array) / sizeof((array)[0]))

/* The flags of docs/events.md. */
enum {
	TAGGED = 0x1,
	DATA = 0x2,
	MORE = 0x4,
	INJECT = 0x8,
	SILENT = 0x10,
	MULTI_RECV = 0x20,
	PEEK = 0x40,
	CLAIM = 0x80,
	DISCARD = 0x100,
	DELIVERY_COMPLETE = 0x1000,
	COUNTED = 0x4000,
};

/* The calls of one family, such as fi_send(), fi_sendv() and so on. */
enum variant {
	BUFFER,
	VECTOR,
	MESSAGE,
	WITH_DATA,
	INJECTED,
	INJECTED_WITH_DATA,
	VARIANTS,
};

#define BUFFER_SIZE (4 << 20)

struct options {
	const char *provider, *fabric, *journal;
	enum fi_ep_type type;
	enum fi_cq_format format;
	/* Read with fi_cq_sread(); with fi_cq_readfrom(). */
	bool block, from;
	/* Give the peer an ID of our own, which fi_cq_readfrom() then returns. */
	bool user_id;
	/* Leave out what efa-direct and dgram lack: tags, and messages beyond one packet. */
	bool plain;
};

extern struct options options;

/* 0 or 1. */
extern int me;

struct link {
	/* Set before link_open(). */
	uint64_t caps;
	int card;
	bool selective, selective_recv, counted;
	/* Do without FI_MR_LOCAL, which turns the EFA provider's registration cache on. */
	bool cached;

	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_cntr *counter;
	struct fid_ep *ep;
	struct fid_mr *mr;
	void *desc;
	char *buffer;
	/* The other process, and its buffer. */
	fi_addr_t peer;
	uint64_t addr, key;
	/* Writes with immediate data that came in, and the sum of that data. */
	atomic_uint writes;
	_Atomic uint64_t write_data;
};

/* An operation's context. */
struct op {
	struct fi_context2 for_provider;
	bool receive;
	atomic_int completions;
	struct fi_cq_tagged_entry entry;
	int error, vendor;
};

#define require(condition) ((condition) ? (void)0 : die(__FILE__, __LINE__, #condition, 0))
#define check(call)                                              \
	({                                                       \
		long result_ = (call);                           \
                                                                 \
		if (result_ < 0)                                 \
			die(__FILE__, __LINE__, #call, result_); \
		result_;                                         \
	})

/* Makes a call until it is accepted. */
#define post(link, call)                                         \
	({                                                       \
		ssize_t posted_;                                 \
                                                                 \
		while ((posted_ = (call)) == -FI_EAGAIN)         \
			progress(link);                          \
		if (posted_)                                     \
			die(__FILE__, __LINE__, #call, posted_); \
	})

/* main.c */
_Noreturn void die(const char *file, int line, const char *what, long error);
void result(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Swaps `size` bytes with the other process. Polls `link` meanwhile, unless that is NULL. */
void exchange(struct link *link, const void *ours, void *theirs, size_t size);
void meet(struct link *link);
/* Whether the test has made the file JOURNAL.name. */
bool signalled(const char *name);
/* Prints `name`, and waits for that file. */
void pause_at(const char *name);

/* link.c */
void link_open(struct link *link);
void link_close(struct link *link);
void endpoint_open(struct link *link);
void endpoint_close(struct link *link);
void fill(char *buffer, size_t len, unsigned int seed);
bool filled(const char *buffer, size_t len, unsigned int seed);

/* progress.c. Operations are never freed, so no context is used twice. */
struct op *new_op(bool receive);
void progress(struct link *link);
void await(struct link *link, struct op *op);
void await_success(struct link *link, struct op *op);

/* journal.c. A NULL `op` is an injected operation. */
void journal_open(void);
void journal(const char *event, const char *format, ...) __attribute__((format(printf, 2, 3)));
void note_send(const struct link *link, const struct op *op, int flags, size_t len, uint64_t tag,
	       uint64_t data);
void note_recv(const struct op *op, int flags, size_t len, uint64_t tag, uint64_t ignore);
void note_remote(const char *event, const struct link *link, const struct op *op, int flags,
		 size_t len, size_t offset, const char *more);

/* simple.c: one untagged message, journalled. The last sends one each way and checks them. */
struct op *send_one(struct link *link, size_t offset, size_t len);
struct op *recv_one(struct link *link, size_t offset, size_t len);
void round_trip(struct link *link, size_t len, unsigned int seed);

/* The scenarios. */
void play_messages(void), play_rma(void), play_atomics(void), play_stripes(void);
void play_matching(void), play_counters(void), play_no_context(void);
void play_peeks(void), play_slow_call(void);
void play_threads(void), play_churn(void), play_reopen(void), play_late(void);
void play_hang(void), play_steady(void), play_mishap(void), play_crowd(void), play_flood(void);
void play_fork(void), play_children(void), play_heir(void), play_spawn(void);
void play_waits(void), play_unreachable(void), play_silenced(void), play_killed(void),
	play_limits(void);

#endif /* CLIENT_H */
