/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Allocates tables of pending operations and counters, in memory that the recorder can read. */

#ifndef EFA_TP_CORE_SHARED_MEMORY_H
#define EFA_TP_CORE_SHARED_MEMORY_H

#include "core/base.h"

/*
 * Returns a zeroed table, or NULL for lack of memory. It is shared only if the recorder wants it.
 */
struct efa_tp_pending *efa_tp_shared_pending_open(void);
void efa_tp_shared_pending_close(struct efa_tp_pending *table);

/* Returns zeroed counters for the endpoint or CQ `id`, or NULL if none are to be kept. */
struct efa_tp_counters *efa_tp_shared_counters_open(uint32_t id,
						    const struct efa_tp_domain_info *domain);

/*
 * Detaches the counters from the recorder. Their address stays mapped, since another thread may
 * still be counting.
 */
void efa_tp_shared_counters_close(struct efa_tp_counters *counters);

/*
 * Returns a zeroed table of MPI calls, or NULL for lack of memory. It is shared if there is a
 * recorder, and is never closed. A forked child must not write to it.
 */
struct efa_tp_mpi_table *efa_tp_shared_mpi_open(void);

/*
 * Call in a forked child, with the setup lock held. Replaces the other shared mappings with private
 * zeros, so that the child cannot change the parent's data.
 */
void efa_tp_shared_reset_in_child(void);

#endif /* EFA_TP_CORE_SHARED_MEMORY_H */
