/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Replaces ibv_reg_mr() and its variants, to trace the registrations that reach the NIC. Unlike
 * fabric/mr.h, this sees the provider's own registrations, and no hits in libfabric's MR cache.
 */

#ifndef EFA_TP_VERBS_MR_H
#define EFA_TP_VERBS_MR_H

#include <infiniband/verbs.h>

struct ibv_mr *efa_tp_reg_mr(struct ibv_pd *pd, void *addr, size_t len, int access);
struct ibv_mr *efa_tp_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t len, uint64_t iova,
				   unsigned int access);
struct ibv_mr *efa_tp_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t len, uint64_t iova,
				    int fd, int access);

#endif /* EFA_TP_VERBS_MR_H */
