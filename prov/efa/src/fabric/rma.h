/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_read(), fi_write() and their variants. */

#ifndef EFA_TP_FABRIC_RMA_H
#define EFA_TP_FABRIC_RMA_H

#include <rdma/fi_rma.h>

extern const struct fi_ops_rma efa_tp_rma_ops;

#endif /* EFA_TP_FABRIC_RMA_H */
