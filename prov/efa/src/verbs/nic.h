/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps each NIC (ibv_context) that the EFA provider uses, and emits efa:setup_card. */

#ifndef EFA_TP_VERBS_NIC_H
#define EFA_TP_VERBS_NIC_H

#include "verbs/types.h"

/* Returns the NIC of `context`, which is wrapped on first use, or NULL for lack of memory. */
struct efa_tp_nic *efa_tp_nic_get(struct ibv_context *context);

/* Returns whether a NIC of this name belongs to the software device. */
bool efa_tp_nic_is_software(const char *nic_name);

/* Replaces ibv_close_device(). */
int efa_tp_close_device(struct ibv_context *context);

#endif /* EFA_TP_VERBS_NIC_H */
