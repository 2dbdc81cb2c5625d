/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The structs and flags of <infiniband/efadv.h>, as rdma-core 65 lays them out. The installed
 * header may be too old, since the calling libfabric can have been built with a newer one.
 */

#ifndef SOFT_EFADV_H
#define SOFT_EFADV_H

#include <infiniband/verbs.h>

#include "base.h"

enum {
	SOFT_CAP_RDMA_READ = 0x1,
	SOFT_CAP_RNR_RETRY = 0x2,
	SOFT_CAP_CQ_WITH_SGID = 0x4,
	SOFT_CAP_RDMA_WRITE = 0x8,
	SOFT_CAP_UNSOLICITED = 0x10,
};

struct soft_dv_device_attr {
	uint64_t comp_mask;
	uint32_t max_sq_wr, max_rq_wr;
	uint16_t max_sq_sge, max_rq_sge, inline_buf_size, inline_buf_size_ex;
	uint32_t device_caps, max_rdma_size;
};

struct soft_dv_ah_attr {
	uint64_t comp_mask;
	uint16_t ahn;
};

#define SOFT_QP_UNSOLICITED 0x1
#define SOFT_WR_HINTS 0x1

struct soft_dv_qp_init_attr {
	uint64_t comp_mask;
	/* 0 is SRD, the only type. */
	uint32_t driver_qp_type;
	uint16_t flags;
	uint8_t sl, reserved;
	uint64_t wr_flags;
};

struct soft_dv_qp {
	uint64_t comp_mask;
	void (*wr_set_hints)(struct soft_dv_qp *qp, uint32_t hints);
};

struct soft_dv_wq_attr {
	uint64_t comp_mask;
	void *buffer;
	uint32_t entry_size, num_entries;
	_Atomic uint32_t *doorbell;
	uint32_t max_batch;
	uint16_t caps, reserved;
};

#define SOFT_WC_SGID 0x1
#define SOFT_WC_UNSOLICITED 0x2

struct soft_dv_cq_init_attr {
	uint64_t comp_mask, wc_flags;
};

struct soft_dv_cq_attr {
	uint64_t comp_mask;
	void *buffer;
	uint32_t entry_size, num_entries;
	_Atomic uint32_t *doorbell;
};

struct soft_dv_cq {
	uint64_t comp_mask;
	int (*wc_read_sgid)(struct soft_dv_cq *cq, union ibv_gid *gid);
	bool (*wc_is_unsolicited)(struct soft_dv_cq *cq);
};

#endif /* SOFT_EFADV_H */
