/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_mr_reg() and its variants. For ibv_reg_mr(), see verbs/mr.h. */

#ifndef EFA_TP_FABRIC_MR_H
#define EFA_TP_FABRIC_MR_H

#include <rdma/fi_domain.h>

extern const struct fi_ops_mr efa_tp_mr_ops;

#endif /* EFA_TP_FABRIC_MR_H */
