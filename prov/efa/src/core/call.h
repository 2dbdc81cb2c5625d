/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The libfabric call that this thread is in.
 *
 * Providers call back through the tables that we swapped, and open objects of
 * other providers for their own use. Only the outermost call is the application's.
 */

#ifndef EFA_TP_CORE_CALL_H
#define EFA_TP_CORE_CALL_H

#include "core/fid_state.h"

/* An EFA endpoint while fi_enable() creates its queue pairs. */
struct efa_tp_ep_enabling {
	struct efa_tp_fid_state *ep_state;
	bool rdm_protocol;
	/* What the tap saw. */
	bool qp_wrapped, data_path_direct;
};

/* See core/poll_gap.h. There is none if `ledger`, the domain's, is NULL. */
struct efa_tp_deferred_gap {
	struct efa_tp_fid_state *domain_state;
	uint64_t time, duration;
};

struct efa_tp_call {
	bool active;
	/* Packets that wait for the event of the operation; see verbs/pkt_event.h. */
	uint8_t deferred_count;
	/* The operation that is being started, if `op` is not 0. */
	uint8_t kind;
	uint32_t op;
	uint64_t context;
	struct efa_tp_fid_state *ep_state;
	struct efa_tp_ep_enabling enabling;
	/* Room for those packets, or NULL until the thread has had one. */
	struct efa_tp_pkt_event *deferred_pkts;
	struct efa_tp_deferred_gap gap;
};

/*
 * This model saves a call into the loader in every poll. It takes all of the
 * plug-in's thread-local data from a reserve of some 1,600 bytes that the whole
 * process shares, so add no more.
 */
extern __thread struct efa_tp_call efa_tp_call __attribute__((tls_model("initial-exec")));

/* Returns NULL inside another call. */
static inline struct efa_tp_call *efa_tp_call_enter(void)
{
	struct efa_tp_call *call = &efa_tp_call;

	if (call->active)
		return NULL;
	call->active = true;
	return call;
}

static inline void efa_tp_call_leave(struct efa_tp_call *call)
{
	if (call)
		call->active = false;
}

/* Makes a call through the provider's table, as the outermost call if it is. */
#define efa_tp_call_provider(outermost, expression)                 \
	({                                                          \
		struct efa_tp_call *entered_ = efa_tp_call_enter(); \
		__typeof__(expression) result_ = (expression);      \
                                                                    \
		efa_tp_call_leave(entered_);                        \
		outermost = entered_;                               \
		result_;                                            \
	})

#endif /* EFA_TP_CORE_CALL_H */
