/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The software device's verbs objects. Each starts with the struct that the application sees. The
 * process lock protects their members, unless a comment says otherwise.
 */

#ifndef SOFT_TYPES_H
#define SOFT_TYPES_H

#include <sys/queue.h>

#include "address.h"
#include "direct_ring.h"
#include "efadv.h"
#include "rx_ring.h"

/* Zeros after a verbs struct, where a newer verbs.h may have more function pointers. */
#define SOFT_ABI_PADDING void *abi_padding[16]

/* The slid of a completion whose sender has no address handle on the NIC. */
#define SOFT_UNKNOWN_AHN 0xffff

struct soft_nic {
	struct ibv_device device;
	unsigned int index;
	const struct soft_faults *faults;
	/* The number of registrations, for the fault `max_mr`. */
	unsigned int mr_count;
	/* A tsearch() tree of the GIDs that have address handles. */
	void *ah_tree;
	/* A tree of the same entries, ordered by AH number. */
	void *ahn_tree;
	/* A bit for each AH number that is in use. */
	uint64_t ahn_bitmap[(SOFT_UNKNOWN_AHN + 1) / 64];
	/* For the fault `silent_after`. */
	uint64_t packets_sent;
	/* For the fault `rate`: when the NIC will have sent all that was posted. */
	uint64_t busy_until;
	/* The position in the random sequence of the faults `loss` and `reorder`. */
	uint64_t random_count;
};

static inline struct soft_nic *soft_nic(const struct ibv_context *context)
{
	return soft_container_of(context->device, struct soft_nic, device);
}

struct soft_pd {
	struct ibv_pd ibv;
	/* The number of QPs, MRs and AHs in the PD. */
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
	/* Valid only while the entry is in its CQ's ring. */
	struct soft_qp *qp;
	uint64_t wr_id, src_interface_id;
	uint32_t len, imm_data;
	uint16_t qpn, src_qpn, src_ahn, pkt_flags;
	/* An enum ibv_wc_opcode. */
	uint8_t opcode;
	/* An enum soft_opcode: what the sender posted. */
	uint8_t wr_opcode;
	/* An enum soft_status. */
	uint8_t status;
};

/* The state of a CQ under data path direct. */
struct soft_direct_cq {
	struct soft_direct_ring ring;
	/* The application stores its consumer index in the low 16 bits, without the lock. */
	_Atomic uint32_t doorbell;
	/* The consumer index that the doorbell last held. */
	uint16_t consumed;
	/* The values of `consumed` and `ring.position` at the last completion event. */
	uint16_t consumed_at_event;
	uint32_t position_at_event;
};

struct soft_cq {
	struct ibv_cq_ex ibv;
	SOFT_ABI_PADDING;
	struct soft_dv_cq dv;

	/* Protects `current`, from start_poll() to end_poll(). Taken before the process lock. */
	pthread_mutex_t poll_lock;
	/* The entry that the ibv_wc_read_*() calls read. */
	struct soft_cqe current;

	/* A ring of `capacity` entries, of which `count` from `first` on are in use. */
	struct soft_cqe *entries;
	uint32_t capacity, first, count;
	/* The entries that are reserved for the WRs of the CQ's QPs. */
	uint32_t reserved;
	/* The entries that hold unsolicited writes. At most ibv.cqe may. */
	uint32_t unsolicited;

	/* The QPs whose recv_cq this is. */
	LIST_HEAD(, soft_qp) recv_qps;
	/* The next completion notifies the completion channel. */
	bool armed;
	/* The events that ibv_get_cq_event() has not returned yet. */
	uint64_t events_queued;
	/* The events that ibv_get_cq_event() has returned. */
	uint32_t events_delivered;
	TAILQ_ENTRY(soft_cq) in_channel;

	struct soft_direct_cq direct;
};

static inline struct soft_cq *soft_cq(void *cq_or_cq_ex)
{
	return cq_or_cq_ex;
}

/* Returns whether efadv_query_cq() has given the CQ's ring to the application. */
static inline bool soft_cq_is_direct(const struct soft_cq *cq)
{
	return cq->direct.ring.entries;
}

/* The numbers are those of EFA's enum efa_io_send_op_type. */
enum soft_opcode {
	SOFT_SEND,
	SOFT_READ,
	SOFT_WRITE,
};

/* A work request (WR) of a send queue. */
struct soft_send_wr {
	uint64_t wr_id;
	struct soft_address dest;
	uint32_t qkey, len, imm_data, rkey;
	uint64_t remote_addr;
	uint8_t opcode, num_sge;
	bool has_dest, has_imm, is_inline;
	/* A write with immediate data has copied its bytes, so a retry only sends the packet. */
	bool data_written;
	union {
		struct ibv_sge sges[SOFT_MAX_SQ_SGE];
		char inline_data[SOFT_MAX_INLINE];
	};
	/* For a WR that is queued on its peer: the earliest time to send it. */
	uint64_t due;
	TAILQ_ENTRY(soft_send_wr) in_peer;
};

struct soft_recv_wr {
	uint64_t wr_id;
	int num_sge;
	struct ibv_sge sges[SOFT_MAX_RQ_SGE];
};

/* The state of a QP under data path direct. The receive queue's doorbell is in the RX ring. */
struct soft_direct_qp {
	struct soft_direct_ring sq, rq;
	/* The application writes this without the lock. */
	_Atomic uint32_t sq_doorbell;
	/* The sum of the positions of the QP's two CQs, when its doorbells were last polled. */
	uint32_t completions;
	/* In direct.c's list of QPs. */
	LIST_ENTRY(soft_qp) in_process;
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
	/* The WRs in the send and the receive queue. Each counts until its completion is polled. */
	uint32_t sq_used, rq_used;
	/* A ring of cap.max_recv_wr receive WRs, for those that have no packet yet. */
	struct soft_recv_wr *recv_wrs;
	uint32_t first_recv_wr, recv_wr_count;
	/* A tsearch() tree of struct soft_peer. */
	void *peers;
	/* In the progress thread's list. */
	LIST_ENTRY(soft_qp) in_process;
	/* In the `recv_qps` of its receive CQ. */
	LIST_ENTRY(soft_qp) in_cq;
	struct soft_direct_qp direct;

	/*
	 * Protects the members below, from wr_start() to wr_complete(). It is no mutex, since
	 * another thread may call wr_complete().
	 */
	atomic_bool batch_locked;
	struct soft_send_wr *batch;
	uint32_t batch_size;
	/* The batch's first error, as an errno value, or 0. */
	int batch_error;
};

static inline struct soft_qp *soft_qp(void *qp_or_qp_ex)
{
	return qp_or_qp_ex;
}

/* Returns whether the QP belongs to the parent of this forked child. */
static inline bool soft_qp_inherited(const struct soft_qp *qp)
{
	return qp->process_id != soft.id;
}

/* A remote QP, as one local QP sees it. */
struct soft_peer {
	/* This must come first, for soft_address_compare(). */
	struct soft_address address;
	/* The local QP. */
	struct soft_qp *qp;

	/* The peer's mappings. NULL until the peer is found, and again after it has gone. */
	struct soft_rx_ring *rx_ring;
	struct soft_process_shm *shm;
	/* 0 if the peer is not visible in this process's pid namespace. */
	pid_t pid;
	/* The peer has answered before. After a timeout, it is unresponsive and not unreachable. */
	bool answered;

	/* The queued WRs, in the order of their `due` times. */
	TAILQ_HEAD(soft_send_wr_list, soft_send_wr) waiting;
	/* When to try the first queued WR again. */
	uint64_t retry_at;
	/* When the queue last moved, or the peer was last woken to make room in its RX ring. */
	uint64_t busy_since;
	/* In transmit.c's list of the peers that have queued WRs. */
	LIST_ENTRY(soft_peer) in_process;
};

#endif /* SOFT_TYPES_H */
