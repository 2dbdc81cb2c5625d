/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Endpoints, from open to close: what they are bound to, and how their operations complete. */

#include "core/process.h"
#include "core/recorder.h"
#include "core/shared.h"
#include "core/tracer.h"
#include "fabric/objects.h"

/* The order of `counters` in setup_endpoint, and the operations that each counts. */
static const struct {
	uint64_t flag;
	uint8_t kinds;
} counter_roles[] = {
	{ FI_SEND, 1 << EFA_TP_SEND }, { FI_RECV, 1 << EFA_TP_RECV },
	{ FI_READ, 1 << EFA_TP_READ }, { FI_WRITE, 1 << EFA_TP_WRITE | 1 << EFA_TP_ATOMIC },
	{ FI_REMOTE_READ, 0 },	       { FI_REMOTE_WRITE, 0 },
};

static void announce(struct efa_tp_record *record)
{
	efa_tracepoint(setup_endpoint,
		       &efa_tp_container(record, struct efa_tp_endpoint, record)->info);
}

static ssize_t ep_cancel(fid_t fid, void *context)
{
	struct efa_tp_endpoint *ep = efa_tp_record_of(fid, efa_tp_endpoint);
	struct efa_tp_op op = { .context = (uintptr_t)context, .time = efa_tp_now() };
	struct efa_tp_answer question = { .context = op.context,
					  .receive = true,
					  .ledger = ep->ledger,
					  .keep = true,
					  .keep_multi = true };
	struct efa_tp_pending_op began;
	bool outermost;
	ssize_t ret;

	/* Only receives can be cancelled. */
	if (ep->rx.queue && efa_tp_pending_answer(ep->rx.queue->pending, &question, &began))
		op.op = began.op;
	ret = efa_tp_outermost(outermost, efa_tp_real(ep->ops, fi_ops_ep)->cancel(fid, context));
	op.status = ret < 0 ? -ret : 0;
	if (outermost)
		efa_tp_op_event(op_cancel, &op, ep->ledger);
	return ret;
}

/* Providers change tables as an endpoint is bound and enabled, its queues' among them. */
static void wrap_tables(struct efa_tp_endpoint *ep)
{
	static const struct fi_ops_ep ep_ops = { .size = sizeof(ep_ops), .cancel = ep_cancel };

	efa_tp_table_swap(&ep->ops, &ep->fid->ops, &ep_ops);
	efa_tp_table_swap(&ep->msg, &ep->fid->msg, &efa_tp_msg_ops);
	efa_tp_table_swap(&ep->tagged, &ep->fid->tagged, &efa_tp_tagged_ops);
	efa_tp_table_swap(&ep->rma, &ep->fid->rma, &efa_tp_rma_ops);
	efa_tp_table_swap(&ep->atomic, &ep->fid->atomic, &efa_tp_atomic_ops);
	if (ep->tx.queue)
		efa_tp_queue_rewrap(ep->tx.queue);
	if (ep->rx.queue)
		efa_tp_queue_rewrap(ep->rx.queue);
}

static uint32_t bind_side(struct efa_tp_endpoint *ep, struct efa_tp_side *side,
			  const struct fid *cq, uint64_t flags)
{
	side->bound = true;
	side->selective = flags & FI_SELECTIVE_COMPLETION;
	side->queue = efa_tp_queue(cq);
	if (side->queue && efa_tp_tally_of(ep->ledger))
		side->queue->tallied = true;
	return side->queue ? side->queue->ledger->id : 0;
}

static void bound(struct efa_tp_endpoint *ep, struct fid *other, uint64_t flags)
{
	switch (other->fclass) {
	case FI_CLASS_CQ:
		if (flags & FI_TRANSMIT)
			ep->info.tx_queue = bind_side(ep, &ep->tx, other, flags);
		if (flags & FI_RECV)
			ep->info.rx_queue = bind_side(ep, &ep->rx, other, flags);
		if (flags & FI_RECV && ep->rx.queue)
			efa_tp_queue_count_receiver(ep->rx.queue, ep->ledger, 1);
		break;
	case FI_CLASS_CNTR:
		for (size_t i = 0; i < efa_tp_count_of(counter_roles); i++) {
			if (flags & counter_roles[i].flag) {
				ep->info.counters[i] = efa_tp_counter_id(other);
				ep->counted |= counter_roles[i].kinds;
			}
		}
		break;
	case FI_CLASS_AV:
		ep->av = efa_tp_container(other, struct fid_av, fid);
		ep->info.table = efa_tp_av_id(other);
		break;
	default:
		break;
	}
}

static int ep_bind(struct fid *fid, struct fid *other, uint64_t flags)
{
	struct efa_tp_endpoint *ep = efa_tp_record_of(fid, efa_tp_endpoint);
	bool outermost;
	int ret = efa_tp_outermost(outermost,
				   efa_tp_real(ep->fid_ops, fi_ops)->bind(fid, other, flags));

	if (outermost && ret)
		efa_tp_failed("fi_ep_bind", -ret, EFA_TP_NONE64);
	else if (outermost)
		bound(ep, other, flags);
	wrap_tables(ep);
	return ret;
}

static enum efa_tp_packets packets_of(const struct efa_tp_enabling *enabling)
{
	if (!enabling->ledger)
		return EFA_TP_PACKETS_NO_CARD;
	if (enabling->data_path_direct)
		return EFA_TP_PACKETS_DATA_PATH_DIRECT;
	if (!enabling->tapped)
		return EFA_TP_PACKETS_UNTAPPED;
	return enabling->rdm_protocol ? EFA_TP_PACKETS_HEADERS : EFA_TP_PACKETS_NO_HEADERS;
}

static void enabled(struct efa_tp_endpoint *ep, const struct efa_tp_enabling *enabling)
{
	uint64_t raw[256 / sizeof(uint64_t)] = { 0 };
	size_t size = sizeof(raw);

	efa_tp_record_drop(&ep->record);
	if (ep->av && !fi_getname(&ep->fid->fid, raw, &size))
		efa_tp_address_text(ep->av, raw, ep->address);
	ep->info.time = efa_tp_now();
	ep->info.packets = packets_of(enabling);
	efa_tp_record_publish(&ep->record, announce);
	if (ep->info.packets == EFA_TP_PACKETS_DATA_PATH_DIRECT)
		efa_tp_recorder_packets_hidden();
	/* From here on, not polling is a gap. */
	if (!efa_tp_load(&ep->domain->polling.last))
		efa_tp_poll_ended(&ep->domain->polling, false);
}

static int enable(struct efa_tp_endpoint *ep, struct efa_tp_call *call, void *arg)
{
	int ret;

	if (ep->domain->efa)
		call->enabling = (struct efa_tp_enabling){
			.ledger = ep->ledger,
			.rdm_protocol = ep->info.type == FI_EP_RDM && !ep->domain->efa_direct,
		};
	ret = efa_tp_real(ep->fid_ops, fi_ops)->control(&ep->fid->fid, FI_ENABLE, arg);
	wrap_tables(ep);
	if (ret)
		efa_tp_failed("fi_enable", -ret, EFA_TP_NONE64);
	else
		enabled(ep, &call->enabling);
	call->enabling.ledger = NULL;
	return ret;
}

static int ep_control(struct fid *fid, int command, void *arg)
{
	struct efa_tp_endpoint *ep = efa_tp_record_of(fid, efa_tp_endpoint);
	struct efa_tp_call *call = efa_tp_enter();
	int ret;

	if (call && command == FI_ENABLE)
		ret = enable(ep, call, arg);
	else
		ret = efa_tp_real(ep->fid_ops, fi_ops)->control(fid, command, arg);
	if (!ret && command == FI_SETOPSFLAG) {
		uint64_t flags = *(const uint64_t *)arg;

		(flags & FI_TRANSMIT ? &ep->tx : &ep->rx)->op_flags = flags;
	}
	efa_tp_leave(call);
	return ret;
}

static void close_side(struct efa_tp_endpoint *ep, struct efa_tp_side *side)
{
	efa_tp_spin_ended(&side->spin, ep->ledger, 0);
	if (side->queue)
		efa_tp_pending_drop(side->queue->pending, ep->ledger, efa_tp_peek_release);
}

static int ep_close(struct fid *fid)
{
	struct efa_tp_endpoint *ep = efa_tp_record_of(fid, efa_tp_endpoint);
	int ret;

	/* shm and rxm tell from this table's address whether they own their receive queue. */
	efa_tp_table_restore(&ep->msg, &ep->fid->msg);
	ret = efa_tp_close(&ep->fid_ops, fid);
	if (ret) {
		wrap_tables(ep);
		return ret;
	}
	efa_tp_peeks_close(ep->ledger);
	close_side(ep, &ep->tx);
	close_side(ep, &ep->rx);
	if (ep->rx.queue)
		efa_tp_queue_count_receiver(ep->rx.queue, ep->ledger, -1);
	efa_tp_record_drop(&ep->record);
	efa_tp_ledger_close(ep->ledger);
	free(ep);
	return 0;
}

static const struct fi_ops fid_ops = {
	.size = sizeof(struct fi_ops),
	.close = ep_close,
	.bind = ep_bind,
	.control = ep_control,
};

static void start_counting(struct efa_tp_endpoint *ep)
{
	struct efa_tp_counters *tally = efa_tp_shared_tally(ep->ledger->id, &ep->domain->info);

	if (!tally)
		return;
	tally->of_endpoint = true;
	tally->prefix = ep->info.prefix;
	ep->ledger->tally = tally;
}

void efa_tp_endpoint_open(struct efa_tp_domain *domain, struct fid_ep *fid,
			  const struct fi_info *info)
{
	struct efa_tp_endpoint *ep = calloc(1, sizeof(*ep));

	if (ep)
		ep->ledger = efa_tp_ledger_open();
	if (!ep || !ep->ledger) {
		free(ep);
		efa_tp_untraced("an endpoint", FI_ENOMEM);
		return;
	}
	ep->fid = fid;
	ep->domain = domain;
	ep->tx.op_flags = info->tx_attr ? info->tx_attr->op_flags : 0;
	ep->rx.op_flags = info->rx_attr ? info->rx_attr->op_flags : 0;
	ep->info = (struct efa_tp_endpoint_info){
		.domain = domain->ledger->id,
		.ep = ep->ledger->id,
		.type = info->ep_attr ? info->ep_attr->type : FI_EP_UNSPEC,
		.caps = info->caps,
		.address = ep->address,
	};
	if (info->ep_attr && info->mode & FI_MSG_PREFIX)
		ep->info.prefix = info->ep_attr->msg_prefix_size;
	start_counting(ep);
	efa_tp_peeks_open(ep->ledger);
	efa_tp_table_swap(&ep->fid_ops, &fid->fid.ops, &fid_ops);
	wrap_tables(ep);
}
