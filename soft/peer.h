/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The way from one of our queue pairs to another, and one try at a request along it. */

#ifndef SOFT_PEER_H
#define SOFT_PEER_H

#include "types.h"

struct soft_peer {
	/* First, for soft_address_compare(). */
	struct soft_address address;
	struct soft_qp *qp;

	/* NULL until the peer is found, and again once it has gone. */
	struct soft_rx_ring *rx_ring;
	struct soft_process_shm *shm;
	/* 0 if the peer is in a pid namespace that we cannot see into. */
	pid_t pid;
	/* Tells a peer that stopped answering from one that never did. */
	bool answered;

	/* The requests that wait, soonest first, and when to try the first again. */
	TAILQ_HEAD(soft_send_wr_list, soft_send_wr) waiting;
	uint64_t retry_at, busy_since;
	LIST_ENTRY(soft_peer) in_process;
};

/* Returns NULL for lack of memory. */
struct soft_peer *soft_peer_get(struct soft_qp *qp, const struct soft_address *address);

/* Frees all of a queue pair's routes. `visit` sees each first. */
void soft_peers_free(struct soft_qp *qp, void (*visit)(struct soft_peer *peer));

enum soft_status soft_peer_try_wr(struct soft_peer *peer, struct soft_send_wr *wr);

/* rdma.c. Moves the bytes of a read or write between `local` and the peer. */
enum soft_status soft_rdma(const struct soft_peer *peer, const struct soft_send_wr *wr,
			   const struct iovec *local, int count);

#endif /* SOFT_PEER_H */
