/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_cq_read() and its variants, which trace the end of each operation. */

#ifndef EFA_TP_FABRIC_CQ_READ_H
#define EFA_TP_FABRIC_CQ_READ_H

#include <rdma/fi_eq.h>

extern const struct fi_ops_cq efa_tp_cq_ops;

#endif /* EFA_TP_FABRIC_CQ_READ_H */
