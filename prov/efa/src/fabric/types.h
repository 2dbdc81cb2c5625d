/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The plug-in's structs for domains, CQs and endpoints, which several files of fabric/ use.
 *
 * In each, `fid_ops` and `ops` replace the object's fid.ops and ops tables. `info` holds the fields
 * of its setup event, which `statedump` repeats. `state` has its ID and sequence numbers.
 */

#ifndef EFA_TP_FABRIC_TYPES_H
#define EFA_TP_FABRIC_TYPES_H

#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include "core/fid_state.h"
#include "core/statedump.h"
#include "direct/msg_ids.h"
#include "direct/poll_list.h"
#include "fabric/eagain.h"
#include "fabric/ops_table.h"
#include "fabric/polling.h"
#include "ipc/pending_table.h"

/* Enough for the text of an address, and for the names of providers and NICs. */
#define EFA_TP_NAME_SIZE 128

struct efa_tp_domain {
	struct efa_tp_ops_table fid_ops, ops, mr;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_domain_info info;
	struct efa_tp_fid_state *state;
	struct efa_tp_polling polling;
	/*
	 * A pending table that stays empty. Its flags show the recorder when the domain's fi_cntr
	 * objects are read. NULL until the first of them is opened.
	 */
	struct efa_tp_pending *_Atomic cntr_poll_state;
	/* Under data path direct: the CQs of the endpoints that have an fi_cntr. */
	struct efa_tp_poll_list cntr_poll_list;
	/* The provider is efa. */
	bool is_efa;
	/* The fabric is efa-direct. */
	bool is_efa_direct;
	/* The provider uses the context as wr_id, and reports no completion if it is NULL. */
	bool needs_context;
	/* FI_AV_USER_ID is in use: fi_cq_readfrom() may return those IDs instead of AV indices. */
	atomic_bool user_ids;
	/* struct fi_mr_attr has `iface`. A program built for an API before 1.10 passes less. */
	bool has_mr_iface;
	/* The strings that `info` points to. */
	char provider[EFA_TP_NAME_SIZE], fabric[EFA_TP_NAME_SIZE];
	char name[EFA_TP_NAME_SIZE], nic[EFA_TP_NAME_SIZE];
};

/* Set in efa_tp_cq.empty_mark, above the 32-bit number of an operation. */
#define EFA_TP_CQ_EMPTY (UINT64_C(1) << 32)

struct efa_tp_cq {
	struct efa_tp_ops_table fid_ops, ops;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_cq_info info;
	struct fid_cq *fid;
	struct efa_tp_domain *domain;
	struct efa_tp_fid_state *state;
	/* The operations that will complete on this CQ. */
	struct efa_tp_pending *pending;
	/* Under data path direct: the rings that a read of this CQ polls. */
	struct efa_tp_poll_list poll_list;
	/* The CQ, or an endpoint that is bound to it, has a struct efa_tp_counters. */
	atomic_bool has_counters;
	/* The number of endpoints that are bound with FI_RECV. Under the setup lock. */
	unsigned int rx_ep_count;
	/*
	 * The XOR of those endpoints' `state` pointers, which is the pointer itself when there is
	 * just one. Under the setup lock.
	 */
	uintptr_t rx_ep_xor;
	/*
	 * Where a receive completion without a pending operation is attributed: the `state` of the
	 * only receiving endpoint, or else the CQ's own.
	 */
	struct efa_tp_fid_state *_Atomic rx_state;
	/*
	 * 0 unless a read has found the CQ empty since the last completion. Then EFA_TP_CQ_EMPTY,
	 * ORed with rx_state->ops at the time of that read.
	 */
	_Atomic uint64_t empty_mark;
};

/* The transmit or the receive side of an endpoint. */
struct efa_tp_ep_direction {
	/* NULL if no CQ is bound, or if the bound CQ is not wrapped. */
	struct efa_tp_cq *cq;
	/* The default flags, for the calls that take none. */
	_Atomic uint64_t op_flags;
	/* A CQ is bound, whether wrapped or not. */
	bool bound;
	/* The CQ was bound with FI_SELECTIVE_COMPLETION. */
	bool selective;
	struct efa_tp_eagain_spin eagain;
};

struct efa_tp_ep {
	struct efa_tp_ops_table fid_ops, ops, msg, tagged, rma, atomic;
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_ep_info info;
	struct fid_ep *fid;
	struct efa_tp_domain *domain;
	/* NULL until an AV is bound. */
	struct fid_av *av;
	struct efa_tp_fid_state *state;
	struct efa_tp_ep_direction tx, rx;
	/* NULL unless this is an RDM endpoint whose headers are read under data path direct. */
	struct efa_tp_msg_ids *msg_ids;
	/* An fi_cntr is bound. */
	bool has_cntr;
	/* Bit k is set if a bound fi_cntr counts the operations whose enum efa_tp_kind is k. */
	uint8_t cntr_kinds;
	/* The string that info.address points to. */
	char address[EFA_TP_NAME_SIZE];
};

#endif /* EFA_TP_FABRIC_TYPES_H */
