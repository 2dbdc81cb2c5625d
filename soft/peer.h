/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The way from one of our queue pairs to another, and one try at a request along it. */

#ifndef SOFT_PEER_H
#define SOFT_PEER_H

#include "types.h"

/* Returns NULL for lack of memory. */
struct soft_peer *soft_peer_get(struct soft_qp *qp, const struct soft_address *address);

/* Frees all of a queue pair's routes. `visit` sees each first. */
void soft_peers_free(struct soft_qp *qp, void (*visit)(struct soft_peer *peer));

enum soft_status soft_peer_try_wr(struct soft_peer *peer, struct soft_send_wr *wr);

#endif /* SOFT_PEER_H */
