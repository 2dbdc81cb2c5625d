/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates and destroys CQs. */

#ifndef SOFT_CQ_H
#define SOFT_CQ_H

#include "types.h"

/* Implements ibv_create_cq_ex(). Takes the process lock. */
struct ibv_cq_ex *soft_create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);

#endif /* SOFT_CQ_H */
