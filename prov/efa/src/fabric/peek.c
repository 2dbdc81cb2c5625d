/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of efa:wait_peek, and of the efa:op_recv of a deferred peek. */

#include "fabric/peek.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#include "core/call.h"
#include "core/fid_state.h"
#include "core/pool.h"
#include "core/setup_lock.h"
#include "core/spinlock.h"
#include "core/tracer.h"
#include "fabric/wait_report.h"
#include "ipc/pending_table.h"

/*
 * After this many repeats, the process counts as waiting, and the loop is added to the pending
 * table as a receive. The recorder can then detect a stall, however long the process sleeps between
 * its peeks.
 */
#define MIN_REPEATS_TO_BE_PENDING 3

static struct efa_tp_pool pool_of_loops;

void efa_tp_peek_loop_open(struct efa_tp_fid_state *ep_state)
{
	efa_tp_setup_lock();
	ep_state->peek_loop = efa_tp_pool_get(&pool_of_loops, sizeof(struct efa_tp_peek_loop));
	efa_tp_setup_unlock();
}

void efa_tp_peek_loop_close(struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_peek_loop *loop = ep_state->peek_loop;

	if (!loop)
		return;
	efa_tp_peek_loop_end(ep_state);
	efa_tp_spin_lock(&loop->locked);
	ep_state->peek_loop = NULL;
	efa_tp_spin_unlock(&loop->locked);
	efa_tp_setup_lock();
	efa_tp_pool_put(&pool_of_loops, &loop->pool);
	efa_tp_setup_unlock();
}

/* Locks the endpoint's loop. Returns NULL if there is none, or if another thread has closed it. */
static struct efa_tp_peek_loop *lock_loop(const struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_peek_loop *loop = ep_state->peek_loop;

	if (!loop)
		return NULL;
	efa_tp_spin_lock(&loop->locked);
	if (ep_state->peek_loop == loop)
		return loop;
	efa_tp_spin_unlock(&loop->locked);
	return NULL;
}

/*
 * Returns NULL for a new pattern. This function and those down to update_peer() need the loop's
 * lock held.
 */
static struct efa_tp_peek_pattern *find_pattern(struct efa_tp_peek_loop *loop, uint32_t peer,
						uint64_t tag, uint64_t ignore, uint16_t flags)
{
	unsigned int pattern_count = efa_tp_load(&loop->pattern_count);

	for (unsigned int i = 0; i < pattern_count; i++) {
		const struct efa_tp_peek *pattern = &loop->patterns[i].event;

		if (i == EFA_TP_PEEK_PATTERNS ||
		    (pattern->tag == tag && pattern->peer == peer && pattern->ignore == ignore &&
		     pattern->flags == flags))
			return &loop->patterns[i];
	}
	return NULL;
}

static void add_pattern(struct efa_tp_peek_loop *loop, const struct efa_tp_pending_op *posted)
{
	unsigned int pattern_count = efa_tp_load(&loop->pattern_count);
	bool is_overflow = pattern_count == EFA_TP_PEEK_PATTERNS;

	loop->patterns[pattern_count] = (struct efa_tp_peek_pattern){
		.event = { .time = posted->time ?: efa_tp_now(),
			   .op = efa_tp_load(&posted->op),
			   .flags = posted->flags,
			   .peer = posted->peer,
			   .tag = is_overflow ? 0 : posted->tag,
			   .ignore = is_overflow ? EFA_TP_NONE64 : posted->ignore },
		.report_at = EFA_TP_WAIT_REPORT_NS,
	};
	efa_tp_store(&loop->pattern_count, pattern_count + 1);
}

/* Peeks for different peers are summarized as peeks for any source. */
static uint32_t common_peer(uint32_t peer, uint32_t other)
{
	return peer == other ? peer : EFA_TP_NONE32;
}

static void emit_pattern(struct efa_tp_peek_pattern *pattern, struct efa_tp_fid_state *ep_state,
			 bool ongoing)
{
	pattern->event.ongoing = ongoing;
	efa_tp_emit_op_event(wait_peek, &pattern->event, ep_state);
}

static void count_repeat(struct efa_tp_peek_pattern *pattern, struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_peek *event = &pattern->event;
	uint64_t now = efa_tp_now();

	event->calls++;
	event->duration = now > event->time ? now - event->time : 0;
	if (event->duration < pattern->report_at)
		return;
	pattern->report_at = event->duration + efa_tp_wait_report_interval(event->duration);
	emit_pattern(pattern, ep_state, true);
}

static void add_to_pending(struct efa_tp_peek_loop *loop, const struct efa_tp_peek *pattern,
			   struct efa_tp_pending *pending, struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_op op = { .op = pattern->op,
				.kind = EFA_TP_RECV,
				.entry_type = EFA_TP_ENTRY_PEEK_LOOP,
				.flags = pattern->flags,
				.peer = loop->peer,
				.tag = pattern->tag,
				.ignore = pattern->ignore };

	if (!efa_tp_pending_add(pending, &op, ep_state, pattern->time))
		return;
	loop->pending_table = pending;
	loop->pending_op = op.op;
}

static void remove_from_pending(struct efa_tp_peek_loop *loop,
				const struct efa_tp_fid_state *ep_state)
{
	if (loop->pending_table)
		efa_tp_pending_remove(
			loop->pending_table,
			&(struct efa_tp_op){ .op = loop->pending_op, .kind = EFA_TP_RECV },
			ep_state);
	loop->pending_table = NULL;
}

/*
 * The loop's pending entry names its peer. So if the peer changes, the entry is removed, and
 * handle_no_message() adds a new one.
 */
static void update_peer(struct efa_tp_peek_loop *loop, const struct efa_tp_pending_op *posted)
{
	uint32_t peer = efa_tp_load(&loop->pattern_count) ? common_peer(loop->peer, posted->peer) :
							    posted->peer;

	if (peer != loop->peer)
		remove_from_pending(loop, posted->ep_state);
	loop->peer = peer;
}

bool efa_tp_peek_should_defer(struct efa_tp_fid_state *ep_state, const struct efa_tp_op *op)
{
	struct efa_tp_peek_loop *loop =
		efa_tracepoint_enabled(wait_peek) ? lock_loop(ep_state) : NULL;
	bool is_repeat;

	if (!loop)
		return false;
	is_repeat = find_pattern(loop, op->peer, op->tag, op->ignore, op->flags);
	efa_tp_spin_unlock(&loop->locked);
	return is_repeat;
}

void efa_tp_peek_emit_deferred(const struct efa_tp_pending_op *posted)
{
	struct efa_tp_op op = { .time = posted->time ?: efa_tp_now(),
				.op = efa_tp_load(&posted->op),
				.flags = posted->flags,
				.peer = posted->peer,
				.context = posted->context,
				.len = posted->len,
				.tag = posted->tag,
				.ignore = posted->ignore,
				.site = efa_tp_call.mpi_site };

	efa_tracepoint(recv_begin_msg_context, op.context,
		       op.peer == EFA_TP_NONE32 ? FI_ADDR_UNSPEC : op.peer);
	efa_tp_emit_op_event(op_recv, &op, posted->ep_state);
}

/* Handles a peek that got FI_ENOMSG. Returns true if efa:wait_peek covers it. */
static bool handle_no_message(struct efa_tp_pending *pending,
			      const struct efa_tp_pending_op *posted)
{
	struct efa_tp_peek_loop *loop = lock_loop(posted->ep_state);
	struct efa_tp_peek_pattern *pattern;
	bool is_summarized;

	if (!loop)
		return false;
	pattern = find_pattern(loop, posted->peer, posted->tag, posted->ignore, posted->flags);
	is_summarized = pattern && posted->entry_type == EFA_TP_ENTRY_DEFERRED_PEEK;
	update_peer(loop, posted);
	if (pattern) {
		pattern->event.peer = common_peer(pattern->event.peer, posted->peer);
		loop->repeats++;
	} else {
		add_pattern(loop, posted);
	}
	if (loop->repeats >= MIN_REPEATS_TO_BE_PENDING && !loop->pending_table)
		add_to_pending(loop, &loop->patterns->event, pending, posted->ep_state);
	if (is_summarized)
		count_repeat(pattern, posted->ep_state);
	efa_tp_spin_unlock(&loop->locked);
	return is_summarized;
}

bool efa_tp_peek_completed(struct efa_tp_pending *pending, const struct efa_tp_pending_op *posted,
			   int status)
{
	if (status != FI_ENOMSG)
		efa_tp_peek_loop_end(posted->ep_state);
	else if (handle_no_message(pending, posted))
		return true;
	if (posted->entry_type == EFA_TP_ENTRY_DEFERRED_PEEK)
		efa_tp_peek_emit_deferred(posted);
	return false;
}

void efa_tp_peek_loop_end(struct efa_tp_fid_state *ep_state)
{
	struct efa_tp_peek_loop *loop = lock_loop(ep_state);

	if (!loop)
		return;
	for (unsigned int i = 0; i < efa_tp_load(&loop->pattern_count); i++)
		if (loop->patterns[i].event.calls)
			emit_pattern(&loop->patterns[i], ep_state, false);
	remove_from_pending(loop, ep_state);
	loop->repeats = 0;
	efa_tp_store(&loop->pattern_count, 0);
	efa_tp_spin_unlock(&loop->locked);
}
