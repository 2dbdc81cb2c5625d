/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tables of pending operations and tallies, in memory that a recorder can read. */

#ifndef EFA_TP_CORE_SHARED_MEMORY_H
#define EFA_TP_CORE_SHARED_MEMORY_H

#include "core/base.h"

/* Returns zeros, which the recorder can read if it needs to, or NULL for lack of memory. */
struct efa_tp_pending *efa_tp_shared_pending_open(void);
void efa_tp_shared_pending_close(struct efa_tp_pending *table);

/* Returns zeros for the counts of the object `id`, or NULL if they are not to be kept. */
struct efa_tp_counters *efa_tp_shared_counters_open(uint32_t id,
						    const struct efa_tp_domain_info *domain);

/* Its memory stays, for a thread that is still counting. */
void efa_tp_shared_counters_close(struct efa_tp_counters *counters);

/* Under the setup lock, in a forked child: its tables and tallies become its own, and empty. */
void efa_tp_shared_reset_in_child(void);

#endif /* EFA_TP_CORE_SHARED_MEMORY_H */
