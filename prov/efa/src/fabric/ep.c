/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Follows an endpoint through fi_ep_bind(), fi_enable() and fi_close(), to learn its CQs, AV and
 * counters. The call sites of efa:setup_endpoint and efa:op_cancel.
 */

#include "fabric/ep.h"

#include <rdma/fi_cm.h>

#include "core/call.h"
#include "core/fid_state.h"
#include "core/recorder.h"
#include "core/setup_error.h"
#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "direct/ep.h"
#include "fabric/atomic.h"
#include "fabric/av.h"
#include "fabric/cntr.h"
#include "fabric/counters.h"
#include "fabric/cq.h"
#include "fabric/eagain.h"
#include "fabric/fid.h"
#include "fabric/msg.h"
#include "fabric/ops_table.h"
#include "fabric/peek.h"
#include "fabric/pending.h"
#include "fabric/polling.h"
#include "fabric/rma.h"
#include "fabric/tagged.h"
#include "ipc/counters.h"
#include "ipc/pending_table.h"

/*
 * For each element of `counters` in efa:setup_endpoint: its flag in fi_ep_bind(), and a mask of the
 * kinds of operation that it counts.
 */
static const struct {
	uint64_t flag;
	uint8_t kinds;
} cntr_roles[] = {
	{ FI_SEND, 1 << EFA_TP_SEND }, { FI_RECV, 1 << EFA_TP_RECV },
	{ FI_READ, 1 << EFA_TP_READ }, { FI_WRITE, 1 << EFA_TP_WRITE | 1 << EFA_TP_ATOMIC },
	{ FI_REMOTE_READ, 0 },	       { FI_REMOTE_WRITE, 0 },
};

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	efa_tracepoint(setup_endpoint,
		       &efa_tp_container_of(entry, struct efa_tp_ep, statedump)->info);
}

static ssize_t ep_cancel(fid_t fid, void *context)
{
	struct efa_tp_ep *ep = efa_tp_from_fid(fid, efa_tp_ep);
	struct efa_tp_op op = { .context = (uintptr_t)context, .time = efa_tp_now() };
	struct efa_tp_pending_query query = { .context = op.context,
					      .receive = true,
					      .ep_state = ep->state,
					      .keep = true,
					      .keep_multi = true };
	struct efa_tp_pending_op posted;
	bool outermost;
	ssize_t ret;

	/* Only receives can be cancelled. */
	if (ep->rx.cq && efa_tp_pending_match(ep->rx.cq->pending, &query, &posted))
		op.op = posted.op;
	ret = efa_tp_call_provider(outermost,
				   efa_tp_real_ops(ep->ops, fi_ops_ep)->cancel(fid, context));
	op.status = ret < 0 ? -ret : 0;
	if (outermost)
		efa_tp_emit_op_event(op_cancel, &op, ep->state);
	return ret;
}

/*
 * Providers replace the ops tables of an endpoint and of its CQs during fi_ep_bind() and
 * fi_enable(), so this runs again after each.
 */
static void wrap_ops(struct efa_tp_ep *ep)
{
	static const struct fi_ops_ep ep_ops = { .size = sizeof(ep_ops), .cancel = ep_cancel };

	efa_tp_ops_table_swap(&ep->ops, &ep->fid->ops, &ep_ops);
	efa_tp_ops_table_swap(&ep->msg, &ep->fid->msg, &efa_tp_msg_ops);
	efa_tp_ops_table_swap(&ep->tagged, &ep->fid->tagged, &efa_tp_tagged_ops);
	efa_tp_ops_table_swap(&ep->rma, &ep->fid->rma, &efa_tp_rma_ops);
	efa_tp_ops_table_swap(&ep->atomic, &ep->fid->atomic, &efa_tp_atomic_ops);
	if (ep->tx.cq)
		efa_tp_cq_wrap_ops(ep->tx.cq);
	if (ep->rx.cq)
		efa_tp_cq_wrap_ops(ep->rx.cq);
}

static uint32_t bind_cq(struct efa_tp_ep *ep, struct efa_tp_ep_direction *dir,
			const struct fid *cq_fid, uint64_t flags)
{
	dir->bound = true;
	dir->selective = flags & FI_SELECTIVE_COMPLETION;
	dir->cq = efa_tp_cq_from_fid(cq_fid);
	if (dir->cq && efa_tp_counters_of(ep->state))
		dir->cq->has_counters = true;
	return dir->cq ? dir->cq->state->id : 0;
}

static void handle_bind(struct efa_tp_ep *ep, struct fid *other, uint64_t flags)
{
	switch (other->fclass) {
	case FI_CLASS_CQ:
		if (flags & FI_TRANSMIT)
			ep->info.tx_queue = bind_cq(ep, &ep->tx, other, flags);
		if (flags & FI_RECV)
			ep->info.rx_queue = bind_cq(ep, &ep->rx, other, flags);
		if (flags & FI_RECV && ep->rx.cq)
			efa_tp_cq_update_rx_eps(ep->rx.cq, ep->state, 1);
		break;
	case FI_CLASS_CNTR:
		ep->has_cntr = true;
		for (size_t i = 0; i < efa_tp_array_size(cntr_roles); i++) {
			if (flags & cntr_roles[i].flag) {
				ep->info.counters[i] = efa_tp_cntr_id(other);
				ep->cntr_kinds |= cntr_roles[i].kinds;
			}
		}
		break;
	case FI_CLASS_AV:
		ep->av = efa_tp_container_of(other, struct fid_av, fid);
		ep->info.table = efa_tp_av_id(other);
		break;
	default:
		break;
	}
}

static int ep_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct efa_tp_ep *ep = efa_tp_from_fid(fid, efa_tp_ep);
	bool outermost;
	int ret = efa_tp_call_provider(
		outermost, efa_tp_real_ops(ep->fid_ops, fi_ops)->bind(fid, other, flags));

	if (outermost && ret)
		efa_tp_setup_failed("fi_ep_bind", -ret, EFA_TP_NONE64);
	else if (outermost)
		handle_bind(ep, other, flags);
	wrap_ops(ep);
	return ret;
}

/* A direction without a CQ completes on that of the other direction. */
static struct efa_tp_bound_cq bound_cq(const struct efa_tp_ep_direction *dir,
				       const struct efa_tp_ep_direction *other)
{
	struct efa_tp_cq *cq = dir->bound ? dir->cq : other->cq;

	return cq ? (struct efa_tp_bound_cq){ cq->fid, &cq->poll_list } :
		    (struct efa_tp_bound_cq){ 0 };
}

static enum efa_tp_packets follow_direct(struct efa_tp_ep *ep,
					 const struct efa_tp_ep_enabling *enabling)
{
	struct efa_tp_direct_bindings bindings = {
		.tx = bound_cq(&ep->tx, &ep->rx),
		.rx = bound_cq(&ep->rx, &ep->tx),
		.cntr_poll_list = ep->has_cntr ? &ep->domain->cntr_poll_list : NULL,
	};
	enum efa_tp_packets packets = efa_tp_direct_ep_follow(enabling, &bindings);

	if (packets == EFA_TP_PACKETS_DIRECT && enabling->rdm_protocol)
		ep->msg_ids = efa_tp_msg_ids_open(ep->av);
	return packets;
}

static enum efa_tp_packets start_packets(struct efa_tp_ep *ep,
					 const struct efa_tp_ep_enabling *enabling)
{
	if (!enabling->ep_state)
		return EFA_TP_PACKETS_NO_CARD;
	if (enabling->direct_qps[0])
		return follow_direct(ep, enabling);
	if (!enabling->qp_wrapped)
		return EFA_TP_PACKETS_UNTAPPED;
	return enabling->rdm_protocol ? EFA_TP_PACKETS_HEADERS : EFA_TP_PACKETS_NO_HEADERS;
}

static void handle_enable(struct efa_tp_ep *ep, const struct efa_tp_ep_enabling *enabling)
{
	uint64_t raw[256 / sizeof(uint64_t)] = { 0 };
	size_t size = sizeof(raw);

	efa_tp_statedump_remove(&ep->statedump);
	if (ep->av && !fi_getname(&ep->fid->fid, raw, &size))
		efa_tp_av_straddr(ep->av, raw, ep->address);
	ep->info.packets = start_packets(ep, enabling);
	/* Last, since a setup event long after its `time` shows that the session started late. */
	ep->info.time = efa_tp_now();
	efa_tp_statedump_add(&ep->statedump, emit_setup);
	if (ep->info.packets == EFA_TP_PACKETS_DIRECT_HIDDEN)
		efa_tp_recorder_report_data_path_direct();
	/* Start the clock for efa:wait_gap: from now on, the domain needs polling. */
	if (!efa_tp_load(&ep->domain->polling.last))
		efa_tp_polling_end(&ep->domain->polling, false);
}

static int enable(struct efa_tp_ep *ep, struct efa_tp_call *call, void *arg)
{
	int ret;

	if (ep->domain->is_efa)
		call->enabling = (struct efa_tp_ep_enabling){
			.ep_state = ep->state,
			.rdm_protocol = ep->info.type == FI_EP_RDM && !ep->domain->is_efa_direct,
		};
	ret = efa_tp_real_ops(ep->fid_ops, fi_ops)->control(&ep->fid->fid, FI_ENABLE, arg);
	wrap_ops(ep);
	if (ret)
		efa_tp_setup_failed("fi_enable", -ret, EFA_TP_NONE64);
	else
		handle_enable(ep, &call->enabling);
	call->enabling.ep_state = NULL;
	return ret;
}

static int ep_control(struct fid *fid, int command, void *arg)
{
	struct efa_tp_ep *ep = efa_tp_from_fid(fid, efa_tp_ep);
	struct efa_tp_call *call = efa_tp_call_enter();
	int ret;

	if (call && command == FI_ENABLE)
		ret = enable(ep, call, arg);
	else
		ret = efa_tp_real_ops(ep->fid_ops, fi_ops)->control(fid, command, arg);
	if (!ret && command == FI_SETOPSFLAG) {
		uint64_t flags = *(const uint64_t *)arg;

		(flags & FI_TRANSMIT ? &ep->tx : &ep->rx)->op_flags = flags;
	}
	efa_tp_call_leave(call);
	return ret;
}

static void close_direction(struct efa_tp_ep *ep, struct efa_tp_ep_direction *dir)
{
	efa_tp_eagain_end(&dir->eagain, ep->state, 0);
	if (!dir->cq)
		return;
	efa_tp_pending_remove_ep(dir->cq->pending, ep->state, efa_tp_peek_emit_deferred);
	/* The provider has drained the CQ, which other endpoints may share. */
	efa_tp_poll_list_emit(&dir->cq->poll_list);
}

static int ep_close(struct fid *fid)
{
	struct efa_tp_ep *ep = efa_tp_from_fid(fid, efa_tp_ep);
	int ret;

	/* shm and rxm use this table's address to tell whether they own their receive queue. */
	efa_tp_ops_table_restore(&ep->msg, &ep->fid->msg);
	ret = efa_tp_fid_close(&ep->fid_ops, fid);
	if (ret) {
		wrap_ops(ep);
		return ret;
	}
	efa_tp_msg_ids_close(ep->msg_ids);
	efa_tp_peek_loop_close(ep->state);
	close_direction(ep, &ep->tx);
	close_direction(ep, &ep->rx);
	if (ep->rx.cq)
		efa_tp_cq_update_rx_eps(ep->rx.cq, ep->state, -1);
	efa_tp_statedump_remove(&ep->statedump);
	efa_tp_fid_state_close(ep->state);
	free(ep);
	return 0;
}

static const struct fi_ops fid_ops = {
	.size = sizeof(struct fi_ops),
	.close = ep_close,
	.bind = ep_bind,
	.control = ep_control,
};

static void open_counters(struct efa_tp_ep *ep)
{
	struct efa_tp_counters *counters =
		efa_tp_shared_counters_open(ep->state->id, &ep->domain->info);

	if (!counters)
		return;
	counters->of_endpoint = true;
	counters->prefix = ep->info.prefix;
	ep->state->counters = counters;
}

void efa_tp_ep_wrap(struct efa_tp_domain *domain, struct fid_ep *fid, const struct fi_info *info)
{
	struct efa_tp_ep *ep = calloc(1, sizeof(*ep));

	if (ep)
		ep->state = efa_tp_fid_state_open();
	if (!ep || !ep->state) {
		free(ep);
		efa_tp_setup_untraced("an endpoint", FI_ENOMEM);
		return;
	}
	ep->fid = fid;
	ep->domain = domain;
	ep->tx.op_flags = info->tx_attr ? info->tx_attr->op_flags : 0;
	ep->rx.op_flags = info->rx_attr ? info->rx_attr->op_flags : 0;
	ep->info = (struct efa_tp_ep_info){
		.domain = domain->state->id,
		.ep = ep->state->id,
		.type = info->ep_attr ? info->ep_attr->type : FI_EP_UNSPEC,
		.caps = info->caps,
		.address = ep->address,
	};
	if (info->ep_attr && info->mode & FI_MSG_PREFIX)
		ep->info.prefix = info->ep_attr->msg_prefix_size;
	open_counters(ep);
	efa_tp_peek_loop_open(ep->state);
	efa_tp_ops_table_swap(&ep->fid_ops, &fid->fid.ops, &fid_ops);
	wrap_ops(ep);
}
