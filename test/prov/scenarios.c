/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: mock-nic SCENARIO
 *
 * Each scenario is something that a real NIC does. nic.bats checks the events that it causes.
 */

#include "mock.h"

#include <pthread.h>
#include <unistd.h>

#include "core/call.h"
#include "core/map.h"
#include "core/setup_lock.h"
#include "verbs/nic.h"
#include "verbs/object_map.h"
#include "verbs/pkt_event.h"
#include "verbs/qp.h"

#define SGE(address, len) ((struct ibv_sge){ (uintptr_t)(address), len, 0 })
#define COMPLETE(qp, id, ...) \
	mock_complete(qp, (struct mock_completion){ .wr_id = (uintptr_t)(id), __VA_ARGS__ })

static void send_eager(struct mock_qp *qp, struct pkt_entry *entry)
{
	mock_send(qp, entry, &SGE(entry->pkt, 8), 1);
}

static void gpu_sends(void)
{
	struct mock_nic *nic = mock_nic();
	struct mock_qp *rdm = mock_qp(nic, 0, true), *direct = mock_qp(nic, 1, false);
	struct pkt_entry *entry = eager_pkt(1);
	char *gpu = gpu_memory();

	mock_send(rdm, entry, (struct ibv_sge[]){ SGE(entry->pkt, 8), SGE(gpu, 100) }, 2);
	/* To a peer with zero-copy receive, the first segment is the application's. */
	mock_send(rdm, entry, &SGE(gpu, 200), 1);
	/* On efa-direct, a context may lie just before the buffer. */
	mock_send(direct, gpu - 64, &SGE(gpu, 300), 1);
	/* A tagged header that is longer than its segment. */
	gpu[-8] = 65;
	gpu[-7] = 4;
	mock_send(rdm, gpu - 136, &SGE(gpu - 8, 8), 1);
	mock_send(rdm, entry, NULL, 0);
}

/* One PEER_ERROR packet for each `ref_kind`, with the `op_id` 10, 11 and 12. */
static void peer_errors(void)
{
	struct mock_qp *qp = mock_qp(mock_nic(), 0, true);

	for (uint8_t ref_kind = 0; ref_kind < 3; ref_kind++) {
		struct pkt_entry *entry = eager_pkt(10 + ref_kind);

		entry->pkt[0] = 12;
		entry->pkt[8] = ref_kind;
		mock_recv(qp, entry, entry->pkt);
		COMPLETE(qp, entry, .opcode = IBV_WC_RECV, .len = 20);
	}
}

static void receives(void)
{
	struct mock_nic *nic = mock_nic();
	struct mock_qp *rdm = mock_qp(nic, 0, true), *direct = mock_qp(nic, 1, false);
	struct pkt_entry *first = eager_pkt(1), *second = eager_pkt(2);
	char *gpu = gpu_memory();

	mock_recv(rdm, first, first->pkt);
	mock_recv(rdm, second, second->pkt);
	COMPLETE(rdm, second, .opcode = IBV_WC_RECV, .len = 20);
	COMPLETE(rdm, first, .opcode = IBV_WC_RECV, .len = 10);

	/* None of the following has a header that may be read. */
	mock_recv(rdm, gpu, gpu + 128);
	COMPLETE(rdm, gpu, .opcode = IBV_WC_RECV, .status = IBV_WC_LOC_LEN_ERR, .vendor = 6);
	mock_recv(rdm, gpu, gpu + 128);
	COMPLETE(rdm, gpu, .opcode = IBV_WC_RECV_RDMA_WITH_IMM, .len = 100000, .data = 1);
	COMPLETE(rdm, 0, .opcode = IBV_WC_RECV_RDMA_WITH_IMM, .len = 200000, .data = 2);
	rdm->error = ENOMEM;
	mock_recv(rdm, gpu, gpu + 128);
	rdm->error = 0;
	COMPLETE(rdm, gpu, .opcode = IBV_WC_RECV, .len = 30);
	mock_recv(rdm, first, gpu);
	COMPLETE(rdm, first, .opcode = IBV_WC_RECV, .len = 40);
	for (int i = 0; i < 2; i++)
		mock_recv(direct, gpu, gpu + 128);
	for (int i = 0; i < 2; i++)
		COMPLETE(direct, gpu, .opcode = IBV_WC_RECV, .len = 50);
}

static void pointers(void)
{
	struct mock_nic *nic = mock_nic();
	struct mock_qp *even = mock_qp(nic, 0, true), *odd = mock_qp(nic, 1, true);
	struct pkt_entry *entry = eager_pkt(1);

	send_eager(even, entry);
	send_eager(odd, entry);
	COMPLETE(odd, entry, .opcode = IBV_WC_SEND);
	assert(even->sends[0] == 1 && !even->sends[1] && !odd->sends[0] && odd->sends[1] == 1);
	assert(!even->qpx.wr_rdma_read && !even->qpx.wr_rdma_write && !even->qpx.wr_send_imm);
}

static void reordered(void)
{
	struct mock_qp *qp = mock_qp(mock_nic(), 0, true);
	struct pkt_entry *entries[] = { eager_pkt(10), eager_pkt(11), eager_pkt(12) };

	for (int i = 0; i < 3; i++)
		send_eager(qp, entries[i]);
	COMPLETE(qp, entries[2], .status = IBV_WC_RESP_TIMEOUT_ERR, .vendor = 13);
	COMPLETE(qp, entries[1], .opcode = IBV_WC_SEND);
	COMPLETE(qp, entries[0], .status = IBV_WC_RESP_TIMEOUT_ERR, .vendor = 15);
}

/* These two functions do what fabric/op.h does around one libfabric call. */
static void begin_call(const struct mock_qp *qp, uint32_t op)
{
	struct efa_tp_call *call = efa_tp_call_enter();

	assert(call);
	call->op = op;
	call->kind = EFA_TP_SEND;
	call->ep_state = qp->ep_state;
}

static void end_call(bool accepted)
{
	efa_tp_pkt_event_flush(&efa_tp_call, accepted);
	efa_tp_call.op = 0;
	efa_tp_call_leave(&efa_tp_call);
}

static void add_in_call(struct mock_qp *qp, uint32_t op, uint32_t msg_id, bool last)
{
	struct pkt_entry *entry = eager_pkt(msg_id);

	begin_call(qp, op);
	mock_add(qp, entry, &SGE(entry->pkt, 8), 1);
	if (last)
		ibv_wr_complete(&qp->qpx);
	end_call(!qp->error);
}

static void batches(void)
{
	struct mock_qp *qp = mock_qp(mock_nic(), 0, true);
	struct pkt_entry *taken = eager_pkt(7), *refused = eager_pkt(8);
	struct ibv_send_wr *bad, second = { .wr_id = (uintptr_t)refused,
					    .sg_list = &SGE(refused->pkt, 8),
					    .num_sge = 1 };
	struct ibv_send_wr first = { .wr_id = (uintptr_t)taken,
				     .next = &second,
				     .sg_list = &SGE(taken->pkt, 8),
				     .num_sge = 1 };

	ibv_wr_start(&qp->qpx);
	add_in_call(qp, 101, 1, false);
	add_in_call(qp, 102, 2, true);

	ibv_wr_start(&qp->qpx);
	add_in_call(qp, 103, 3, false);
	qp->error = ENOMEM;
	add_in_call(qp, 104, 4, true);
	qp->error = 0;

	ibv_wr_start(&qp->qpx);
	add_in_call(qp, 105, 5, false);
	ibv_wr_abort(&qp->qpx);

	/* Posted by a later poll, after its fi_send() has returned. */
	send_eager(qp, eager_pkt(6));

	qp->error = ENOMEM;
	ibv_post_send(&qp->qpx.qp_base, &first, &bad);
}

static void add_many(struct mock_qp *qp, int count)
{
	struct pkt_entry *entry = eager_pkt(1);

	ibv_wr_start(&qp->qpx);
	for (int i = 0; i < count; i++)
		mock_add(qp, entry, &SGE(entry->pkt, 8), 1);
	ibv_wr_complete(&qp->qpx);
}

static void long_calls(void)
{
	struct mock_qp *qp = mock_qp(mock_nic(), 0, true);

	begin_call(qp, 101);
	add_many(qp, 200);
	end_call(true);

	begin_call(qp, 102);
	add_many(qp, EFA_TP_MAX_BATCH + 5);
	end_call(true);
	send_eager(qp, eager_pkt(2));
}

static void *poll_once(void *nic)
{
	int err = ibv_start_poll(&((struct mock_nic *)nic)->cq, &(struct ibv_poll_cq_attr){ 0 });

	assert(err == ENOENT);
	return NULL;
}

/*
 * On a weakly ordered CPU, a second thread may see the CQ's wrappers before its entry in the map.
 */
static void half_wrapped(void)
{
	struct mock_nic *nic = mock_qp(mock_nic(), 0, true)->nic;
	pthread_t thread;
	void *record;

	efa_tp_setup_lock();
	record = efa_tp_map_remove(&efa_tp_object_map, (uintptr_t)&nic->cq);
	pthread_create(&thread, NULL, poll_once, nic);
	usleep(100000);
	efa_tp_map_put(&efa_tp_object_map, (uintptr_t)&nic->cq, record);
	efa_tp_setup_unlock();
	pthread_join(thread, NULL);
}

static void closed_nic(void)
{
	struct mock_nic *closed = mock_nic();
	struct mock_qp *qp;

	efa_tp_close_device(&closed->context);
	qp = mock_qp_at((void *)&closed->context, mock_nic(), 5, true);
	send_eager(qp, eager_pkt(1));
}

static void many_nics(void)
{
	struct mock_qp *qps[32];
	struct pkt_entry *entry = eager_pkt(1);

	for (int i = 0; i < 32; i++) {
		qps[i] = mock_qp(mock_nic(), 0, true);
		send_eager(qps[i], entry);
	}
	for (int i = 0; i < 32; i++)
		COMPLETE(qps[i], entry, .status = IBV_WC_RNR_RETRY_EXC_ERR, .vendor = 10);
}

static void gpu_starts_traffic(void)
{
	efa_tp_query_qp_wqs(&mock_qp(mock_nic(), 0, false)->qpx.qp_base, NULL, NULL, 0);
}

int main(int argc, char **argv)
{
	static const struct mock_scenario scenarios[] = {
		{ "gpu-sends", gpu_sends },	  { "receives", receives },
		{ "pointers", pointers },	  { "reordered", reordered },
		{ "batches", batches },		  { "long-calls", long_calls },
		{ "half-wrapped", half_wrapped }, { "closed-nic", closed_nic },
		{ "many-nics", many_nics },	  { "gpu-starts-traffic", gpu_starts_traffic },
		{ "peer-errors", peer_errors },	  { 0 },
	};

	mock_init();
	return mock_run(scenarios, argc == 2 ? argv[1] : "");
}
