/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The mock NIC's verbs. */

#include "mock.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/call.h"
#include "core/fid_state.h"
#include "core/init.h"
#include "verbs/ah.h"
#include "verbs/qp.h"
#include "verbs/real.h"

static struct mock_nic *nic_of(struct ibv_cq_ex *cq)
{
	return efa_tp_container_of(cq, struct mock_nic, cq);
}

static int start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)
{
	const struct mock_completion *next = nic_of(cq)->next;

	(void)attr;
	cq->wr_id = next ? next->wr_id : 0xBAD;
	cq->status = next ? next->status : IBV_WC_SUCCESS;
	return next ? 0 : ENOENT;
}

static const struct mock_completion *current(struct ibv_cq_ex *cq)
{
	assert(nic_of(cq)->next);
	return nic_of(cq)->next;
}

static const struct mock_completion *received(struct ibv_cq_ex *cq)
{
	assert(current(cq)->opcode & IBV_WC_RECV && !current(cq)->status);
	return current(cq);
}

#define READER(type, name, value)                     \
	static type read_##name(struct ibv_cq_ex *cq) \
	{                                             \
		return value;                         \
	}

READER(enum ibv_wc_opcode, opcode, current(cq)->opcode)
READER(uint32_t, vendor_err, current(cq)->vendor)
READER(uint32_t, qp_num, (current(cq), nic_of(cq)->next_qpn))
READER(uint32_t, byte_len, received(cq)->len)
READER(uint32_t, imm_data, received(cq)->data)
READER(uint32_t, slid, (received(cq), MOCK_AH))
READER(uint32_t, src_qp, (received(cq), MOCK_PEER_QPN))

static struct mock_qp *qp_of(void *qp)
{
	return qp;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	*bad = wr;
	return qp_of(qp)->error;
}

/* With an error, accepts only the first WR. */
static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	*bad = wr->next;
	return qp_of(qp)->error;
}

static void wr_start(struct ibv_qp_ex *qpx)
{
	(void)qpx;
}

static int wr_complete(struct ibv_qp_ex *qpx)
{
	return qp_of(qpx)->error;
}

static void wr_send_even(struct ibv_qp_ex *qpx)
{
	qp_of(qpx)->sends[0]++;
}

static void wr_send_odd(struct ibv_qp_ex *qpx)
{
	qp_of(qpx)->sends[1]++;
}

static void wr_set_sge_list(struct ibv_qp_ex *qpx, size_t count, const struct ibv_sge *list)
{
	(void)qpx, (void)count, (void)list;
}

static void wr_set_ud_addr(struct ibv_qp_ex *qpx, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	(void)qpx, (void)ah, (void)qpn, (void)qkey;
}

static int modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	(void)qp, (void)attr, (void)mask;
	return 0;
}

static struct ibv_qp_ex *qp_to_qp_ex(struct ibv_qp *qp)
{
	return &qp_of(qp)->qpx;
}

static int query_qp_wqs(struct ibv_qp *qp, void *send, void *recv, uint32_t size)
{
	(void)qp, (void)send, (void)recv, (void)size;
	return 0;
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	(void)attr;
	return &efa_tp_container_of(pd->context, struct mock_nic, context)->ah;
}

static int query_ah(struct ibv_ah *ah, struct efadv_ah_attr *attr, uint32_t size)
{
	(void)ah, (void)size;
	attr->ahn = MOCK_AH;
	return 0;
}

static int close_device(struct ibv_context *context)
{
	(void)context;
	return 0;
}

void mock_init(void)
{
	efa_tp_core_init(0, mock_init);
	efa_tp_real_verbs = (struct efa_tp_real_verbs){ .modify_qp = modify_qp,
							.qp_to_qp_ex = qp_to_qp_ex,
							.query_qp_wqs = query_qp_wqs,
							.create_ah = create_ah,
							.query_ah = query_ah,
							.close_device = close_device };
}

struct mock_nic *mock_nic(void)
{
	static int count;
	struct mock_nic *nic = POOL(struct mock_nic, 32);

	snprintf(nic->device.name, sizeof(nic->device.name), "rdmap%d", count++);
	nic->context =
		(struct ibv_context){ .device = &nic->device,
				      .ops = { .post_send = post_send, .post_recv = post_recv } };
	nic->cq = (struct ibv_cq_ex){ .context = &nic->context,
				      .start_poll = start_poll,
				      .read_opcode = read_opcode,
				      .read_vendor_err = read_vendor_err,
				      .read_qp_num = read_qp_num,
				      .read_byte_len = read_byte_len,
				      .read_imm_data = read_imm_data,
				      .read_slid = read_slid,
				      .read_src_qp = read_src_qp };
	nic->ah.context = &nic->context;
	efa_tp_create_ah(&(struct ibv_pd){ .context = &nic->context }, &(struct ibv_ah_attr){ 0 });
	return nic;
}

struct mock_qp *mock_qp(struct mock_nic *nic, uint32_t qpn, bool rdm_protocol)
{
	return mock_qp_at(POOL(struct mock_qp, 32), nic, qpn, rdm_protocol);
}

struct mock_qp *mock_qp_at(struct mock_qp *qp, struct mock_nic *nic, uint32_t qpn,
			   bool rdm_protocol)
{
	*qp = (struct mock_qp){ .nic = nic, .ep_state = efa_tp_fid_state_open() };
	qp->qpx = (struct ibv_qp_ex){
		.qp_base = { .context = &nic->context,
			     .send_cq = ibv_cq_ex_to_cq(&nic->cq),
			     .recv_cq = ibv_cq_ex_to_cq(&nic->cq),
			     .qp_num = qpn,
			     .qp_type = IBV_QPT_DRIVER },
		.wr_start = wr_start,
		.wr_complete = wr_complete,
		.wr_abort = wr_start,
		.wr_send = qpn % 2 ? wr_send_odd : wr_send_even,
		.wr_set_sge_list = wr_set_sge_list,
		.wr_set_ud_addr = wr_set_ud_addr,
	};
	efa_tp_call.enabling = (struct efa_tp_ep_enabling){ .ep_state = qp->ep_state,
							    .rdm_protocol = rdm_protocol };
	efa_tp_modify_qp(&qp->qpx.qp_base, &(struct ibv_qp_attr){ .qkey = 1 }, IBV_QP_QKEY);
	assert(efa_tp_call.enabling.qp_wrapped);
	efa_tp_call.enabling.ep_state = NULL;
	return qp;
}

void mock_add(struct mock_qp *qp, const void *wr_id, const struct ibv_sge *sges, size_t count)
{
	qp->qpx.wr_id = (uintptr_t)wr_id;
	ibv_wr_send(&qp->qpx);
	ibv_wr_set_sge_list(&qp->qpx, count, sges);
	ibv_wr_set_ud_addr(&qp->qpx, &qp->nic->ah, MOCK_PEER_QPN, 1);
}

int mock_send(struct mock_qp *qp, const void *wr_id, const struct ibv_sge *sges, size_t count)
{
	ibv_wr_start(&qp->qpx);
	mock_add(qp, wr_id, sges, count);
	return ibv_wr_complete(&qp->qpx);
}

int mock_recv(struct mock_qp *qp, const void *wr_id, const void *buffer)
{
	struct ibv_sge sge = { (uintptr_t)buffer, 8928, 0 };
	struct ibv_recv_wr wr = { (uintptr_t)wr_id, NULL, &sge, 1 }, *bad;

	return ibv_post_recv(&qp->qpx.qp_base, &wr, &bad);
}

/* Polls twice. The second poll finds nothing, and leaves an invalid wr_id. */
void mock_complete(struct mock_qp *qp, struct mock_completion completion)
{
	struct ibv_poll_cq_attr attr = { 0 };
	struct mock_nic *nic = qp->nic;
	int first, second;

	nic->next = &completion;
	nic->next_qpn = qp->qpx.qp_base.qp_num;
	first = ibv_start_poll(&nic->cq, &attr);
	nic->next = NULL;
	second = ibv_start_poll(&nic->cq, &attr);
	assert(!first && second == ENOENT);
}

struct pkt_entry *eager_pkt(uint32_t msg_id)
{
	struct pkt_entry *entry = POOL(struct pkt_entry, 256);

	entry->pkt[0] = 64;
	entry->pkt[1] = 4;
	memcpy(entry->pkt + 4, &msg_id, sizeof(msg_id));
	return entry;
}

int mock_run(const struct mock_scenario *scenarios, const char *name)
{
	while (scenarios->name && strcmp(scenarios->name, name) != 0)
		scenarios++;
	if (!scenarios->name)
		return 2;
	scenarios->run();
	return 0;
}

char *gpu_memory(void)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(memory, page, PROT_READ | PROT_WRITE);
	return memory + page;
}
