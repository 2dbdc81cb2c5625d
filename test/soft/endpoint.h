/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An endpoint for tests: a QP of the software device, with its own PD, CQ and registered buffer. */

#ifndef TEST_ENDPOINT_H
#define TEST_ENDPOINT_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <infiniband/efadv.h>
#include <infiniband/verbs.h>

#include "../unit.h"

#define QKEY 0x1234
#define DEPTH 256
#define BUFFER_BYTES (1 << 20)

/* What a peer needs to reach an endpoint and its buffer. */
struct address {
	union ibv_gid gid;
	uint32_t qpn, rkey;
	uint64_t addr;
};

struct endpoint {
	/* Set before ep_open(). */
	int nic, rnr_retry;
	bool datagram, unsolicited;

	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_qp_ex *qpx;
	struct ibv_mr *mr;
	char *buffer;
	struct address address;
	/* The destination of all WRs, from ep_set_peer(). */
	struct address peer;
	struct ibv_ah *ah;
};

void ep_open(struct endpoint *ep);
void ep_close(struct endpoint *ep);
void ep_set_peer(struct endpoint *ep, const struct address *peer);

/* Opens two endpoints, and makes the second the peer of the first. */
void pair_open(struct endpoint *from, struct endpoint *to);
void pair_close(struct endpoint *from, struct endpoint *to);

/* Each returns what ibv_wr_complete() or ibv_post_recv() does. */
int ep_send(struct endpoint *ep, uint64_t wr_id, size_t offset, size_t len);
int ep_recv(struct endpoint *ep, uint64_t wr_id, size_t offset, size_t len);
int ep_rdma(struct endpoint *ep, enum ibv_wr_opcode opcode, size_t len);

/* Waits for a completion, and checks its vendor status. */
struct ibv_wc ep_expect(struct endpoint *ep, unsigned int vendor);
void ep_expect_nothing(struct endpoint *ep);

uint64_t now_ms(void);

#endif /* TEST_ENDPOINT_H */
