/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The libfabric objects of a rank. Each rail has a domain, and a CQ that its endpoints share. */

#ifndef RAILS_H
#define RAILS_H

#include "job.h"

#define NAME_SIZE 56
#define MESSAGE_ACCESS (FI_SEND | FI_RECV)
#define REMOTE_ACCESS (FI_REMOTE_READ | FI_REMOTE_WRITE)
#define FULL_ACCESS (MESSAGE_ACCESS | FI_READ | FI_WRITE | REMOTE_ACCESS)

struct completion {
	/* That of the operation, or NULL for a peer's write. */
	void *owner;
	uint64_t flags, data;
	size_t len;
};

struct rails_config {
	const char *fabric;
	uint64_t caps;
	/* The most entries of one fi_cq_read(). */
	size_t batch;
	/* Gets the completion of a peer's write. */
	void (*on_remote_write)(const struct completion *entry);
};

struct endpoint {
	int rail;
	struct fid_av *av;
	struct fid_ep *ep;
	char name[NAME_SIZE];
};

/* A buffer, and its registration on each rail that has one. */
struct region {
	char *buffer;
	struct fid_mr *mrs[RAILS_MAX];
	struct region *next;
};

/* The context of an operation. */
struct op {
	struct fi_context2 for_provider;
	void (*on_completion)(const struct completion *entry);
	void *owner;
};

/* A receive that is posted again whenever its message has been used. */
struct standing_recv {
	struct op op;
	struct endpoint *endpoint;
	struct region *region;
	char *buffer;
	size_t len;
	struct standing_recv *next;
};

/* Buffers for standing receives. It registers more memory whenever it runs out. */
struct pool {
	size_t len, stride;
	/* The number of buffers in the first region, before that is rounded up to pages. */
	size_t initial;
	/* It makes no more buffers of what the rounding adds. */
	bool leaves_rest;
	uint64_t access;
	/* The rails to register on: `rail`, or all. */
	bool on_all_rails;
	int rail;
	/* Its `owner` is the standing_recv. */
	void (*on_message)(const struct completion *entry);

	struct region *regions;
	struct standing_recv *recvs;
	char *next, *end;
};

/* Repeats a call, and polls in between, until it no longer returns -FI_EAGAIN. */
#define submit(call)                                   \
	do {                                           \
		long code_;                            \
                                                       \
		while ((code_ = (call)) == -FI_EAGAIN) \
			if (!rails_poll())             \
				relax();               \
		check(code_);                          \
	} while (0)

void rails_open(const struct rails_config *config);
void rails_close(void);
/* Reads each rail's CQ once, and returns the number of completions. */
int rails_poll(void);

void endpoint_open(struct endpoint *endpoint, int rail);
void endpoint_close(struct endpoint *endpoint);
fi_addr_t endpoint_insert(struct endpoint *endpoint, const char *name);

/* Registers on all rails. If `buffer` is NULL, it allocates one, which is never freed. */
struct region *region_open(void *buffer, size_t len, uint64_t access);
/* `region` may be NULL. */
void region_close(struct region *region);
void *region_desc(const struct region *region, int rail);
uint64_t region_key(const struct region *region, int rail);

void pool_open(struct pool *pool);
struct standing_recv *pool_take(struct pool *pool, struct endpoint *endpoint);
/* Posts `count` receives. With `batches`, all but the last have FI_MORE. */
void pool_post(struct pool *pool, struct endpoint *endpoint, int count, bool batches);
void pool_close(struct pool *pool);
void standing_recv_post(struct standing_recv *recv, uint64_t flags);

#endif /* RAILS_H */
