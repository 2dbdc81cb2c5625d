/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Traces the posting of an operation. Every variant of send, receive, read, write and atomic takes
 * this path, through EFA_TP_TRANSFER().
 *
 * Before the provider is called, efa_tp_op_begin() numbers the operation, and adds it to the
 * pending table of its CQ. Afterwards, efa_tp_op_finish() counts it and emits its event, so that
 * the event delays no packet. fabric/cq_read.c later traces the completion.
 */

#ifndef EFA_TP_FABRIC_OP_H
#define EFA_TP_FABRIC_OP_H

#include "core/call.h"
#include "core/tracer.h"
#include "fabric/av.h"
#include "fabric/counters.h"
#include "fabric/fid.h"
#include "fabric/peek.h"
#include "fabric/pending.h"
#include "fabric/types.h"

/* The variant of a call, which decides where its libfabric flags come from. */
enum efa_tp_call_variant {
	/* A call without flags, such as fi_send(). The endpoint's default flags apply. */
	EFA_TP_VARIANT_PLAIN,
	/* A call with its own flags, such as fi_sendmsg(). */
	EFA_TP_VARIANT_MSG,
	/* A call of the fi_inject() family. It has no flags, and generates no completion. */
	EFA_TP_VARIANT_INJECT,
};

/* The arguments of the application's call, as its wrapper collects them. */
struct efa_tp_request {
	enum efa_tp_call_variant variant;
	/* Only for EFA_TP_VARIANT_MSG. */
	uint64_t fi_flags;
	fi_addr_t fi_addr;
	void *context;
	/* The event's fields that come straight from the arguments. */
	struct efa_tp_op op;
};

/* Converts FI_* flags to the EFA_TP_* bits of the field `flags`. */
uint16_t efa_tp_convert_flags(uint64_t fi_flags);

/*
 * The out-of-line part of efa_tp_op_finish(): emits the events of a call that returned `ret`.
 * `start` is when the call began, or 0 if the clock was not read.
 */
void efa_tp_op_emit(struct efa_tp_ep *ep, struct efa_tp_op *op, fi_addr_t fi_addr, bool injected,
		    uint64_t start, ssize_t ret);

/*
 * The rest is inline, so that each wrapper keeps only the code that its variant and kind need, and
 * its request never has to exist in memory.
 */

EFA_TP_INLINE struct efa_tp_ep_direction *efa_tp_direction_of(struct efa_tp_ep *ep, uint8_t kind)
{
	return kind == EFA_TP_RECV ? &ep->rx : &ep->tx;
}

EFA_TP_INLINE bool efa_tp_takes_msg_id(uint8_t kind)
{
	return kind == EFA_TP_SEND || kind == EFA_TP_ATOMIC;
}

/* Returns the field `flags` of the event that begins the operation. */
EFA_TP_INLINE uint16_t efa_tp_op_flags(struct efa_tp_ep *ep, const struct efa_tp_request *request)
{
	const struct efa_tp_op *op = &request->op;
	const struct efa_tp_ep_direction *dir = efa_tp_direction_of(ep, op->kind);
	uint16_t flags = op->flags;
	uint64_t fi_flags = request->fi_flags;

	if (ep->cntr_kinds & 1 << (op->fetch ? EFA_TP_READ : op->kind))
		flags |= EFA_TP_COUNTED;
	if (request->variant == EFA_TP_VARIANT_INJECT)
		return flags | EFA_TP_INJECT | EFA_TP_SILENT;
	if (request->variant == EFA_TP_VARIANT_PLAIN)
		fi_flags = efa_tp_load(&dir->op_flags) & ~FI_REMOTE_CQ_DATA;

	if (fi_flags & ~FI_COMPLETION)
		flags |= efa_tp_convert_flags(fi_flags);
	if (flags & EFA_TP_TAGGED || op->kind != EFA_TP_RECV)
		flags &= ~EFA_TP_MULTI_RECV;
	/* A peek generates a completion even without FI_COMPLETION. */
	if (!dir->bound || (dir->selective && !(fi_flags & (FI_COMPLETION | FI_PEEK))) ||
	    (!request->context && ep->domain->needs_context))
		flags |= EFA_TP_SILENT;
	return flags;
}

/* Returns whether the event that begins this operation is enabled. */
EFA_TP_INLINE bool efa_tp_op_event_enabled(const struct efa_tp_request *request)
{
	switch (request->op.kind) {
	case EFA_TP_SEND:
		return request->variant == EFA_TP_VARIANT_INJECT ?
			       efa_tracepoint_enabled(op_send_inject) :
			       efa_tracepoint_enabled(op_send);
	case EFA_TP_RECV:
		return efa_tracepoint_enabled(op_recv);
	case EFA_TP_READ:
		return efa_tracepoint_enabled(op_read);
	case EFA_TP_WRITE:
		return efa_tracepoint_enabled(op_write);
	default:
		return efa_tracepoint_enabled(op_atomic);
	}
}

EFA_TP_INLINE bool efa_tp_upstream_event_enabled(uint8_t kind)
{
	return (kind == EFA_TP_SEND && efa_tracepoint_enabled(send_begin_msg_context)) ||
	       (kind == EFA_TP_RECV && efa_tracepoint_enabled(recv_begin_msg_context)) ||
	       (kind == EFA_TP_READ && efa_tracepoint_enabled(read_begin_msg_context)) ||
	       (kind == EFA_TP_WRITE && efa_tracepoint_enabled(write_begin_msg_context));
}

/*
 * Fills in `op`, and adds it to the pending table. Returns the current time if an event or a
 * latency needs it, and otherwise 0.
 */
EFA_TP_INLINE uint64_t efa_tp_op_begin(struct efa_tp_ep *ep, const struct efa_tp_request *request,
				       struct efa_tp_op *op)
{
	const struct efa_tp_op *given = &request->op;
	struct efa_tp_cq *cq = efa_tp_direction_of(ep, given->kind)->cq;
	struct efa_tp_call *call = &efa_tp_call;
	uint64_t start = 0;

	efa_tp_statedump_check();
	if (efa_tp_op_event_enabled(request) || efa_tracepoint_enabled(op_refused) ||
	    efa_tracepoint_enabled(wait_busy) ||
	    (request->variant != EFA_TP_VARIANT_INJECT && efa_tp_counters_of(ep->state)))
		start = efa_tp_now();

	call->ep_state = ep->state;
	call->op = op->op = efa_tp_next_nonzero(&ep->state->ops);
	call->kind = op->kind = given->kind;
	call->context = op->context = (uintptr_t)request->context;
	op->flags = efa_tp_op_flags(ep, request);
	op->len = given->len;
	op->tag = given->tag;
	op->ignore = given->ignore;
	op->data = op->flags & EFA_TP_DATA ? given->data : 0;
	if (given->kind != EFA_TP_SEND && given->kind != EFA_TP_RECV) {
		op->addr = given->addr;
		op->key = given->key;
		op->datatype = given->datatype;
		op->atomic_op = given->atomic_op;
		op->fetch = given->fetch;
	}
	/* Without FI_DIRECTED_RECV, the provider ignores the source address of a receive. */
	op->peer = given->kind != EFA_TP_RECV || ep->info.caps & FI_DIRECTED_RECV ?
			   efa_tp_av_index(request->fi_addr) :
			   EFA_TP_NONE32;
	if (efa_tp_takes_msg_id(given->kind))
		efa_tp_msg_ids_begin(ep->msg_ids, op);
	op->entry_type = EFA_TP_ENTRY_OP;
	if (op->flags & EFA_TP_SILENT)
		return start;
	if (given->kind == EFA_TP_RECV && efa_tp_unlikely(op->flags & EFA_TP_PEEK) &&
	    efa_tp_peek_should_defer(ep->state, op))
		op->entry_type = EFA_TP_ENTRY_DEFERRED_PEEK;
	if (!cq || !efa_tp_pending_add(cq->pending, op, ep->state, start)) {
		op->flags |= EFA_TP_UNTRACKED;
		op->entry_type = EFA_TP_ENTRY_OP;
	}
	return start;
}

/* Counts the operation, emits any enabled events, and ends the wrapped call. */
EFA_TP_INLINE void efa_tp_op_finish(struct efa_tp_ep *ep, const struct efa_tp_request *request,
				    struct efa_tp_op *op, uint64_t start, ssize_t ret)
{
	struct efa_tp_counters *counters = efa_tp_counters_of(ep->state);
	uint8_t kind = request->op.kind;

	if (efa_tp_takes_msg_id(kind))
		efa_tp_msg_ids_end(ep->msg_ids, op, ret >= 0);
	if (counters && ret >= 0)
		efa_tp_counters_add_accepted(counters, op);
	if (efa_tp_unlikely(efa_tp_peek_loop_active(ep->state)) && ret >= 0 &&
	    !(op->flags & EFA_TP_PEEK))
		efa_tp_peek_loop_end(ep->state);
	if (start || ret < 0 || efa_tp_call.deferred_count || efa_tp_upstream_event_enabled(kind) ||
	    efa_tp_load(&efa_tp_direction_of(ep, kind)->eagain.calls))
		efa_tp_op_emit(ep, op, request->fi_addr, request->variant == EFA_TP_VARIANT_INJECT,
			       start, ret);
	efa_tp_call.op = 0;
	efa_tp_call_leave(&efa_tp_call);
}

/*
 * The body of each wrapper: traces `request` around a call of `function` in the provider's
 * fi_ops_`table`, and yields the result.
 */
#define EFA_TP_TRANSFER(request, table, function, fid_ep, ...)                             \
	({                                                                                 \
		struct efa_tp_ep *ep_ = efa_tp_from_fid(&(fid_ep)->fid, efa_tp_ep);        \
		bool outermost_ = efa_tp_call_enter();                                     \
		struct efa_tp_op op_;                                                      \
		uint64_t start_ = outermost_ ? efa_tp_op_begin(ep_, &(request), &op_) : 0; \
		ssize_t ret_ = efa_tp_real_ops(ep_->table, fi_ops_##table)                 \
				       ->function(fid_ep, __VA_ARGS__);                    \
                                                                                           \
		if (outermost_)                                                            \
			efa_tp_op_finish(ep_, &(request), &op_, start_, ret_);             \
		ret_;                                                                      \
	})

/* Initializers of a request, for each variant. The variable arguments set members of `op`. */
#define EFA_TP_REQUEST(variant_, flags, addr, context_, kind_, ...)                           \
	{                                                                                     \
		.variant = variant_, .fi_flags = flags, .fi_addr = addr, .context = context_, \
		.op = {.kind = kind_,                                                         \
		       __VA_ARGS__ }                                                          \
	}
#define EFA_TP_PLAIN_REQUEST(addr, context, ...) \
	EFA_TP_REQUEST(EFA_TP_VARIANT_PLAIN, 0, addr, context, __VA_ARGS__)
#define EFA_TP_MSG_REQUEST(msg, flags, ...) \
	EFA_TP_REQUEST(EFA_TP_VARIANT_MSG, flags, (msg)->addr, (msg)->context, __VA_ARGS__)
#define EFA_TP_INJECT_REQUEST(addr, ...) \
	EFA_TP_REQUEST(EFA_TP_VARIANT_INJECT, 0, addr, NULL, __VA_ARGS__)

/* If a message has several remote buffers, the event has only the first. */
#define EFA_TP_FIRST_RMA_IOV(msg)                                            \
	.addr = (msg)->rma_iov_count ? (msg)->rma_iov->addr : EFA_TP_NONE64, \
	.key = (msg)->rma_iov_count ? (msg)->rma_iov->key : EFA_TP_NONE64

#endif /* EFA_TP_FABRIC_OP_H */
