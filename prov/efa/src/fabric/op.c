/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The start of an operation: the call sites of the events that begin one. */

#include "fabric/op.h"

#include "verbs/packet.h"

static const struct {
	uint64_t libfabric;
	uint16_t ours;
} flag_names[] = {
	{ FI_REMOTE_CQ_DATA, EFA_TP_DATA },
	{ FI_MORE, EFA_TP_MORE },
	{ FI_INJECT, EFA_TP_INJECT },
	{ FI_MULTI_RECV, EFA_TP_MULTI_RECV },
	{ FI_PEEK, EFA_TP_PEEK },
	{ FI_CLAIM, EFA_TP_CLAIM },
	{ FI_DISCARD, EFA_TP_DISCARD },
	{ FI_FENCE, EFA_TP_FENCE },
	{ FI_INJECT_COMPLETE, EFA_TP_INJECT_COMPLETE },
	{ FI_TRANSMIT_COMPLETE, EFA_TP_TRANSMIT_COMPLETE },
	{ FI_DELIVERY_COMPLETE, EFA_TP_DELIVERY_COMPLETE },
	{ FI_TRIGGER, EFA_TP_TRIGGER },
};

uint16_t efa_tp_op_flags(uint64_t fi_flags)
{
	uint16_t flags = 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < efa_tp_count_of(flag_names); i++)
		flags |= fi_flags & flag_names[i].libfabric ? flag_names[i].ours : 0;
	return flags;
}

static void accepted(struct efa_tp_ledger *ledger, struct efa_tp_op *op, fi_addr_t fi_addr,
		     bool injected)
{
	switch (op->kind) {
	case EFA_TP_SEND:
		efa_tracepoint(send_begin_msg_context, op->context, fi_addr);
		if (injected)
			efa_tp_op_event(op_send_inject, op, ledger);
		else
			efa_tp_op_event(op_send, op, ledger);
		break;
	case EFA_TP_RECV:
		efa_tracepoint(recv_begin_msg_context, op->context, fi_addr);
		efa_tp_op_event(op_recv, op, ledger);
		break;
	case EFA_TP_READ:
		efa_tracepoint(read_begin_msg_context, op->context, fi_addr);
		efa_tp_op_event(op_read, op, ledger);
		break;
	case EFA_TP_WRITE:
		efa_tracepoint(write_begin_msg_context, op->context, fi_addr);
		efa_tp_op_event(op_write, op, ledger);
		break;
	default:
		efa_tp_op_event(op_atomic, op, ledger);
	}
}

static void refused(struct efa_tp_endpoint *ep, struct efa_tp_op *op, uint64_t start, ssize_t ret)
{
	struct efa_tp_side *side = efa_tp_side_of(ep, op->kind);
	struct efa_tp_counters *tally = efa_tp_tally_of(ep->ledger);

	if (!(op->flags & (EFA_TP_SILENT | EFA_TP_UNTRACKED)))
		efa_tp_pending_withdraw(side->queue->pending, op, ep->ledger);
	if (ret == -FI_EAGAIN && side->queue && !efa_tp_load(&side->queue->pending->got_eagain))
		efa_tp_store(&side->queue->pending->got_eagain, true);
	if (ret != -FI_EAGAIN) {
		op->status = -ret;
		efa_tp_op_event(op_refused, op, ep->ledger);
		op->vendor = 0;
		if (tally)
			efa_tp_tally_failed(tally, op, true, start);
	} else if (tally || efa_tracepoint_enabled(wait_busy)) {
		efa_tp_spin_refused(&side->spin, ep->ledger, op, start);
	}
}

void efa_tp_op_returned(struct efa_tp_endpoint *ep, struct efa_tp_op *op, fi_addr_t fi_addr,
			bool injected, uint64_t start, ssize_t ret)
{
	struct efa_tp_side *side = efa_tp_side_of(ep, op->kind);
	struct efa_tp_spin *spin = &side->spin;

	/* A session may have started during the call. */
	if (!start)
		start = efa_tp_now();
	op->time = start;

	if (ret < 0) {
		refused(ep, op, start, ret);
	} else {
		if (efa_tp_load(&spin->calls))
			efa_tp_spin_ended(spin, ep->ledger, op->op);
		if (op->entry != EFA_TP_ENTRY_HELD_PEEK)
			accepted(ep->ledger, op, fi_addr, injected);
		if (op->flags & EFA_TP_SILENT && side->queue)
			efa_tp_pending_moved(side->queue->pending);
	}
	if (efa_tp_call.deferred)
		efa_tp_work_flush(&efa_tp_call, ret >= 0);
}
