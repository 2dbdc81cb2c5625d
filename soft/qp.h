/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates, modifies and destroys QPs. */

#ifndef SOFT_QP_H
#define SOFT_QP_H

#include "types.h"

/* Implements ibv_create_qp_ex(), for UD. Takes the process lock. */
struct ibv_qp *soft_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);

#endif /* SOFT_QP_H */
