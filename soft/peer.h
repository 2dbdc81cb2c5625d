/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The remote QPs that a QP sends to. Call these with the process lock held. */

#ifndef SOFT_PEER_H
#define SOFT_PEER_H

#include "types.h"

/* Returns the QP's peer at `address`, which is created on first use, or NULL for lack of memory. */
struct soft_peer *soft_peer_get(struct soft_qp *qp, const struct soft_address *address);

/* Frees all of a QP's peers. Calls `visit` on each first. */
void soft_peers_free(struct soft_qp *qp, void (*visit)(struct soft_peer *peer));

/* Makes one attempt to execute a WR. The caller decides whether to retry. */
enum soft_status soft_peer_try_wr(struct soft_peer *peer, struct soft_send_wr *wr);

#endif /* SOFT_PEER_H */
