/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The wrappers of fi_send(), fi_recv() and their variants. */

#ifndef EFA_TP_FABRIC_MSG_H
#define EFA_TP_FABRIC_MSG_H

#include <rdma/fi_endpoint.h>

extern const struct fi_ops_msg efa_tp_msg_ops;

#endif /* EFA_TP_FABRIC_MSG_H */
