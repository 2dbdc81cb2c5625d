/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The mock's rings, and libefa's calls that give them out. */

#include "mock_rings.h"

#include <sys/mman.h>
#include <unistd.h>

#include "verbs/real.h"

#define RING_BYTES 4096
#define CQE_RECV_QUEUE 0x04
#define BUFFER_SIZE 8928

/* The CQ starts with a whole pass, shortly before the provider's 16-bit index wraps around. */
#define FIRST_INDEX (65536 - 2 * MOCK_CQ_SIZE)

static enum mock_layout layout;
/* Stands for every send queue and doorbell. */
static char *forbidden;

static struct mock_ring map_ring(void)
{
	int fd = memfd_create("ring", 0), err = ftruncate(fd, RING_BYTES);
	struct mock_ring ring = { mmap(NULL, RING_BYTES, PROT_READ, MAP_SHARED, fd, 0),
				  mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
				       0) };

	assert(!err && ring.read_only != MAP_FAILED && ring.writable != MAP_FAILED);
	close(fd);
	return ring;
}

/* The address stays taken, so that a later access is sure to fault. */
static void forbid(const void *memory)
{
	mprotect((void *)memory, RING_BYTES, PROT_NONE);
}

/* A mock NIC has one ibv_cq, so each mock_cq has a NIC's struct of its own to hold that. */
static int query_cq(struct ibv_cq *ibv_cq, void *attr, uint32_t size)
{
	const struct mock_cq *cq = ibv_cq->cq_context;
	struct efa_tp_ring_attr ring = { 0, cq->ring.read_only, 32, MOCK_CQ_SIZE, forbidden, 0 };

	memcpy(attr, &ring, size);
	return 0;
}

static int query_qp_wqs(struct ibv_qp *ibv_qp, void *sq_attr, void *rq_attr, uint32_t size)
{
	const struct mock_direct_qp *qp =
		efa_tp_container_of(ibv_qp->qp_context, struct mock_direct_qp, provider_ep);
	struct efa_tp_ring_attr sq = { 0, forbidden, 64, MOCK_RQ_SIZE, forbidden + 8, 16 };
	struct efa_tp_ring_attr rq = { 0, qp->rq.read_only, 16, MOCK_RQ_SIZE, forbidden + 16, 16 };

	memcpy(sq_attr, &sq, size);
	memcpy(rq_attr, &rq, size);
	return 0;
}

static int destroy_qp(struct ibv_qp *ibv_qp)
{
	(void)ibv_qp;
	return 0;
}

static int read_sgid(struct efadv_cq *cq, union ibv_gid *gid)
{
	(void)cq, (void)gid;
	abort();
}

static struct efadv_cq *cq_from_ibv_cq_ex(struct ibv_cq_ex *cqx)
{
	static struct efadv_cq efa_cq = { .wc_read_sgid = read_sgid };

	(void)cqx;
	return &efa_cq;
}

void mock_rings_init(enum mock_layout wanted)
{
	layout = wanted;
	forbidden = gpu_memory();
	efa_tp_real_verbs.query_cq = query_cq;
	efa_tp_real_verbs.query_qp_wqs = query_qp_wqs;
	efa_tp_real_verbs.destroy_qp = destroy_qp;
	efa_tp_real_verbs.cq_from_ibv_cq_ex = cq_from_ibv_cq_ex;
}

struct mock_cq *mock_cq(struct mock_nic *nic)
{
	struct mock_cq *cq = POOL(struct mock_cq, 4);

	*cq = (struct mock_cq){ .nic = nic, .ring = map_ring(), .written = FIRST_INDEX };
	cq->provider = (void *)map_ring().writable;
	*cq->provider = (struct mock_provider_cq){
		.buffer = cq->ring.read_only,
		.entry_size = 32,
		.num_entries = MOCK_CQ_SIZE,
		.phase = 1,
		.qmask = layout == OTHER_CQ_LAYOUT ? 0 : MOCK_CQ_SIZE - 1,
		.consumed_cnt = FIRST_INDEX,
	};
	nic->cq.cq_context = cq;
	return cq;
}

void mock_cq_close(struct mock_cq *cq)
{
	forbid(cq->ring.read_only);
	forbid(cq->provider);
	efa_tp_poll_list_close(&cq->poll_list);
}

static void init_provider(struct mock_direct_qp *qp, struct ibv_qp *ibv_qp)
{
	qp->provider_ep.others[0] = forbidden;
	qp->provider_ep.others[1] = (void *)1;
	qp->provider_ep.others[2] = qp->tx_cq;
	qp->provider_ep.qp = &qp->provider_qp;
	qp->provider_qp.ibv_qp = ibv_qp;
	qp->provider_qp.sq = qp->provider_qp.rq = (struct mock_wq){
		.wrid = qp->wrid,
		.wrid_idx_pool = qp->wrid_idx_pool,
		.wqe_cnt = MOCK_RQ_SIZE,
		.wqe_size = 16,
		.desc_mask = MOCK_RQ_SIZE - 1,
		.db = layout == OTHER_RQ_LAYOUT ? NULL : forbidden + 16,
	};
	qp->provider_qp.sq.db = forbidden + 8;
	for (uint32_t i = 0; i < MOCK_RQ_SIZE; i++)
		qp->wrid_idx_pool[i] = i;
	ibv_qp->qp_context = &qp->provider_ep;
}

struct mock_direct_qp *mock_direct_qp(struct mock_cq *tx_cq, struct mock_cq *rx_cq, uint32_t qpn,
				      bool rdm_protocol)
{
	struct mock_direct_qp *qp = POOL(struct mock_direct_qp, 8);
	struct ibv_qp *ibv_qp;

	qp->qp = mock_qp(rx_cq->nic, qpn, rdm_protocol);
	qp->tx_cq = tx_cq;
	qp->rx_cq = rx_cq;
	qp->rq = map_ring();
	tx_cq->qps[qpn] = rx_cq->qps[qpn] = qp;
	ibv_qp = &qp->qp->qpx.qp_base;
	ibv_qp->send_cq = ibv_cq_ex_to_cq(&tx_cq->nic->cq);
	init_provider(qp, ibv_qp);
	qp->packets = efa_tp_direct_ep_follow(
		&(struct efa_tp_ep_enabling){ .rdm_protocol = rdm_protocol,
					      .direct_qps = { ibv_qp } },
		&(struct efa_tp_direct_bindings){ .tx = { tx_cq->provider, &tx_cq->poll_list },
						  .rx = { rx_cq->provider, &rx_cq->poll_list } });
	return qp;
}

void mock_direct_qp_destroy(struct mock_direct_qp *qp)
{
	struct ibv_qp *ibv_qp = &qp->qp->qpx.qp_base;

	efa_tp_direct_destroy_qp(ibv_qp);
	forbid(qp->rq.read_only);
	qp->tx_cq->qps[ibv_qp->qp_num] = qp->rx_cq->qps[ibv_qp->qp_num] = NULL;
}

/* The high bits of the req_id are a generation, as from libfabric 2.5. */
void provider_post(struct mock_direct_qp *qp, const void *wr_id, void *buffer)
{
	struct mock_wq *wq = &qp->provider_qp.rq;
	uint32_t id = wq->wrid_idx_pool[wq->wrid_idx_pool_next++];

	wq->wrid[id] = (uintptr_t)wr_id;
	qp->buffers[id] = buffer;
	((struct efa_tp_recv_desc *)qp->rq.writable)[wq->pc++ % MOCK_RQ_SIZE] =
		(struct efa_tp_recv_desc){ (uintptr_t)buffer, id | 0x8000, BUFFER_SIZE,
					   0xc0000001 };
	wq->wqe_posted++;
}

void provider_post_packets(struct mock_direct_qp *qp, int count)
{
	while (count--) {
		struct pkt_entry *entry = eager_pkt(UINT32_MAX);

		provider_post(qp, entry, entry->pkt);
	}
}

static struct efa_tp_cqe *entry_at(const struct mock_cq *cq, uint32_t index)
{
	return (struct efa_tp_cqe *)cq->ring.writable + index % MOCK_CQ_SIZE;
}

/* Like libfabric, it posts only at the end, and so gives a buffer another req_id than before. */
int provider_poll(struct mock_cq *cq, int limit)
{
	struct mock_provider_cq *provider = cq->provider;
	struct {
		struct mock_direct_qp *qp;
		uint64_t wr_id;
		void *buffer;
	} freed[MOCK_CQ_SIZE];
	int count = 0, freed_count = 0;

	for (; count < limit && provider->consumed_cnt != (uint16_t)cq->written; count++) {
		const struct efa_tp_cqe *cqe = entry_at(cq, provider->consumed_cnt++);
		struct mock_direct_qp *qp = cq->qps[cqe->qpn];
		uint32_t id = cqe->req_id % MOCK_RQ_SIZE;

		provider->phase ^= !(provider->consumed_cnt % MOCK_CQ_SIZE);
		if (!qp || !(cqe->flags & CQE_RECV_QUEUE) || cqe->flags & EFA_TP_CQE_UNSOLICITED)
			continue;
		qp->provider_qp.rq.wqe_completed++;
		qp->wrid_idx_pool[--qp->provider_qp.rq.wrid_idx_pool_next] = id;
		freed[freed_count].qp = qp;
		freed[freed_count].wr_id = qp->wrid[id];
		freed[freed_count++].buffer = qp->buffers[id];
	}
	for (int i = 0; i < freed_count; i++)
		provider_post(freed[i].qp, (void *)freed[i].wr_id, freed[i].buffer);
	return count;
}

void nic_complete(struct mock_cq *cq, const struct mock_direct_qp *qp, struct efa_tp_cqe cqe)
{
	assert((uint16_t)(cq->written - cq->provider->consumed_cnt) < MOCK_CQ_SIZE);
	cqe.qpn = qp->qp->qpx.qp_base.qp_num;
	cqe.flags |= !(cq->written / MOCK_CQ_SIZE % 2);
	*entry_at(cq, cq->written++) = cqe;
}

struct efa_tp_recv_desc nic_take(struct mock_direct_qp *qp)
{
	assert((uint16_t)qp->taken != qp->provider_qp.rq.pc);
	return ((struct efa_tp_recv_desc *)qp->rq.writable)[qp->taken++ % MOCK_RQ_SIZE];
}

void nic_deliver_to(struct mock_direct_qp *qp, struct efa_tp_recv_desc desc, uint32_t msg_id)
{
	memcpy((char *)desc.addr + 4, &msg_id, sizeof(msg_id));
	nic_complete(qp->rx_cq, qp,
		     (struct efa_tp_cqe){ .req_id = desc.req_id,
					  .flags = CQE_RECV_QUEUE,
					  .len = 8 + msg_id,
					  .ah = MOCK_AH,
					  .peer_qpn = MOCK_PEER_QPN });
}

void nic_deliver(struct mock_direct_qp *qp, uint32_t msg_id)
{
	nic_deliver_to(qp, nic_take(qp), msg_id);
}
