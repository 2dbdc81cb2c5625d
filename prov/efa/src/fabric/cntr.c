/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of fi_ops_cntr, and the call site of efa:op_counter. */

#include "fabric/cntr.h"

#include "core/call.h"
#include "core/fid_state.h"
#include "core/setup_error.h"
#include "core/shared_memory.h"
#include "fabric/fid.h"
#include "fabric/ops_table.h"
#include "fabric/pending.h"
#include "fabric/polling.h"
#include "ipc/pending_table.h"

struct efa_tp_cntr {
	struct efa_tp_ops_table fid_ops, ops;
	struct efa_tp_domain *domain;
	struct efa_tp_fid_state *state;
	/*
	 * The latest results of fi_cntr_read() and fi_cntr_readerr(). Only a change emits an event.
	 */
	_Atomic uint64_t last_value, last_errors;
};

static void emit_counter(struct efa_tp_cntr *cntr, enum efa_tp_cntr_action what, uint64_t value)
{
	struct efa_tp_fid_state *state = cntr->state;

	efa_tracepoint(op_counter, state->id, efa_tp_add_fetch(&state->op_seq, 1), what, value);
}

static uint64_t poll_cntr(struct fid_cntr *fid, enum efa_tp_cntr_action what)
{
	struct efa_tp_cntr *cntr = efa_tp_from_fid(&fid->fid, efa_tp_cntr);
	const struct fi_ops_cntr *real = efa_tp_real_ops(cntr->ops, fi_ops_cntr);
	uint64_t (*read)(struct fid_cntr *) = what == EFA_TP_CNTR_READ ? real->read : real->readerr;
	_Atomic uint64_t *last_value =
		what == EFA_TP_CNTR_READ ? &cntr->last_value : &cntr->last_errors;
	struct efa_tp_domain *domain = cntr->domain;
	struct efa_tp_call *call = efa_tp_call_enter();
	uint64_t value;

	if (!call)
		return read(fid);
	efa_tp_polling_begin(&domain->polling, domain->state, false);
	efa_tp_pending_begin_poll(domain->cntr_poll_state, false);
	value = efa_tp_poll_list_follow(&domain->cntr_poll_list, false, read(fid));
	if (efa_tp_load(last_value) != value && atomic_exchange(last_value, value) != value) {
		efa_tp_polling_mark_progress(&domain->polling);
		efa_tp_pending_mark_progress(domain->cntr_poll_state);
		emit_counter(cntr, what, value);
	}
	efa_tp_polling_end(&domain->polling, false);
	efa_tp_call_leave(call);
	return value;
}

static uint64_t cntr_read(struct fid_cntr *fid)
{
	return poll_cntr(fid, EFA_TP_CNTR_READ);
}

static uint64_t cntr_readerr(struct fid_cntr *fid)
{
	return poll_cntr(fid, EFA_TP_CNTR_ERRORS);
}

static int cntr_wait(struct fid_cntr *fid, uint64_t threshold, int timeout)
{
	struct efa_tp_cntr *cntr = efa_tp_from_fid(&fid->fid, efa_tp_cntr);
	struct efa_tp_domain *domain = cntr->domain;
	const struct fi_ops_cntr *real = efa_tp_real_ops(cntr->ops, fi_ops_cntr);
	struct efa_tp_call *call = efa_tp_call_enter();
	int ret;

	if (!call)
		return real->wait(fid, threshold, timeout);
	efa_tp_polling_begin(&domain->polling, domain->state, true);
	efa_tp_pending_begin_poll(domain->cntr_poll_state, true);
	ret = efa_tp_poll_list_follow(&domain->cntr_poll_list, true,
				      real->wait(fid, threshold, timeout));
	efa_tp_pending_end_blocking(domain->cntr_poll_state);
	if (!ret) {
		efa_tp_polling_mark_progress(&domain->polling);
		emit_counter(cntr, EFA_TP_CNTR_REACHED, threshold);
	}
	efa_tp_polling_end(&domain->polling, true);
	efa_tp_call_leave(call);
	return ret;
}

/* Providers call fi_cntr_add() too, but inside another call, so that emits no event. */
static int change_value(struct fid_cntr *fid, enum efa_tp_cntr_action what, uint64_t value)
{
	struct efa_tp_cntr *cntr = efa_tp_from_fid(&fid->fid, efa_tp_cntr);
	const struct fi_ops_cntr *real = efa_tp_real_ops(cntr->ops, fi_ops_cntr);
	bool outermost;
	int ret = efa_tp_call_provider(outermost, what == EFA_TP_CNTR_SET ? real->set(fid, value) :
									    real->add(fid, value));

	if (outermost && !ret)
		emit_counter(cntr, what, value);
	return ret;
}

static int cntr_set(struct fid_cntr *fid, uint64_t value)
{
	return change_value(fid, EFA_TP_CNTR_SET, value);
}

static int cntr_add(struct fid_cntr *fid, uint64_t value)
{
	return change_value(fid, EFA_TP_CNTR_ADDED, value);
}

static int cntr_close(struct fid *fid)
{
	struct efa_tp_cntr *cntr = efa_tp_from_fid(fid, efa_tp_cntr);
	int ret = efa_tp_fid_close(&cntr->fid_ops, fid);

	if (ret)
		return ret;
	efa_tp_fid_state_close(cntr->state);
	free(cntr);
	return 0;
}

static const struct fi_ops fid_ops = { .size = sizeof(struct fi_ops), .close = cntr_close };

static const struct fi_ops_cntr cntr_ops = {
	.size = sizeof(struct fi_ops_cntr),
	.read = cntr_read,
	.readerr = cntr_readerr,
	.add = cntr_add,
	.set = cntr_set,
	.wait = cntr_wait,
};

uint32_t efa_tp_cntr_id(const struct fid *fid)
{
	return fid->ops->close == cntr_close ? efa_tp_from_fid(fid, efa_tp_cntr)->state->id : 0;
}

static bool open_poll_state(struct efa_tp_domain *domain)
{
	struct efa_tp_pending *none = NULL;
	struct efa_tp_pending *table =
		domain->cntr_poll_state ? NULL : efa_tp_shared_pending_open();

	if (table && !atomic_compare_exchange_strong(&domain->cntr_poll_state, &none, table))
		efa_tp_shared_pending_close(table);
	return domain->cntr_poll_state;
}

void efa_tp_cntr_wrap(struct efa_tp_domain *domain, struct fid_cntr *fid)
{
	struct efa_tp_cntr *cntr = calloc(1, sizeof(*cntr));

	if (cntr && open_poll_state(domain))
		cntr->state = efa_tp_fid_state_open();
	if (!cntr || !cntr->state) {
		free(cntr);
		efa_tp_setup_untraced("a counter", FI_ENOMEM);
		return;
	}
	cntr->domain = domain;
	efa_tp_ops_table_swap(&cntr->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_ops_table_swap(&cntr->ops, &fid->ops, &cntr_ops);
}
