/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A libfabric client whose traffic is known: two processes that run one scenario.
 *
 * Each process logs the calls that it made and the completions that it read. This call log has the
 * format in which test/trace/operations.awk prints a trace, so tests can compare the two. Standard
 * output has only the results, which are the same in every run once sorted.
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

/* The flags of docs/reference/events.md. */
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
	const char *provider, *fabric, *call_log;
	enum fi_ep_type type;
	enum fi_cq_format format;
	/* Read the CQ with fi_cq_sread() if `block`, and with the *from() variant if `from`. */
	bool block, from;
	/* Insert the peer with FI_AV_USER_ID, so that fi_cq_readfrom() returns an ID of our own. */
	bool user_id;
	/* Leave out what efa-direct and dgram lack: tags, and messages beyond one packet. */
	bool plain;
};

extern struct options options;

/* Which of the two processes this is: 0 or 1. */
extern int rank;

/* An endpoint, with the libfabric objects and the buffer that it uses. */
struct resources {
	/* The caller sets the fields of this first group before resources_open(). */
	uint64_t caps;
	int nic;
	bool selective, selective_recv, counted;
	/* Leave out FI_MR_LOCAL. The EFA provider then uses its MR cache. */
	bool cached;

	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_cntr *cntr;
	struct fid_ep *ep;
	struct fid_mr *mr;
	void *desc;
	char *buffer;
	/* The other process's endpoint, and the address and key of its buffer. */
	fi_addr_t peer;
	uint64_t addr, key;
	/* The number of writes with immediate data that have arrived, and the sum of their data. */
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

/* Retries a call, and polls in between, until it no longer returns -FI_EAGAIN. */
#define post(res, call)                                          \
	({                                                       \
		ssize_t posted_;                                 \
                                                                 \
		while ((posted_ = (call)) == -FI_EAGAIN)         \
			progress(res);                           \
		if (posted_)                                     \
			die(__FILE__, __LINE__, #call, posted_); \
	})

/* main.c */
_Noreturn void die(const char *file, int line, const char *what, long error);
void result(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Swaps `size` bytes with the other process. Polls `res` meanwhile, unless that is NULL. */
void exchange(struct resources *res, const void *ours, void *theirs, size_t size);
void barrier(struct resources *res);
/* Returns whether the test has created the file CALL_LOG.name. */
bool signalled(const char *name);
/* Prints `name`, and waits until the test creates the file CALL_LOG.name. */
void pause_at(const char *name);

/* resources.c */
void resources_open(struct resources *res);
void resources_close(struct resources *res);
void endpoint_open(struct resources *res);
void endpoint_close(struct resources *res);
void fill(char *buffer, size_t len, unsigned int seed);
bool filled(const char *buffer, size_t len, unsigned int seed);

/* progress.c. Operations are never freed, so no context is used twice. */
struct op *new_op(bool receive);
void progress(struct resources *res);
void await(struct resources *res, struct op *op);
void await_success(struct resources *res, struct op *op);

/* call_log.c. A NULL `op` is an injected operation. */
void call_log_open(void);
void log_call(const char *event, const char *format, ...) __attribute__((format(printf, 2, 3)));
void log_send(const struct resources *res, const struct op *op, int flags, size_t len, uint64_t tag,
	      uint64_t data);
void log_recv(const struct op *op, int flags, size_t len, uint64_t tag, uint64_t ignore);
void log_rma(const char *event, const struct resources *res, const struct op *op, int flags,
	     size_t len, size_t offset, const char *more);

/*
 * simple.c. The first two post and log one untagged message. round_trip() sends one message each
 * way, and checks the payload.
 */
struct op *send_one(struct resources *res, size_t offset, size_t len);
struct op *recv_one(struct resources *res, size_t offset, size_t len);
void round_trip(struct resources *res, size_t len, unsigned int seed);

/* The scenarios. */
void run_messages(void), run_rma(void), run_atomics(void), run_stripes(void);
void run_matching(void), run_counters(void), run_no_context(void);
void run_standing(void), run_peeks(void), run_slow_call(void);
void run_threads(void), run_churn(void), run_reopen(void), run_late(void);
void run_hang(void), run_steady(void), run_truncation(void), run_many_peers(void), run_flood(void);
void run_fork(void), run_children(void), run_inherit(void), run_spawn(void);
void run_waits(void), run_unreachable(void), run_silenced(void), run_killed(void), run_limits(void);

#endif /* CLIENT_H */
