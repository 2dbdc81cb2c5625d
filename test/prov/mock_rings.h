/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A mock provider and NIC on data path direct, under the real code of prov/efa/src/direct. That
 * code gets read-only views of the CQ and the receive queue. Any access to the send queue or to a
 * doorbell faults.
 */

#ifndef TEST_MOCK_RINGS_H
#define TEST_MOCK_RINGS_H

#include "direct/ep.h"
#include "mock.h"

#define MOCK_CQ_SIZE 128
#define MOCK_RQ_SIZE 64

/* One memory under two addresses. */
struct mock_ring {
	const void *read_only;
	uint8_t *writable;
};

struct mock_cq {
	struct mock_nic *nic;
	struct mock_ring ring;
	/* The entries that the NIC has written. */
	uint32_t written;
	struct efa_tp_poll_list poll_list;
	/* The provider's struct, which has the start of its struct efa_data_path_direct_cq. */
	struct mock_provider_cq {
		char util_cq[520];
		const void *buffer;
		uint32_t entry_size, num_entries;
		void *cur_cqe, *cur_qp, *cur_wq;
		int phase, qmask;
		uint16_t consumed_cnt;
	} * provider;
	/* By QP number. */
	struct mock_direct_qp *qps[4];
};

/* The provider's struct efa_data_path_direct_wq. */
struct mock_wq {
	uint64_t *wrid;
	uint32_t *wrid_idx_pool;
	uint32_t wqe_cnt, wqe_size, wqe_posted, wqe_completed;
	uint16_t pc, desc_mask, wrid_idx_pool_next;
	int phase;
	void *wqlock, *db;
};

struct mock_direct_qp {
	struct mock_qp *qp;
	struct mock_cq *tx_cq, *rx_cq;
	/* The result of efa_tp_direct_ep_follow(). */
	enum efa_tp_packets packets;
	struct mock_ring rq;
	/* The descriptors that the NIC has taken, and the buffer of each req_id. */
	uint32_t taken;
	void *buffers[MOCK_RQ_SIZE];
	uint64_t wrid[MOCK_RQ_SIZE];
	uint32_t wrid_idx_pool[MOCK_RQ_SIZE];
	/* The provider's endpoint, which has pointers of all kinds before that to its QP. */
	struct {
		const void *others[3], *qp;
	} provider_ep;
	struct {
		struct ibv_qp *ibv_qp;
		char others[32];
		struct mock_wq sq;
		char more[24];
		struct mock_wq rq;
	} provider_qp;
};

/* What the mock provider's structs look like. */
enum mock_layout {
	KNOWN_LAYOUT,
	OTHER_CQ_LAYOUT,
	OTHER_RQ_LAYOUT
};

void mock_rings_init(enum mock_layout layout);
struct mock_cq *mock_cq(struct mock_nic *nic);

/* Also frees the provider's struct, and unmaps the ring. */
void mock_cq_close(struct mock_cq *cq);

struct mock_direct_qp *mock_direct_qp(struct mock_cq *tx_cq, struct mock_cq *rx_cq, uint32_t qpn,
				      bool rdm_protocol);

/* Also unmaps the receive queue. */
void mock_direct_qp_destroy(struct mock_direct_qp *qp);

/* The provider posts one buffer, or `count` packet entries. */
void provider_post(struct mock_direct_qp *qp, const void *wr_id, void *buffer);
void provider_post_packets(struct mock_direct_qp *qp, int count);

/* The provider polls up to `limit` entries, and posts their buffers again. Returns how many. */
int provider_poll(struct mock_cq *cq, int limit);

/* The NIC writes an entry, and sets its phase and its QP number. */
void nic_complete(struct mock_cq *cq, const struct mock_direct_qp *qp, struct efa_tp_cqe cqe);

/* The NIC takes the next receive descriptor. */
struct efa_tp_recv_desc nic_take(struct mock_direct_qp *qp);

/* The NIC writes an EAGER_MSGRTM of 8 + `msg_id` bytes to a descriptor, or to the next one. */
void nic_deliver_to(struct mock_direct_qp *qp, struct efa_tp_recv_desc desc, uint32_t msg_id);
void nic_deliver(struct mock_direct_qp *qp, uint32_t msg_id);

#endif /* TEST_MOCK_RINGS_H */
