/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_tsend(), fi_trecv() and their variants. */

#ifndef EFA_TP_FABRIC_TAGGED_H
#define EFA_TP_FABRIC_TAGGED_H

#include <rdma/fi_tagged.h>

extern const struct fi_ops_tagged efa_tp_tagged_ops;

#endif /* EFA_TP_FABRIC_TAGGED_H */
