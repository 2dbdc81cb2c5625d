/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The functions of libibverbs and libefa that the provider called before they were intercepted. */

#ifndef EFA_TP_VERBS_REAL_H
#define EFA_TP_VERBS_REAL_H

#include <stdatomic.h>

#include <infiniband/efadv.h>
#include <infiniband/verbs.h>

/*
 * A pointer is NULL if this release of libfabric does not import the function. The pointers are
 * atomic, since other threads may be in libfabric when they are set.
 */
struct efa_tp_real_verbs {
	int (*_Atomic modify_qp)(struct ibv_qp *, struct ibv_qp_attr *, int);
	int (*_Atomic destroy_qp)(struct ibv_qp *);
	struct ibv_qp_ex *(*_Atomic qp_to_qp_ex)(struct ibv_qp *);
	int (*_Atomic query_qp_wqs)(struct ibv_qp *, void *, void *, uint32_t);
	int (*_Atomic query_cq)(struct ibv_cq *, void *, uint32_t);
	int (*_Atomic destroy_cq)(struct ibv_cq *);
	struct efadv_cq *(*_Atomic cq_from_ibv_cq_ex)(struct ibv_cq_ex *);
	struct ibv_ah *(*_Atomic create_ah)(struct ibv_pd *, struct ibv_ah_attr *);
	int (*_Atomic destroy_ah)(struct ibv_ah *);
	int (*_Atomic query_ah)(struct ibv_ah *, struct efadv_ah_attr *, uint32_t);
	int (*_Atomic close_device)(struct ibv_context *);
	int (*_Atomic query_gid)(struct ibv_context *, uint8_t, int, union ibv_gid *);
	struct ibv_mr *(*_Atomic reg_mr)(struct ibv_pd *, void *, size_t, int);
	struct ibv_mr *(*_Atomic reg_mr_iova2)(struct ibv_pd *, void *, size_t, uint64_t,
					       unsigned int);
	struct ibv_mr *(*_Atomic reg_dmabuf_mr)(struct ibv_pd *, uint64_t, size_t, uint64_t, int,
						int);
};

extern struct efa_tp_real_verbs efa_tp_real_verbs;

/* The load is explicit, because gcc uses a plain load for an atomic pointer that is called. */
#define efa_tp_real_verb(function) atomic_load(&efa_tp_real_verbs.function)

#endif /* EFA_TP_VERBS_REAL_H */
