/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* RDMA reads and writes. As with a NIC, the peer's CPU takes no part. */

#ifndef SOFT_RDMA_H
#define SOFT_RDMA_H

#include "types.h"

/* Checks the WR's rkey, and copies the bytes between `local` and the peer's memory. */
enum soft_status soft_rdma(const struct soft_peer *peer, const struct soft_send_wr *wr,
			   const struct iovec *local, int count);

#endif /* SOFT_RDMA_H */
