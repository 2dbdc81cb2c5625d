/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Identifies this process in the trace, with efa:setup_process. */

#ifndef EFA_TP_CORE_PROCESS_H
#define EFA_TP_CORE_PROCESS_H

#include <stdint.h>

/* Stores the facts that a forked child shares. `code` is any address inside libfabric. */
void efa_tp_process_init(uint32_t libfabric_version, const void *code);

/*
 * Returns the process's ID in the trace, which is not its pid. The first call in each process emits
 * efa:setup_process. Takes the setup lock.
 */
uint32_t efa_tp_process_id(void);

/* Call in a forked child, with the setup lock held. The child will get an ID of its own. */
void efa_tp_process_reset_in_child(void);

#endif /* EFA_TP_CORE_PROCESS_H */
