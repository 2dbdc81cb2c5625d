/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_atomic(), fi_fetch_atomic(), fi_compare_atomic() and their variants. */

#ifndef EFA_TP_FABRIC_ATOMIC_H
#define EFA_TP_FABRIC_ATOMIC_H

#include <rdma/fi_atomic.h>

extern const struct fi_ops_atomic efa_tp_atomic_ops;

#endif /* EFA_TP_FABRIC_ATOMIC_H */
