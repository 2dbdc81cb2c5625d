/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a struct efa_tp_direct_qp for each QP whose completions are followed. */

#include "direct/ep.h"

#include <errno.h>

#include "verbs/object_map.h"
#include "verbs/qp.h"
#include "verbs/real.h"

/* The poll lists that a CQ of a QP may be added to: the other CQ's, and the counters'. */
#define LISTS_PER_CQ 2

/* The QP's place on one of its CQs. */
struct efa_tp_qp_side {
	/* NULL if the QP is no member. */
	struct efa_tp_direct_cq *cq;
	struct efa_tp_cq_member member;
	/* The lists to which `cq` was added for this QP, or NULL. */
	struct efa_tp_poll_list *lists[LISTS_PER_CQ];
};

struct efa_tp_direct_qp {
	/* `tx` is unused if one CQ serves both queues. */
	struct efa_tp_qp_side tx, rx;
};

/* Two threads may enable endpoints on one CQ. */
static struct efa_tp_direct_cq *get_cq(const struct efa_tp_bound_cq *bound, struct ibv_cq *ibv_cq)
{
	struct efa_tp_direct_cq *cq, *none = NULL;

	if (!bound->poll_list->own) {
		cq = efa_tp_direct_cq_open(ibv_cq, bound->fid);
		if (!atomic_compare_exchange_strong(&bound->poll_list->own, &none, cq))
			efa_tp_direct_cq_close(cq);
	}
	return bound->poll_list->own;
}

/* Returns NULL if the provider's structs are not as expected, or for lack of memory. */
static struct efa_tp_mirror *open_mirror(struct ibv_qp *ibv_qp, const struct efa_tp_direct_cq *cq)
{
	struct efa_tp_ring_attr unused = { 0 }, rq = { 0 };
	const struct efa_tp_provider_wq *wq;

	if (!cq->provider || efa_tp_real_verb(query_qp_wqs)(ibv_qp, &unused, &rq, sizeof(rq)))
		return NULL;
	wq = efa_tp_layout_find_rq(ibv_qp, &rq);
	return wq ? efa_tp_mirror_open(wq, &rq) : NULL;
}

static bool join_cq(struct efa_tp_qp_side *side, struct efa_tp_direct_cq *cq,
		    struct efa_tp_poll_list *const lists[LISTS_PER_CQ])
{
	if (!efa_tp_direct_cq_add(cq, &side->member))
		return false;
	side->cq = cq;
	for (size_t i = 0; i < LISTS_PER_CQ; i++) {
		if (lists[i] && !efa_tp_poll_list_add(lists[i], cq))
			return false;
		side->lists[i] = lists[i];
	}
	return true;
}

static void leave_cq(struct efa_tp_qp_side *side)
{
	for (size_t i = 0; i < LISTS_PER_CQ; i++)
		if (side->lists[i])
			efa_tp_poll_list_remove(side->lists[i], side->cq);
	if (side->cq)
		efa_tp_direct_cq_remove(side->cq, &side->member);
	free(side->member.mirror);
}

static void unfollow_qp(struct ibv_qp *ibv_qp)
{
	struct efa_tp_qp *qp = efa_tp_object_find(ibv_qp);

	if (!qp || !qp->direct)
		return;
	leave_cq(&qp->direct->tx);
	leave_cq(&qp->direct->rx);
	free(qp->direct);
	qp->direct = NULL;
}

/* Returns the QP's struct, or NULL if that failed. Then unfollow_qp() undoes what was done. */
static const struct efa_tp_direct_qp *
follow_qp(struct ibv_qp *ibv_qp, const struct efa_tp_direct_bindings *bindings, bool has_headers)
{
	struct efa_tp_direct_cq *tx = get_cq(&bindings->tx, ibv_qp->send_cq);
	struct efa_tp_direct_cq *rx = get_cq(&bindings->rx, ibv_qp->recv_cq);
	struct efa_tp_qp *qp = efa_tp_object_find(ibv_qp);
	struct efa_tp_poll_list *lists[LISTS_PER_CQ] = { bindings->cntr_poll_list };
	struct efa_tp_direct_qp *direct = tx && rx && qp ? calloc(1, sizeof(*direct)) : NULL;

	if (!direct)
		return NULL;
	qp->direct = direct;
	direct->tx.member.qp = direct->rx.member.qp = qp;
	if (has_headers)
		direct->rx.member.mirror = open_mirror(ibv_qp, rx);
	lists[1] = qp->rdm_protocol ? bindings->tx.poll_list : NULL;
	if (!join_cq(&direct->rx, rx, lists))
		return NULL;
	lists[1] = qp->rdm_protocol ? bindings->rx.poll_list : NULL;
	return tx == rx || join_cq(&direct->tx, tx, lists) ? direct : NULL;
}

/* An RDM endpoint's second QP is for zero-copy receives, whose buffers are the application's. */
static enum efa_tp_packets follow_qps(const struct efa_tp_ep_enabling *enabling,
				      const struct efa_tp_direct_bindings *bindings)
{
	struct ibv_qp *const *qps = enabling->direct_qps;
	const struct efa_tp_direct_qp *first = follow_qp(qps[0], bindings, enabling->rdm_protocol);

	if (first && (!qps[1] || follow_qp(qps[1], bindings, false)))
		return !enabling->rdm_protocol || first->rx.member.mirror ?
			       EFA_TP_PACKETS_DIRECT :
			       EFA_TP_PACKETS_DIRECT_NO_HEADERS;
	unfollow_qp(qps[0]);
	if (qps[1])
		unfollow_qp(qps[1]);
	return EFA_TP_PACKETS_DIRECT_HIDDEN;
}

enum efa_tp_packets efa_tp_direct_ep_follow(const struct efa_tp_ep_enabling *enabling,
					    const struct efa_tp_direct_bindings *bindings)
{
	enum efa_tp_packets packets = EFA_TP_PACKETS_DIRECT_HIDDEN;
	int saved_errno = errno;

	if (bindings->tx.fid && bindings->rx.fid)
		packets = follow_qps(enabling, bindings);
	errno = saved_errno;
	return packets;
}

/* The provider frees the QP's packet buffers only afterwards. */
int efa_tp_direct_destroy_qp(struct ibv_qp *ibv_qp)
{
	unfollow_qp(ibv_qp);
	return efa_tp_destroy_qp(ibv_qp);
}
