/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a struct efa_tp_qp for each QP of a traced endpoint, and emits efa:setup_qp. */

#include "verbs/qp.h"

#include <errno.h>

#include "core/call.h"
#include "core/map.h"
#include "core/pool.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "verbs/cq.h"
#include "verbs/nic.h"
#include "verbs/object_map.h"
#include "verbs/pkt_event.h"
#include "verbs/post_send.h"
#include "verbs/real.h"
#include "verbs/types.h"
#include "verbs/wr_ring.h"

static struct efa_tp_pool pool_of_qps;

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_qp *qp = efa_tp_container_of(entry, struct efa_tp_qp, statedump);

	efa_tracepoint(setup_qp, qp->time, qp->ep_state->id, qp->nic->info.card, qp->qpn, qp->qkey);
}

static bool reset_ring(struct efa_tp_ring **ring, size_t value_size)
{
	if (!*ring)
		*ring = malloc(efa_tp_ring_bytes(value_size));
	if (!*ring)
		return false;
	(*ring)->head = (*ring)->tail = 0;
	return true;
}

/* Under the setup lock. A pooled QP keeps its arrays, whose pages use no memory until touched. */
static struct efa_tp_qp *alloc_qp(void)
{
	struct efa_tp_qp *qp = efa_tp_pool_get(&pool_of_qps, sizeof(*qp));

	if (!qp)
		return NULL;
	if (!qp->batch)
		qp->batch = malloc(EFA_TP_MAX_BATCH * sizeof(*qp->batch));
	if (qp->batch && reset_ring(&qp->send_ring, sizeof(struct efa_tp_send_info)) &&
	    reset_ring(&qp->recv_ring, sizeof(uint64_t)))
		return qp;
	efa_tp_pool_put(&pool_of_qps, &qp->pool);
	return NULL;
}

static bool wrap_qp(struct ibv_qp *ibv_qp, uint32_t qkey, const struct efa_tp_ep_enabling *enabling)
{
	struct ibv_qp_ex *qpx =
		efa_tp_real_verb(qp_to_qp_ex) ? efa_tp_real_verb(qp_to_qp_ex)(ibv_qp) : NULL;
	struct efa_tp_nic *nic = efa_tp_nic_get(ibv_qp->context);
	uint64_t key = efa_tp_qpn_key(ibv_qp->context, ibv_qp->qp_num);
	struct efa_tp_qp *qp;

	if (!nic || !efa_tp_verbs_cq_wrap(ibv_qp->send_cq) ||
	    !efa_tp_verbs_cq_wrap(ibv_qp->recv_cq))
		return false;

	efa_tp_setup_lock();
	qp = alloc_qp();
	if (!qp)
		goto unlock;
	qp->ep_state = enabling->ep_state;
	qp->nic = nic;
	qp->time = efa_tp_now();
	qp->qkey = qkey;
	qp->qpn = ibv_qp->qp_num;
	qp->rdm_protocol = enabling->rdm_protocol;
	qp->datagram = ibv_qp->qp_type == IBV_QPT_UD;
	qp->recording = false;
	if (!efa_tp_map_put(&efa_tp_qpn_map, key, qp))
		goto free_qp;
	if (!efa_tp_map_put(&efa_tp_object_map, (uintptr_t)ibv_qp, qp))
		goto remove_qpn;
	qp->qpx = qpx;
	efa_tp_wr_ops_wrap(qp);
	efa_tp_statedump_add_locked(&qp->statedump, emit_setup);
	efa_tp_setup_unlock();
	return true;

remove_qpn:
	efa_tp_map_remove(&efa_tp_qpn_map, key);
free_qp:
	efa_tp_pool_put(&pool_of_qps, &qp->pool);
unlock:
	efa_tp_setup_unlock();
	return false;
}

/*
 * Releases of libfabric create QPs through different calls, but all then set the qkey with their
 * first ibv_modify_qp(). So the QP is wrapped here.
 */
int efa_tp_modify_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask)
{
	struct efa_tp_ep_enabling *enabling = &efa_tp_call.enabling;
	int err = efa_tp_real_verb(modify_qp)(ibv_qp, attr, mask);

	if (err || !enabling->ep_state || !(mask & IBV_QP_QKEY) || efa_tp_object_find(ibv_qp))
		return err;
	if (wrap_qp(ibv_qp, attr->qkey, enabling))
		enabling->qp_wrapped = true;
	else
		efa_tp_setup_untraced("the packets of a queue pair", ENOMEM);
	return 0;
}

int efa_tp_destroy_qp(struct ibv_qp *ibv_qp)
{
	struct efa_tp_qp *qp;

	efa_tp_setup_lock();
	qp = efa_tp_map_remove(&efa_tp_object_map, (uintptr_t)ibv_qp);
	if (qp) {
		efa_tp_map_remove(&efa_tp_qpn_map, efa_tp_qpn_key(ibv_qp->context, qp->qpn));
		/*
		 * Restore the real functions, since the QP remains in use if destroying it fails.
		 */
		efa_tp_wr_ops_unwrap(qp);
		efa_tp_statedump_remove_locked(&qp->statedump);
		efa_tp_pool_put(&pool_of_qps, &qp->pool);
	}
	efa_tp_setup_unlock();
	return efa_tp_real_verb(destroy_qp)(ibv_qp);
}

/*
 * The caller of efadv_query_qp_wqs() gets the QP's work queues, and bypasses libibverbs from then
 * on. Inside fi_enable(), that is data path direct. Otherwise the queues are for a GPU.
 */
int efa_tp_query_qp_wqs(struct ibv_qp *ibv_qp, void *sq, void *rq, uint32_t len)
{
	struct efa_tp_ep_enabling *enabling = &efa_tp_call.enabling;
	int err = efa_tp_real_verb(query_qp_wqs)(ibv_qp, sq, rq, len);

	if (!err && enabling->ep_state)
		enabling->direct_qps[enabling->direct_qps[0] != NULL] = ibv_qp;
	else if (!err)
		efa_tp_setup_untraced("traffic that a GPU starts by itself", 0);
	return err;
}
