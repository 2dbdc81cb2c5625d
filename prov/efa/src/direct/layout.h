/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the provider's own indices of a CQ and of a receive queue. Its structs are private, so
 * their place is searched for, and a candidate counts only if it agrees with what libefa reports.
 * The layouts are the same from libfabric 2.3 to its main branch.
 */

#ifndef EFA_TP_DIRECT_LAYOUT_H
#define EFA_TP_DIRECT_LAYOUT_H

#include <infiniband/verbs.h>

#include "direct/rings.h"

/* The start of the provider's struct efa_data_path_direct_cq. */
struct efa_tp_provider_cq {
	const void *buffer;
	uint32_t entry_size, num_entries;
	const void *current[3];
	uint32_t phase, mask;
	/* The entries that the provider has polled. It includes those of destroyed QPs. */
	_Atomic uint16_t consumed;
};

/* The start of the provider's struct efa_data_path_direct_wq. */
struct efa_tp_provider_wq {
	/* The wr_id of each outstanding WR, by the low bits of its req_id. */
	const _Atomic uint64_t *wr_ids;
	const void *free_ids;
	uint32_t num_entries, entry_size;
	_Atomic uint32_t wrs_posted, wrs_completed;
	/* The producer index: the descriptors that the provider has written. */
	_Atomic uint16_t produced;
	uint16_t mask;
	uint32_t unused[2];
	const void *lock, *doorbell;
};

/* `cq_fid` is the provider's struct fid_cq. Both functions return NULL if they find nothing. */
const struct efa_tp_provider_cq *efa_tp_layout_find_cq(const void *cq_fid,
						       const struct efa_tp_ring_attr *ring);
const struct efa_tp_provider_wq *efa_tp_layout_find_rq(const struct ibv_qp *ibv_qp,
						       const struct efa_tp_ring_attr *ring);

#endif /* EFA_TP_DIRECT_LAYOUT_H */
