/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rings that libefa gives to the provider, and the NIC's format of their entries. The installed
 * <infiniband/efadv.h> may be too old to declare any of this.
 */

#ifndef EFA_TP_DIRECT_RINGS_H
#define EFA_TP_DIRECT_RINGS_H

#include "core/base.h"

/* The members that struct efadv_cq_attr and struct efadv_wq_attr share, and one of the latter's. */
struct efa_tp_ring_attr {
	uint64_t comp_mask;
	const void *buffer;
	uint32_t entry_size, num_entries;
	/* Only ever compared. A doorbell is a register of the NIC, and cannot be read. */
	const void *doorbell;
	uint32_t max_batch;
};

/* The bits of `flags` in a CQ entry. */
enum {
	/* 1 in the NIC's first pass over the ring, and flips with each pass. */
	EFA_TP_CQE_PHASE = 0x01,
	EFA_TP_CQE_QUEUE_MASK = 0x06,
	EFA_TP_CQE_SEND_QUEUE = 0x02,
	EFA_TP_CQE_OP_MASK = 0x70,
	EFA_TP_CQE_OP_READ = 0x10,
	EFA_TP_CQE_OP_WRITE = 0x20,
	/* A peer's write that consumed no receive descriptor. */
	EFA_TP_CQE_UNSOLICITED = 0x80,
};

/* A CQ entry. The members after `qpn` are valid only for a successful receive. */
struct efa_tp_cqe {
	uint16_t req_id;
	uint8_t status, flags;
	uint16_t qpn;
	uint16_t len, ah, peer_qpn;
	/* In host byte order, unlike in verbs. */
	uint32_t data;
	union {
		/* For a peer's write. */
		uint16_t len_high;
		/* For a send whose sender has no address handle. */
		uint8_t gid[16];
	};
};

/* The bit of `lkey_ctrl` that marks the last descriptor of a receive WR. */
#define EFA_TP_RECV_DESC_LAST 0x80000000U

/* An entry of a receive queue. */
struct efa_tp_recv_desc {
	uint64_t addr;
	uint16_t req_id, len;
	uint32_t lkey_ctrl;
};

static inline bool efa_tp_is_power_of_two(uint32_t number)
{
	return number && !(number & (number - 1));
}

#endif /* EFA_TP_DIRECT_RINGS_H */
