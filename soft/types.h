/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs objects. Unless noted, members and functions are under the process's lock. */

#ifndef SOFT_TYPES_H
#define SOFT_TYPES_H

#include <sys/queue.h>

#include "address.h"
#include "efadv.h"
#include "rx_ring.h"

/* Zeroes after a verbs structure, where a newer header has function pointers. */
#define SOFT_ABI_PADDING void *abi_padding[16]

/* What a completion has for slid when there is no address handle for the sender. */
#define SOFT_UNKNOWN_AHN 0xffff

struct soft_nic {
	struct ibv_device device;
	unsigned int index;
	const struct soft_faults *faults;
	unsigned int mr_count;
	/* A tree of the GIDs that have address handles, and a bit for each number in use. */
	void *ah_tree;
	uint64_t ahn_bitmap[(SOFT_UNKNOWN_AHN + 1) / 64];
	/* For the faults. */
	uint64_t packets_sent, busy_until, random_count;
};

static inline struct soft_nic *soft_nic(const struct ibv_context *context)
{
	return soft_container_of(context->device, struct soft_nic, device);
}

struct soft_pd {
	struct ibv_pd ibv;
	_Atomic unsigned int refcnt;
};

static inline struct soft_pd *soft_pd(struct ibv_pd *pd)
{
	return soft_container_of(pd, struct soft_pd, ibv);
}

struct soft_ah {
	struct ibv_ah ibv;
	struct soft_address address;
	uint16_t ahn;
};

struct soft_cqe {
	/* Valid only while the completion is in its queue. */
	struct soft_qp *qp;
	uint64_t wr_id, src_interface_id;
	uint32_t len, imm_data;
	uint16_t qpn, src_qpn, src_ahn, pkt_flags;
	uint8_t opcode, status;
};

struct soft_cq {
	struct ibv_cq_ex ibv;
	SOFT_ABI_PADDING;
	struct soft_dv_cq dv;

	/* Held from start_poll() to end_poll(), before the process's lock. Guards `current`. */
	pthread_mutex_t poll_lock;
	struct soft_cqe current;

	/* A ring with room for every request of its queue pairs, and `ibv.cqe` unsolicited ones. */
	struct soft_cqe *entries;
	uint32_t capacity, first, count, reserved, unsolicited;

	LIST_HEAD(, soft_qp) recv_qps;
	bool armed;
	/* Events that wait in the channel, and those that were taken from it. */
	uint32_t events_queued, events_delivered;
	TAILQ_ENTRY(soft_cq) in_channel;
};

static inline struct soft_cq *soft_cq(void *cq_or_cq_ex)
{
	return cq_or_cq_ex;
}

enum soft_opcode {
	SOFT_SEND,
	SOFT_READ,
	SOFT_WRITE,
};

/* A work request of a send queue. */
struct soft_send_wr {
	uint64_t wr_id;
	struct soft_address dest;
	uint32_t qkey, len, imm_data, rkey;
	uint64_t remote_addr;
	uint8_t opcode, num_sge;
	bool has_dest, has_imm, is_inline;
	/* A write with immediate data has moved its bytes, and has yet to say so. */
	bool data_written;
	union {
		struct ibv_sge sges[SOFT_MAX_SQ_SGE];
		char inline_data[SOFT_MAX_INLINE];
	};
	/* While it waits: when it may go, and its place in its route's queue. */
	uint64_t due;
	TAILQ_ENTRY(soft_send_wr) in_peer;
};

struct soft_recv_wr {
	uint64_t wr_id;
	int num_sge;
	struct ibv_sge sges[SOFT_MAX_RQ_SGE];
};

struct soft_qp {
	struct ibv_qp_ex ibv;
	SOFT_ABI_PADDING;
	struct soft_dv_qp dv;

	/* These never change. */
	uint64_t process_id;
	struct soft_nic *nic;
	struct ibv_qp_cap cap;
	bool extended, datagram, signal_all;
	struct soft_rx_ring *rx_ring;

	uint8_t rnr_retry;
	/* Requests hold their place in a queue until their completions are polled. */
	uint32_t sq_used, rq_used;
	/* A ring of cap.max_recv_wr buffers that wait for packets. */
	struct soft_recv_wr *recv_wrs;
	uint32_t first_recv_wr, recv_wr_count;
	/* A tree of struct soft_peer. */
	void *peers;
	LIST_ENTRY(soft_qp) in_process, in_cq;

	/* Set from wr_start() to wr_complete(), which another thread may call. Guards `batch`. */
	atomic_bool batch_locked;
	struct soft_send_wr *batch;
	uint32_t batch_size;
	int batch_error;
};

static inline struct soft_qp *soft_qp(void *qp_or_qp_ex)
{
	return qp_or_qp_ex;
}

static inline bool soft_qp_inherited(const struct soft_qp *qp)
{
	return qp->process_id != soft.id;
}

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

#endif /* SOFT_TYPES_H */
