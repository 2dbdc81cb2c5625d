/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opening and closing a CQ, and the call site of efa:setup_queue. */

#include "fabric/cq.h"

#include "core/fid_state.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "fabric/counters.h"
#include "fabric/cq_read.h"
#include "fabric/fid.h"
#include "fabric/ops_table.h"

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	efa_tracepoint(setup_queue, &efa_tp_container_of(entry, struct efa_tp_cq, statedump)->info);
}

static int cq_close(struct fid *fid)
{
	struct efa_tp_cq *cq = efa_tp_from_fid(fid, efa_tp_cq);
	int ret = efa_tp_fid_close(&cq->fid_ops, fid);

	if (ret)
		return ret;
	efa_tp_statedump_remove(&cq->statedump);
	efa_tp_fid_state_close(cq->state);
	efa_tp_shared_pending_close(cq->pending);
	efa_tp_poll_list_close(&cq->poll_list);
	free(cq);
	return 0;
}

static const struct fi_ops fid_ops = { .size = sizeof(struct fi_ops), .close = cq_close };

struct efa_tp_cq *efa_tp_cq_from_fid(const struct fid *fid)
{
	return fid->ops->close == cq_close ? efa_tp_from_fid(fid, efa_tp_cq) : NULL;
}

void efa_tp_cq_wrap_ops(struct efa_tp_cq *cq)
{
	efa_tp_setup_lock();
	efa_tp_ops_table_swap(&cq->ops, &cq->fid->ops, &efa_tp_cq_ops);
	efa_tp_setup_unlock();
}

/*
 * A peer's write does not name the endpoint. If only one endpoint receives here, it must be that.
 */
void efa_tp_cq_update_rx_eps(struct efa_tp_cq *cq, struct efa_tp_fid_state *ep_state, int delta)
{
	efa_tp_setup_lock();
	cq->rx_ep_count += delta;
	cq->rx_ep_xor ^= (uintptr_t)ep_state;
	cq->rx_state = cq->rx_ep_count == 1 ? (struct efa_tp_fid_state *)cq->rx_ep_xor : cq->state;
	efa_tp_setup_unlock();
}

void efa_tp_cq_wrap(struct efa_tp_domain *domain, struct fid_cq *fid, const struct fi_cq_attr *attr)
{
	struct efa_tp_cq *cq;

	if (attr->format > FI_CQ_FORMAT_TAGGED) {
		efa_tp_setup_untraced("a completion queue of an unknown format", FI_ENOSYS);
		return;
	}
	cq = calloc(1, sizeof(*cq));
	if (!cq)
		goto no_memory;
	cq->pending = efa_tp_shared_pending_open();
	if (!cq->pending)
		goto free_cq;
	cq->state = efa_tp_fid_state_open();
	if (!cq->state)
		goto free_pending;

	cq->state->counters = efa_tp_shared_counters_open(cq->state->id, &domain->info);
	cq->has_counters = efa_tp_counters_of(cq->state);
	cq->fid = fid;
	cq->domain = domain;
	cq->rx_state = cq->state;
	cq->info = (struct efa_tp_cq_info){
		.time = efa_tp_now(),
		.domain = domain->state->id,
		.queue = cq->state->id,
		/* All providers that are wrapped default to this format. */
		.format = attr->format ? attr->format : FI_CQ_FORMAT_CONTEXT,
		.size = attr->size,
	};
	efa_tp_ops_table_swap(&cq->fid_ops, &fid->fid.ops, &fid_ops);
	efa_tp_cq_wrap_ops(cq);
	efa_tp_statedump_add(&cq->statedump, emit_setup);
	return;

free_pending:
	efa_tp_shared_pending_close(cq->pending);
free_cq:
	free(cq);
no_memory:
	efa_tp_setup_untraced("a completion queue", FI_ENOMEM);
}
