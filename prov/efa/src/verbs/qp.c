/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Queue pairs: taps each as its endpoint is enabled, and lets go when it is destroyed. */

#include <errno.h>

#include "core/process.h"
#include "core/tracer.h"
#include "verbs/objects.h"

struct efa_tp_map efa_tp_qp_numbers;

static struct efa_tp_pool qps;

static void announce(struct efa_tp_record *record)
{
	const struct efa_tp_qp *qp = efa_tp_container(record, struct efa_tp_qp, record);

	efa_tracepoint(setup_qp, qp->time, qp->ledger->id, qp->card->info.card, qp->qpn, qp->qkey);
}

static bool empty_ring(struct efa_tp_ring **ring, size_t value_size)
{
	if (!*ring)
		*ring = malloc(efa_tp_ring_bytes(value_size));
	if (!*ring)
		return false;
	(*ring)->head = (*ring)->tail = 0;
	return true;
}

/* Under the setup lock. A pooled record keeps its memory; pages cost nothing until used. */
static struct efa_tp_qp *get_qp(void)
{
	struct efa_tp_qp *qp = efa_tp_pool_get(&qps, sizeof(*qp));

	if (!qp)
		return NULL;
	if (!qp->batch)
		qp->batch = malloc(EFA_TP_BATCH * sizeof(*qp->batch));
	if (qp->batch && empty_ring(&qp->sent, sizeof(struct efa_tp_sent)) &&
	    empty_ring(&qp->buffers, sizeof(uint64_t)))
		return qp;
	efa_tp_pool_put(&qps, &qp->pool);
	return NULL;
}

static bool wrap(struct ibv_qp *ibv_qp, uint32_t qkey, const struct efa_tp_enabling *endpoint)
{
	struct ibv_qp_ex *qpx = efa_tp_verb(qp_to_qp_ex) ? efa_tp_verb(qp_to_qp_ex)(ibv_qp) : NULL;
	struct efa_tp_card *card = efa_tp_card(ibv_qp->context);
	uint64_t key = efa_tp_qp_key(ibv_qp->context, ibv_qp->qp_num);
	struct efa_tp_qp *qp;

	if (!card || !efa_tp_poll_wrap(ibv_qp->send_cq) || !efa_tp_poll_wrap(ibv_qp->recv_cq))
		return false;

	efa_tp_lock();
	qp = get_qp();
	if (!qp)
		goto unlock;
	qp->ledger = endpoint->ledger;
	qp->card = card;
	qp->time = efa_tp_now();
	qp->qkey = qkey;
	qp->qpn = ibv_qp->qp_num;
	qp->rdm_protocol = endpoint->rdm_protocol;
	qp->datagram = ibv_qp->qp_type == IBV_QPT_UD;
	qp->recording = false;
	if (!efa_tp_map_put(&efa_tp_qp_numbers, key, qp))
		goto put;
	if (!efa_tp_map_put(&efa_tp_objects, (uintptr_t)ibv_qp, qp))
		goto unnumber;
	qp->extended = qpx;
	efa_tp_post_wrap(qp);
	efa_tp_record_add(&qp->record, announce);
	efa_tp_unlock();
	return true;

unnumber:
	efa_tp_map_take(&efa_tp_qp_numbers, key);
put:
	efa_tp_pool_put(&qps, &qp->pool);
unlock:
	efa_tp_unlock();
	return false;
}

/* The step that sets the qkey is the first, and the one call that every release makes alike. */
int efa_tp_modify_qp(struct ibv_qp *ibv_qp, struct ibv_qp_attr *attr, int mask)
{
	struct efa_tp_enabling *endpoint = &efa_tp_call.enabling;
	int err = efa_tp_verb(modify_qp)(ibv_qp, attr, mask);

	if (err || !endpoint->ledger || !(mask & IBV_QP_QKEY) || efa_tp_object(ibv_qp))
		return err;
	if (wrap(ibv_qp, attr->qkey, endpoint))
		endpoint->tapped = true;
	else
		efa_tp_untraced("the packets of a queue pair", ENOMEM);
	return 0;
}

int efa_tp_destroy_qp(struct ibv_qp *ibv_qp)
{
	struct efa_tp_qp *qp;

	efa_tp_lock();
	qp = efa_tp_map_take(&efa_tp_objects, (uintptr_t)ibv_qp);
	if (qp) {
		efa_tp_map_take(&efa_tp_qp_numbers, efa_tp_qp_key(ibv_qp->context, qp->qpn));
		/* If destroying fails, the queue pair lives on. */
		efa_tp_post_unwrap(qp);
		efa_tp_record_remove(&qp->record);
		efa_tp_pool_put(&qps, &qp->pool);
	}
	efa_tp_unlock();
	return efa_tp_verb(destroy_qp)(ibv_qp);
}

/* With the queues' own memory in hand, libfabric bypasses libibverbs: data path direct. */
int efa_tp_query_qp_wqs(struct ibv_qp *ibv_qp, void *sq, void *rq, uint32_t len)
{
	int err = efa_tp_verb(query_qp_wqs)(ibv_qp, sq, rq, len);

	if (efa_tp_call.enabling.ledger)
		efa_tp_call.enabling.data_path_direct = !err;
	else if (!err)
		efa_tp_untraced("traffic that a GPU starts by itself", 0);
	return err;
}
