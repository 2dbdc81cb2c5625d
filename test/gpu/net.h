/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A transport, with the calls that NCCL's proxy thread makes of a network plug-in. None of them
 * blocks: a call that returns NULL is to be repeated. A communicator carries data one way.
 */

#ifndef NET_H
#define NET_H

#include <stdbool.h>
#include <stddef.h>

/* The most buffers of a grouped receive. */
#define GROUP_MAX 8

/* What a listener gives its peer. connect() keeps its own state in the peer's copy. */
struct net_handle {
	void *words[16];
};

/* Defined by each transport. */
struct listener;
struct comm;
struct request;
struct region;

struct net {
	void (*open)(void);
	struct listener *(*listen)(struct net_handle *handle);
	struct comm *(*connect)(struct net_handle *handle);
	struct comm *(*accept)(struct listener *listener);
	struct region *(*register_buffer)(struct comm *comm, void *buffer, size_t len);
	/* `index` is that of the buffer in the peer's grouped receive. */
	struct request *(*isend)(struct comm *comm, void *buffer, size_t len, int index,
				 struct region *region);
	/* Receives into `count` buffers of `len` bytes, which lie one after the other. */
	struct request *(*irecv)(struct comm *comm, char *buffers, size_t len, int count,
				 struct region *region);
	struct request *(*iflush)(struct comm *comm, void *buffer, struct region *region);
	/* Releases a request that is complete. `lens` gets the bytes in each buffer of a receive.
	 */
	bool (*test)(struct request *request, size_t *lens);
	/* Closes the communicator, and the region of its buffer. */
	void (*close_comm)(struct comm *comm, struct region *region);
	void (*close)(void);
};

extern const struct net rdma_net, sendrecv_net;

#endif /* NET_H */
