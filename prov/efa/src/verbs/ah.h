/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Replaces ibv_create_ah() and ibv_destroy_ah(), to trace which GID each AH number stands for. */

#ifndef EFA_TP_VERBS_AH_H
#define EFA_TP_VERBS_AH_H

#include <infiniband/verbs.h>

struct ibv_ah *efa_tp_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int efa_tp_destroy_ah(struct ibv_ah *ibv_ah);

#endif /* EFA_TP_VERBS_AH_H */
