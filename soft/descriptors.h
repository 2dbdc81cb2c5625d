/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The entries of an EFA NIC's queues, as libfabric reads and writes them under data path direct.
 * The layouts are those of efa_io_defs.h in libfabric 2.6.
 */

#ifndef SOFT_DESCRIPTORS_H
#define SOFT_DESCRIPTORS_H

#include "base.h"

/* A descriptor has room for only 24 bits of an lkey. */
#define SOFT_DESC_LKEY_MASK 0xffffffU

/* A local buffer of a send queue entry, or the remote buffer of an RDMA operation. */
struct soft_buf_desc {
	uint32_t len, key;
	uint64_t addr;
};

/* The bits of `ctrl1` in a send queue entry. */
enum {
	/* An enum soft_opcode. */
	SOFT_TX_OP_MASK = 0x0f,
	SOFT_TX_HAS_IMM = 0x10,
	SOFT_TX_INLINE = 0x20,
	/* Set in every entry. */
	SOFT_TX_META_DESC = 0x80,
};

/* The bit of `ctrl2` that is 0 in the first pass over the ring, and flips with each pass. */
#define SOFT_TX_PHASE 0x01

/* An entry of a send queue. */
struct soft_tx_desc {
	uint16_t req_id;
	uint8_t ctrl1, ctrl2;
	uint16_t dest_qpn;
	/* The bytes of inline data, or else the number of local buffers. */
	uint16_t length;
	/* In host byte order, unlike in verbs. */
	uint32_t imm_data;
	uint16_t ahn;
	/* Processing hints, which the device ignores. */
	uint16_t hints;
	uint32_t qkey;
	uint8_t reserved[12];
	union {
		struct soft_buf_desc buffers[SOFT_MAX_SQ_SGE];
		char inline_data[SOFT_MAX_INLINE];
		struct {
			struct soft_buf_desc remote, local;
		} rdma;
	};
};

/* The bit of `lkey_ctrl` that marks the last buffer of a receive WR. */
#define SOFT_RX_LAST 0x80000000U

/* An entry of a receive queue: one buffer of a WR. */
struct soft_rx_desc {
	uint64_t addr;
	uint16_t req_id, len;
	uint32_t lkey_ctrl;
};

/* The bits of `flags` in a CQ entry. */
enum {
	/* 1 in the first pass over the ring, and flips with each pass. */
	SOFT_CQ_PHASE = 0x01,
	SOFT_CQ_SEND_QUEUE = 0x02,
	SOFT_CQ_RECV_QUEUE = 0x04,
	SOFT_CQ_HAS_IMM = 0x08,
	SOFT_CQ_UNSOLICITED = 0x80,
};

/* The position of an enum soft_opcode in `flags`. */
#define SOFT_CQ_OP_SHIFT 4

/* An entry of a CQ. The members after `qpn` are for receives. */
struct soft_cq_desc {
	uint16_t req_id;
	/* An enum soft_status. */
	uint8_t status;
	/* Written last, since the phase bit makes the entry valid. */
	_Atomic uint8_t flags;
	uint16_t qpn;
	/* The low 16 bits of the length. */
	uint16_t len;
	uint16_t src_ahn, src_qpn;
	/* In host byte order, unlike in verbs. */
	uint32_t imm_data;
	union {
		/* For an RDMA write: the high 16 bits of the length. */
		uint16_t len_high;
		/* For a send whose sender has no address handle. */
		uint8_t src_gid[16];
	};
};

_Static_assert(sizeof(struct soft_tx_desc) == 64, "a send queue entry has 64 bytes");
_Static_assert(sizeof(struct soft_rx_desc) == 16, "a receive queue entry has 16 bytes");
_Static_assert(sizeof(struct soft_cq_desc) == 32, "a CQ entry has 32 bytes");

#endif /* SOFT_DESCRIPTORS_H */
