/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of efa:wait_peek, and of the start of a peek that was held back. */

#include "fabric/peek.h"

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#include "core/latch.h"
#include "core/setup.h"
#include "fabric/wait.h"

/*
 * After so many repeats the process is taken to wait, and the run is listed as a pending receive.
 * The recorder then finds a stall however long the process sleeps between its peeks.
 */
#define REPEATS_OF_A_LOOP 3

static struct efa_tp_pool spare_peeks;

void efa_tp_peeks_open(struct efa_tp_ledger *ledger)
{
	efa_tp_lock();
	ledger->peeks = efa_tp_pool_get(&spare_peeks, sizeof(struct efa_tp_peeks));
	efa_tp_unlock();
}

void efa_tp_peeks_close(struct efa_tp_ledger *ledger)
{
	struct efa_tp_peeks *peeks = ledger->peeks;

	if (!peeks)
		return;
	efa_tp_peeks_end(ledger);
	efa_tp_latch(&peeks->locked);
	ledger->peeks = NULL;
	efa_tp_unlatch(&peeks->locked);
	efa_tp_lock();
	efa_tp_pool_put(&spare_peeks, &peeks->pool);
	efa_tp_unlock();
}

/* Returns NULL if the endpoint has none, or another thread has closed it. */
static struct efa_tp_peeks *lock_peeks(const struct efa_tp_ledger *ledger)
{
	struct efa_tp_peeks *peeks = ledger->peeks;

	if (!peeks)
		return NULL;
	efa_tp_latch(&peeks->locked);
	if (ledger->peeks == peeks)
		return peeks;
	efa_tp_unlatch(&peeks->locked);
	return NULL;
}

/* Under the lock, like the static functions below. Returns NULL for a new pattern. */
static struct efa_tp_peek_row *find_row(struct efa_tp_peeks *peeks, uint32_t peer, uint64_t tag,
					uint64_t ignore, uint16_t flags)
{
	unsigned int used = efa_tp_load(&peeks->used);

	for (unsigned int i = 0; i < used; i++) {
		const struct efa_tp_peek *row = &peeks->rows[i].event;

		if (i == EFA_TP_PEEK_PATTERNS || (row->tag == tag && row->peer == peer &&
						  row->ignore == ignore && row->flags == flags))
			return &peeks->rows[i];
	}
	return NULL;
}

static void add_row(struct efa_tp_peeks *peeks, const struct efa_tp_pending_op *began)
{
	unsigned int used = efa_tp_load(&peeks->used);
	bool is_shared = used == EFA_TP_PEEK_PATTERNS;

	peeks->rows[used] = (struct efa_tp_peek_row){
		.event = { .time = began->time ?: efa_tp_now(),
			   .op = efa_tp_load(&began->op),
			   .flags = began->flags,
			   .peer = began->peer,
			   .tag = is_shared ? 0 : began->tag,
			   .ignore = is_shared ? EFA_TP_NONE64 : began->ignore },
		.report_at = EFA_TP_FIRST_LOOK_NS,
	};
	efa_tp_store(&peeks->used, used + 1);
}

/* A row, or a loop, that asks several peers stands for a peek from anyone. */
static uint32_t common_peer(uint32_t peer, uint32_t other)
{
	return peer == other ? peer : EFA_TP_NONE32;
}

static void report(struct efa_tp_peek_row *row, struct efa_tp_ledger *ledger, bool ongoing)
{
	row->event.ongoing = ongoing;
	efa_tp_op_event(wait_peek, &row->event, ledger);
}

static void count(struct efa_tp_peek_row *row, struct efa_tp_ledger *ledger)
{
	struct efa_tp_peek *event = &row->event;
	uint64_t now = efa_tp_now();

	event->calls++;
	event->duration = now > event->time ? now - event->time : 0;
	if (event->duration < row->report_at)
		return;
	row->report_at = event->duration + efa_tp_look_step(event->duration);
	report(row, ledger, true);
}

static void list_loop(struct efa_tp_peeks *peeks, const struct efa_tp_peek *row,
		      struct efa_tp_pending *pending, struct efa_tp_ledger *ledger)
{
	struct efa_tp_op loop = { .op = row->op,
				  .kind = EFA_TP_RECV,
				  .entry = EFA_TP_ENTRY_PEEK_LOOP,
				  .flags = row->flags,
				  .peer = peeks->peer,
				  .tag = row->tag,
				  .ignore = row->ignore };

	if (!efa_tp_pending_add(pending, &loop, ledger, row->time))
		return;
	peeks->listed_in = pending;
	peeks->listed_op = loop.op;
}

static void unlist_loop(struct efa_tp_peeks *peeks, const struct efa_tp_ledger *ledger)
{
	if (peeks->listed_in)
		efa_tp_pending_withdraw(
			peeks->listed_in,
			&(struct efa_tp_op){ .op = peeks->listed_op, .kind = EFA_TP_RECV }, ledger);
	peeks->listed_in = NULL;
}

/* The loop's entry in the table names its peer, so it has to be made anew when that changes. */
static void note_peer(struct efa_tp_peeks *peeks, const struct efa_tp_pending_op *began)
{
	uint32_t peer =
		efa_tp_load(&peeks->used) ? common_peer(peeks->peer, began->peer) : began->peer;

	if (peer != peeks->peer)
		unlist_loop(peeks, began->ledger);
	peeks->peer = peer;
}

bool efa_tp_peek_holds(struct efa_tp_ledger *ledger, const struct efa_tp_op *op)
{
	struct efa_tp_peeks *peeks = efa_tracepoint_enabled(wait_peek) ? lock_peeks(ledger) : NULL;
	bool is_repeat;

	if (!peeks)
		return false;
	is_repeat = find_row(peeks, op->peer, op->tag, op->ignore, op->flags);
	efa_tp_unlatch(&peeks->locked);
	return is_repeat;
}

void efa_tp_peek_release(const struct efa_tp_pending_op *began)
{
	struct efa_tp_op op = { .time = began->time ?: efa_tp_now(),
				.op = efa_tp_load(&began->op),
				.flags = began->flags,
				.peer = began->peer,
				.context = began->context,
				.len = began->len,
				.tag = began->tag,
				.ignore = began->ignore };

	efa_tracepoint(recv_begin_msg_context, op.context,
		       op.peer == EFA_TP_NONE32 ? FI_ADDR_UNSPEC : op.peer);
	efa_tp_op_event(op_recv, &op, began->ledger);
}

/* Returns whether the peek was summed up. */
static bool found_nothing(struct efa_tp_pending *pending, const struct efa_tp_pending_op *began)
{
	struct efa_tp_peeks *peeks = lock_peeks(began->ledger);
	struct efa_tp_peek_row *row;
	bool is_summed;

	if (!peeks)
		return false;
	row = find_row(peeks, began->peer, began->tag, began->ignore, began->flags);
	is_summed = row && began->entry == EFA_TP_ENTRY_HELD_PEEK;
	note_peer(peeks, began);
	if (row) {
		row->event.peer = common_peer(row->event.peer, began->peer);
		peeks->repeats++;
	} else {
		add_row(peeks, began);
	}
	if (peeks->repeats >= REPEATS_OF_A_LOOP && !peeks->listed_in)
		list_loop(peeks, &peeks->rows->event, pending, began->ledger);
	if (is_summed)
		count(row, began->ledger);
	efa_tp_unlatch(&peeks->locked);
	return is_summed;
}

bool efa_tp_peek_ended(struct efa_tp_pending *pending, const struct efa_tp_pending_op *began,
		       int status)
{
	if (status != FI_ENOMSG)
		efa_tp_peeks_end(began->ledger);
	else if (found_nothing(pending, began))
		return true;
	if (began->entry == EFA_TP_ENTRY_HELD_PEEK)
		efa_tp_peek_release(began);
	return false;
}

void efa_tp_peeks_end(struct efa_tp_ledger *ledger)
{
	struct efa_tp_peeks *peeks = lock_peeks(ledger);

	if (!peeks)
		return;
	for (unsigned int i = 0; i < efa_tp_load(&peeks->used); i++)
		if (peeks->rows[i].event.calls)
			report(&peeks->rows[i], ledger, false);
	unlist_loop(peeks, ledger);
	peeks->repeats = 0;
	efa_tp_store(&peeks->used, 0);
	efa_tp_unlatch(&peeks->locked);
}
