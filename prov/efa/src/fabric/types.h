/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The plug-in's records of libfabric objects.
 *
 * Each efa_tp_*_open() wraps an object that the provider has just opened. If it
 * cannot, the object stays as it is and the trace says so.
 */

#ifndef EFA_TP_FABRIC_TYPES_H
#define EFA_TP_FABRIC_TYPES_H

#include <rdma/fabric.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>
#include <rdma/providers/fi_prov.h>

#include "core/call.h"
#include "core/statedump.h"
#include "fabric/peek.h"
#include "fabric/pending.h"
#include "fabric/ops_table.h"
#include "fabric/counters.h"
#include "fabric/polling.h"

/* Enough for the text of an address, and for the names of providers and NICs. */
#define EFA_TP_NAME_SIZE 128

struct efa_tp_domain {
	struct efa_tp_ops_table fid_ops, ops, mr;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_domain_info info;
	struct efa_tp_fid_state *state;
	struct efa_tp_polling polling;
	/* From its first counter on. It holds no operations, and tells the recorder of reads. */
	struct efa_tp_pending *_Atomic cntr_poll_state;
	bool is_efa, is_efa_direct;
	/* The provider hands the context to the NIC, and takes none to mean no completion. */
	bool needs_context;
	/* fi_cq_readfrom() may return the application's own IDs in place of addresses. */
	atomic_bool user_ids;
	/* Programs for older interfaces pass a struct fi_mr_attr that ends before `iface`. */
	bool has_mr_iface;
	char provider[EFA_TP_NAME_SIZE], fabric[EFA_TP_NAME_SIZE];
	char name[EFA_TP_NAME_SIZE], nic[EFA_TP_NAME_SIZE];
};

#define EFA_TP_CQ_EMPTY (UINT64_C(1) << 32)

struct efa_tp_cq {
	struct efa_tp_ops_table fid_ops, ops;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_cq_info info;
	struct fid_cq *fid;
	struct efa_tp_domain *domain;
	struct efa_tp_fid_state *state;
	struct efa_tp_pending *pending;
	/* The queue, or an endpoint that is bound to it, has a tally. */
	atomic_bool has_counters;
	/* How many endpoints receive on this queue, and the XOR of their ledgers' addresses. */
	unsigned int rx_ep_count;
	uintptr_t rx_ep_xor;
	/* The only receiver's ledger, or else the queue's own. */
	struct efa_tp_fid_state *_Atomic rx_state;
	/* If a read has found nothing since the last completion: EFA_TP_CQ_EMPTY, and the
	 * receiver's `ops` then. */
	_Atomic uint64_t empty_mark;
};

/* One direction of an endpoint. */
struct efa_tp_ep_direction {
	struct efa_tp_cq *cq;
	/* What the calls that take no flags use. */
	_Atomic uint64_t op_flags;
	/* Bound to a queue at all; with FI_SELECTIVE_COMPLETION. */
	bool bound, selective;
	struct efa_tp_eagain_spin eagain;
};

struct efa_tp_ep {
	struct efa_tp_ops_table fid_ops, ops, msg, tagged, rma, atomic;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_ep_info info;
	struct fid_ep *fid;
	struct efa_tp_domain *domain;
	struct fid_av *av;
	struct efa_tp_fid_state *state;
	struct efa_tp_ep_direction tx, rx;
	/* Bit k is set if a counter counts operations of kind k. */
	uint8_t cntr_kinds;
	char address[EFA_TP_NAME_SIZE];
};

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

/* Closes an object through the provider's own table, and reports a failure. */
int efa_tp_fid_close(struct efa_tp_ops_table *fid_ops, struct fid *fid);

/* domain.c */
void efa_tp_domain_wrap(struct fid_domain *fid, const struct fi_info *info,
			const struct fi_provider *provider, uint32_t api_version);

/* region.c */
extern const struct fi_ops_mr efa_tp_mr_ops;

/* address.c. The ID of a table that is not wrapped is 0. */
void efa_tp_av_wrap(struct efa_tp_domain *domain, struct fid_av *fid,
		    const struct fi_av_attr *attr);
uint32_t efa_tp_av_id(const struct fid *fid);
void efa_tp_av_straddr(struct fid_av *av, const void *address, char text[EFA_TP_NAME_SIZE]);

/* counter.c. The ID of a counter that is not wrapped is 0. */
void efa_tp_cntr_wrap(struct efa_tp_domain *domain, struct fid_cntr *fid);
uint32_t efa_tp_cntr_id(const struct fid *fid);

/* queue.c. efa_tp_cq_from_fid() returns NULL for a queue that is not wrapped. */
void efa_tp_cq_wrap(struct efa_tp_domain *domain, struct fid_cq *fid,
		    const struct fi_cq_attr *attr);
struct efa_tp_cq *efa_tp_cq_from_fid(const struct fid *fid);
void efa_tp_cq_wrap_ops(struct efa_tp_cq *cq);
void efa_tp_cq_update_rx_eps(struct efa_tp_cq *cq, struct efa_tp_fid_state *ep_state, int change);

/* completion.c */
extern const struct fi_ops_cq efa_tp_cq_ops;

/* endpoint.c */
void efa_tp_ep_wrap(struct efa_tp_domain *domain, struct fid_ep *fid, const struct fi_info *info);

/* msg.c, tagged.c, rma.c, atomic.c */
extern const struct fi_ops_msg efa_tp_msg_ops;
extern const struct fi_ops_tagged efa_tp_tagged_ops;
extern const struct fi_ops_rma efa_tp_rma_ops;
extern const struct fi_ops_atomic efa_tp_atomic_ops;

/* An index into an address vector, as events carry it. */
static inline uint32_t efa_tp_av_index(fi_addr_t addr)
{
	return addr <= INT32_MAX ? addr : EFA_TP_NONE32;
}

#endif /* EFA_TP_FABRIC_TYPES_H */
