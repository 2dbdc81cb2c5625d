/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The CQs whose rings one libfabric call may poll. A read of an RDM endpoint's CQ polls both CQs of
 * the endpoint, and a read of a counter polls the CQs of its endpoints.
 */

#ifndef EFA_TP_DIRECT_POLL_LIST_H
#define EFA_TP_DIRECT_POLL_LIST_H

#include "core/call.h"
#include "direct/cq.h"

/* A node is reused and never unlinked, since a poll may be on it. */
struct efa_tp_poll_node {
	/* NULL if the node is free. */
	struct efa_tp_direct_cq *_Atomic cq;
	/* The number of efa_tp_poll_list_add() calls for `cq`. Under the setup lock. */
	unsigned int references;
	struct efa_tp_poll_node *next;
};

/* All zeros is an empty list. */
struct efa_tp_poll_list {
	/* The ring of the CQ that the call reads, or NULL. It lives as long as the list. */
	struct efa_tp_direct_cq *_Atomic own;
	struct efa_tp_poll_node *_Atomic others;
};

/* Returns false for lack of memory. Adding the list's own CQ does nothing. */
bool efa_tp_poll_list_add(struct efa_tp_poll_list *list, struct efa_tp_direct_cq *cq);
void efa_tp_poll_list_remove(struct efa_tp_poll_list *list, struct efa_tp_direct_cq *cq);

/* Closes the list's own CQ too. */
void efa_tp_poll_list_close(struct efa_tp_poll_list *list);

/* Calls `step` for each CQ but the list's own. */
void efa_tp_poll_list_each_other(const struct efa_tp_poll_list *list,
				 void (*step)(struct efa_tp_direct_cq *));

/* Call before the provider polls. */
EFA_TP_INLINE void efa_tp_poll_list_read_ahead(const struct efa_tp_poll_list *list)
{
	struct efa_tp_direct_cq *own = atomic_load_explicit(&list->own, memory_order_acquire);

	if (own && efa_tp_direct_cq_can_read_ahead(own))
		efa_tp_direct_cq_read_ahead(own);
	if (efa_tp_load(&list->others) && efa_tp_direct_events_enabled())
		efa_tp_poll_list_each_other(list, efa_tp_direct_cq_read_ahead);
}

/* Call after the provider has polled, and before the events of the operations that completed. */
EFA_TP_INLINE void efa_tp_poll_list_emit(const struct efa_tp_poll_list *list)
{
	struct efa_tp_direct_cq *own = atomic_load_explicit(&list->own, memory_order_acquire);

	if (own && !efa_tp_load(&own->is_paused) && efa_tp_direct_cq_can_emit(own))
		efa_tp_direct_cq_emit(own);
	if (efa_tp_load(&list->others))
		efa_tp_poll_list_each_other(list, efa_tp_direct_cq_emit);
}

/*
 * Evaluates `expression`, in which the provider polls the list's CQs, and yields its result. A call
 * that `blocks` polls many times, and intercept.c repeats the two steps each time that it sleeps.
 */
#define efa_tp_poll_list_follow(list, blocks, expression) \
	({                                                \
		__typeof__(expression) polled_;           \
                                                          \
		efa_tp_poll_list_read_ahead(list);        \
		if (blocks)                               \
			efa_tp_call.blocked_on = (list);  \
		polled_ = (expression);                   \
		if (blocks)                               \
			efa_tp_call.blocked_on = NULL;    \
		efa_tp_poll_list_emit(list);              \
		polled_;                                  \
	})

#endif /* EFA_TP_DIRECT_POLL_LIST_H */
