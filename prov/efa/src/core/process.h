/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* This process in the trace: who it is, and what went wrong while it set up. */

#ifndef EFA_TP_CORE_PROCESS_H
#define EFA_TP_CORE_PROCESS_H

#include "core/base.h"

/* Call once, first. `code` is any address inside libfabric. */
void efa_tp_process_init(uint32_t libfabric_version, const void *code);

/* Returns the process's ID, and announces the process if it is new. Not under the lock. */
uint32_t efa_tp_process_id(void);

/* A setup call failed with the positive error `status`. `call` must be a literal. */
void efa_tp_setup_failed(const char *call, int status, uint64_t size);

/* The application carries on with something that we do not trace. `what` must be a literal. */
void efa_tp_setup_untraced(const char *what, int status);

/* Whether a NIC, by its name, is the software device. */
bool efa_tp_nic_is_software(const char *nic_name);

#endif /* EFA_TP_CORE_PROCESS_H */
