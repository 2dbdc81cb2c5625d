/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of the events that begin an operation, and of efa:op_refused. */

#include "fabric/op.h"

#include "core/fid_state.h"
#include "fabric/eagain.h"
#include "ipc/counters.h"
#include "ipc/pending_table.h"
#include "verbs/pkt_event.h"

static const struct {
	uint64_t fi_flag;
	uint16_t flag;
} flag_map[] = {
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

uint16_t efa_tp_convert_flags(uint64_t fi_flags)
{
	uint16_t flags = 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < efa_tp_array_size(flag_map); i++)
		flags |= fi_flags & flag_map[i].fi_flag ? flag_map[i].flag : 0;
	return flags;
}

static void emit_accepted(struct efa_tp_fid_state *ep_state, struct efa_tp_op *op,
			  fi_addr_t fi_addr, bool injected)
{
	op->site = efa_tp_call.mpi_site;
	switch (op->kind) {
	case EFA_TP_SEND:
		efa_tracepoint(send_begin_msg_context, op->context, fi_addr);
		if (injected)
			efa_tp_emit_op_event(op_send_inject, op, ep_state);
		else
			efa_tp_emit_op_event(op_send, op, ep_state);
		break;
	case EFA_TP_RECV:
		efa_tracepoint(recv_begin_msg_context, op->context, fi_addr);
		efa_tp_emit_op_event(op_recv, op, ep_state);
		break;
	case EFA_TP_READ:
		efa_tracepoint(read_begin_msg_context, op->context, fi_addr);
		efa_tp_emit_op_event(op_read, op, ep_state);
		break;
	case EFA_TP_WRITE:
		efa_tracepoint(write_begin_msg_context, op->context, fi_addr);
		efa_tp_emit_op_event(op_write, op, ep_state);
		break;
	default:
		efa_tp_emit_op_event(op_atomic, op, ep_state);
	}
}

static void handle_refused(struct efa_tp_ep *ep, struct efa_tp_op *op, uint64_t start, ssize_t ret)
{
	struct efa_tp_ep_direction *dir = efa_tp_direction_of(ep, op->kind);
	struct efa_tp_counters *counters = efa_tp_counters_of(ep->state);

	if (!(op->flags & (EFA_TP_SILENT | EFA_TP_UNTRACKED)))
		efa_tp_pending_remove(dir->cq->pending, op, ep->state);
	if (ret == -FI_EAGAIN && dir->cq && !efa_tp_load(&dir->cq->pending->got_eagain))
		efa_tp_store(&dir->cq->pending->got_eagain, true);
	if (ret != -FI_EAGAIN) {
		op->status = -ret;
		efa_tp_emit_op_event(op_refused, op, ep->state);
		op->vendor = 0;
		if (counters)
			efa_tp_counters_add_error(counters, op, true, start);
	} else if (counters || efa_tracepoint_enabled(wait_busy)) {
		efa_tp_eagain_add(&dir->eagain, ep->state, op, start);
	}
}

void efa_tp_op_emit(struct efa_tp_ep *ep, struct efa_tp_op *op, fi_addr_t fi_addr, bool injected,
		    uint64_t start, ssize_t ret)
{
	struct efa_tp_ep_direction *dir = efa_tp_direction_of(ep, op->kind);
	struct efa_tp_eagain_spin *eagain = &dir->eagain;

	/* A session may have started during the call. */
	if (!start)
		start = efa_tp_now();
	op->time = start;

	if (ret < 0) {
		handle_refused(ep, op, start, ret);
	} else {
		if (efa_tp_load(&eagain->calls))
			efa_tp_eagain_end(eagain, ep->state, op->op);
		if (op->entry_type != EFA_TP_ENTRY_DEFERRED_PEEK)
			emit_accepted(ep->state, op, fi_addr, injected);
		if (op->flags & EFA_TP_SILENT && dir->cq)
			efa_tp_pending_mark_progress(dir->cq->pending);
	}
	if (efa_tp_call.deferred_count)
		efa_tp_pkt_event_flush(&efa_tp_call, ret >= 0);
}
