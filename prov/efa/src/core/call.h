/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state of the libfabric call that the current thread is in. fabric/ sets it, and verbs/ reads
 * it to attribute a QP to its endpoint, and a packet to its operation.
 *
 * Providers call back through the ops tables that the plug-in has swapped, and open objects of
 * other providers for their own use. Only the outermost call comes from the application, so only
 * that call is traced.
 */

#ifndef EFA_TP_CORE_CALL_H
#define EFA_TP_CORE_CALL_H

#include "core/fid_state.h"

/* What fabric/ and verbs/ exchange while fi_enable() creates the QPs of an EFA endpoint. */
struct efa_tp_ep_enabling {
	/* The endpoint, or NULL outside such a call. */
	struct efa_tp_fid_state *ep_state;
	/* The endpoint uses EFA's RDM protocol, so its packets have headers. */
	bool rdm_protocol;
	/* Set by verbs/qp.c: a QP of the endpoint was wrapped. */
	bool qp_wrapped;
	/* Set by verbs/qp.c: the QPs on which the provider will bypass libibverbs, or NULL. */
	struct ibv_qp *direct_qps[2];
};

/* The fields of an efa:wait_gap that has not been emitted yet; see core/poll_gap.h. */
struct efa_tp_deferred_gap {
	/* NULL if no gap is deferred. */
	struct efa_tp_fid_state *domain_state;
	uint64_t time, duration;
};

struct efa_tp_call {
	/* The thread is inside a wrapped call. */
	bool active;
	/* The number of entries in `deferred_pkts`. */
	uint8_t deferred_count;
	/*
	 * The kind, number, context and endpoint of the operation that the call is posting. They
	 * are valid only while `op` is not 0.
	 */
	uint8_t kind;
	uint32_t op;
	uint64_t context;
	struct efa_tp_fid_state *ep_state;

	/* Set by mpi/: the site of the MPI call that the thread is in, or 0, and the thread's
	 * state. */
	uint16_t mpi_site;
	struct efa_tp_mpi_thread *mpi_thread;

	struct efa_tp_ep_enabling enabling;
	/*
	 * Packet events that must follow the operation's event; see verbs/pkt_event.h. The array is
	 * allocated when the thread first needs it.
	 */
	struct efa_tp_pkt_event *deferred_pkts;
	struct efa_tp_deferred_gap gap;
	/* The CQs that a blocking read polls, or NULL outside one; see direct/poll_list.h. */
	const struct efa_tp_poll_list *blocked_on;
};

/*
 * The initial-exec model saves a call to __tls_get_addr() in every poll. But it takes all of the
 * plug-in's thread-local data from glibc's static TLS reserve, of which the whole process has about
 * 1,600 bytes. So do not add thread-local data.
 */
extern __thread struct efa_tp_call efa_tp_call __attribute__((tls_model("initial-exec")));

/* Begins a wrapped call. Returns NULL if the call is nested in another, and must not be traced. */
static inline struct efa_tp_call *efa_tp_call_enter(void)
{
	struct efa_tp_call *call = &efa_tp_call;

	if (call->active)
		return NULL;
	call->active = true;
	return call;
}

/* Ends a wrapped call. `call` is the result of efa_tp_call_enter(), and may be NULL. */
static inline void efa_tp_call_leave(struct efa_tp_call *call)
{
	if (call)
		call->active = false;
}

/*
 * Evaluates `expression`, which calls the provider, as a wrapped call, and yields its result. Sets
 * the variable `outermost` to whether the call came from the application.
 */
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
