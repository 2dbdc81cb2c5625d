/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs calls that the software device's tests share. */

#include "endpoint.h"

#include <time.h>

#define TIMEOUT_MS 60000

/* efadv_qp_init_attr in newer rdma-core, where a flag asks for unsolicited writes. */
struct newer_qp_attr {
	uint64_t comp_mask;
	uint32_t type;
	uint16_t flags, reserved;
};

uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void create_qp(struct endpoint *ep)
{
	struct newer_qp_attr efa = { .flags = ep->unsolicited };
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = ep->cq,
		.recv_cq = ep->cq,
		.cap = { DEPTH, DEPTH, 2, 3, 32 },
		.qp_type = ep->datagram ? IBV_QPT_UD : IBV_QPT_DRIVER,
		.sq_sig_all = 1,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = ep->pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND,
	};
	struct ibv_qp_attr state = { .qkey = QKEY, .port_num = 1, .rnr_retry = ep->rnr_retry };

	if (!ep->datagram)
		attr.send_ops_flags |= IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_RDMA_WRITE |
				       IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM;
	ep->qp = ep->datagram ? ibv_create_qp_ex(ep->context, &attr) :
				efadv_create_qp_ex(ep->context, &attr, (void *)&efa, sizeof(efa));
	assert_non_null(ep->qp);
	ep->qpx = ibv_qp_to_qp_ex(ep->qp);
	for (state.qp_state = IBV_QPS_INIT; state.qp_state <= IBV_QPS_RTS; state.qp_state++)
		assert_int_equal(ibv_modify_qp(ep->qp, &state,
					       IBV_QP_STATE | IBV_QP_QKEY | IBV_QP_RNR_RETRY),
				 0);
}

void ep_open(struct endpoint *ep)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);

	assert_non_null(devices);
	ep->context = ibv_open_device(devices[ep->nic]);
	ibv_free_device_list(devices);
	ep->pd = ibv_alloc_pd(ep->context);
	ep->channel = ibv_create_comp_channel(ep->context);
	ep->cq = ibv_create_cq(ep->context, DEPTH, ep, ep->channel, 0);
	ep->buffer = calloc(1, BUFFER_BYTES);
	ep->mr = ibv_reg_mr(ep->pd, ep->buffer, BUFFER_BYTES,
			    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				    IBV_ACCESS_REMOTE_WRITE);
	assert_non_null(ep->mr);
	create_qp(ep);
	ep->address = (struct address){ .qpn = ep->qp->qp_num,
					.rkey = ep->mr->rkey,
					.addr = (uintptr_t)ep->buffer };
	assert_int_equal(ibv_query_gid(ep->context, 1, 0, &ep->address.gid), 0);
}

void ep_close(struct endpoint *ep)
{
	assert_int_equal(ibv_destroy_qp(ep->qp), 0);
	if (ep->ah)
		assert_int_equal(ibv_destroy_ah(ep->ah), 0);
	assert_int_equal(ibv_dereg_mr(ep->mr), 0);
	assert_int_equal(ibv_destroy_cq(ep->cq), 0);
	assert_int_equal(ibv_destroy_comp_channel(ep->channel), 0);
	assert_int_equal(ibv_dealloc_pd(ep->pd), 0);
	assert_int_equal(ibv_close_device(ep->context), 0);
	free(ep->buffer);
}

void ep_set_peer(struct endpoint *ep, const struct address *peer)
{
	struct ibv_ah_attr attr = { .grh.dgid = peer->gid, .is_global = 1, .port_num = 1 };

	if (ep->ah)
		ibv_destroy_ah(ep->ah);
	ep->peer = *peer;
	ep->ah = ibv_create_ah(ep->pd, &attr);
	assert_non_null(ep->ah);
}

void pair_open(struct endpoint *from, struct endpoint *to)
{
	ep_open(from);
	ep_open(to);
	ep_set_peer(from, &to->address);
}

void pair_close(struct endpoint *from, struct endpoint *to)
{
	ep_close(from);
	ep_close(to);
}

static int post_wr(struct endpoint *ep, size_t offset, size_t len)
{
	ibv_wr_set_sge(ep->qpx, ep->mr->lkey, (uintptr_t)ep->buffer + offset, len);
	ibv_wr_set_ud_addr(ep->qpx, ep->ah, ep->peer.qpn, QKEY);
	return ibv_wr_complete(ep->qpx);
}

int ep_send(struct endpoint *ep, uint64_t wr_id, size_t offset, size_t len)
{
	ibv_wr_start(ep->qpx);
	ep->qpx->wr_id = wr_id;
	ibv_wr_send(ep->qpx);
	return post_wr(ep, offset, len);
}

int ep_rdma(struct endpoint *ep, enum ibv_wr_opcode opcode, size_t len)
{
	ibv_wr_start(ep->qpx);
	if (opcode == IBV_WR_RDMA_READ)
		ibv_wr_rdma_read(ep->qpx, ep->peer.rkey, ep->peer.addr);
	else if (opcode == IBV_WR_RDMA_WRITE)
		ibv_wr_rdma_write(ep->qpx, ep->peer.rkey, ep->peer.addr);
	else
		ibv_wr_rdma_write_imm(ep->qpx, ep->peer.rkey, ep->peer.addr, 0xABCD);
	return post_wr(ep, 0, len);
}

int ep_recv(struct endpoint *ep, uint64_t wr_id, size_t offset, size_t len)
{
	struct ibv_sge sge = { (uintptr_t)ep->buffer + offset, len, ep->mr->lkey };
	struct ibv_recv_wr wr = { wr_id, NULL, &sge, 1 }, *bad;

	return ibv_post_recv(ep->qp, &wr, &bad);
}

struct ibv_wc ep_expect(struct endpoint *ep, unsigned int vendor)
{
	uint64_t deadline = now_ms() + TIMEOUT_MS;
	struct ibv_wc wc;

	while (!ibv_poll_cq(ep->cq, 1, &wc))
		assert_true(now_ms() < deadline);
	assert_int_equal(wc.vendor_err, vendor);
	assert_int_equal(wc.status == IBV_WC_SUCCESS, !vendor);
	return wc;
}

void ep_expect_nothing(struct endpoint *ep)
{
	struct ibv_wc wc;

	assert_int_equal(ibv_poll_cq(ep->cq, 1, &wc), 0);
}
