/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A mock NIC under the real code of prov/efa/src/verbs. It behaves as libefa does where the
 * software device is more forgiving, and aborts if that code reads a value that is not valid.
 */

#ifndef TEST_MOCK_H
#define TEST_MOCK_H

#include <assert.h>
#include <errno.h>

#include "verbs/types.h"

/* Yields the next of `size` static objects. */
#define POOL(type, size)                 \
	({                               \
		static type pool_[size]; \
		static size_t used_;     \
                                         \
		assert(used_ < (size));  \
		&pool_[used_++];         \
	})

struct mock_scenario {
	const char *name;
	void (*run)(void);
};

struct mock_completion {
	uint64_t wr_id;
	enum ibv_wc_opcode opcode;
	enum ibv_wc_status status;
	uint32_t vendor, len, data;
};

struct mock_nic {
	struct ibv_device device;
	struct ibv_context context;
	struct ibv_cq_ex cq;
	struct ibv_ah ah;
	/* What the next poll finds, or NULL. */
	const struct mock_completion *next;
	uint32_t next_qpn;
};

struct mock_qp {
	struct ibv_qp_ex qpx;
	struct mock_nic *nic;
	struct efa_tp_fid_state *ep_state;
	/* What the NIC's posting calls return. */
	int error;
	/* The number of calls of wr_send_even() and of wr_send_odd(). */
	int sends[2];
};

/* A packet entry as libfabric lays it out: its address is the wr_id, and the packet follows. */
struct pkt_entry {
	char metadata[128];
	uint8_t pkt[64];
};

/* The AH number and the QP number of every peer. */
#define MOCK_AH 3
#define MOCK_PEER_QPN 9

void mock_init(void);
struct mock_nic *mock_nic(void);

/* Runs the scenario of that name, from a list that ends with zeros. Returns an exit status. */
int mock_run(const struct mock_scenario *scenarios, const char *name);

/*
 * Creates and wraps a QP. Odd and even numbers get different wr_send functions, and no QP gets RDMA
 * calls. mock_qp_at() uses the caller's memory.
 */
struct mock_qp *mock_qp(struct mock_nic *nic, uint32_t qpn, bool rdm_protocol);
struct mock_qp *mock_qp_at(struct mock_qp *qp, struct mock_nic *nic, uint32_t qpn,
			   bool rdm_protocol);

/* Adds a send WR to the open batch. */
void mock_add(struct mock_qp *qp, const void *wr_id, const struct ibv_sge *sges, size_t count);

/* Posts a send WR in a batch of its own. */
int mock_send(struct mock_qp *qp, const void *wr_id, const struct ibv_sge *sges, size_t count);
int mock_recv(struct mock_qp *qp, const void *wr_id, const void *buffer);
void mock_complete(struct mock_qp *qp, struct mock_completion completion);

/* Returns a packet entry that holds an EAGER_MSGRTM header. */
struct pkt_entry *eager_pkt(uint32_t msg_id);

/* Returns memory that faults on any access, as GPU memory may. The page before it is accessible. */
char *gpu_memory(void);

#endif /* TEST_MOCK_H */
