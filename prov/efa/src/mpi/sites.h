/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Numbers each pair of function and return address, and keeps its totals for the recorder. */

#ifndef EFA_TP_MPI_SITES_H
#define EFA_TP_MPI_SITES_H

#include "mpi/functions.h"
#include "mpi/state.h"

#define EFA_TP_MPI_SITE_SLOT_BITS 14

/* A hash table of sites with linear probing, where 0 is empty. It is never over a third full. */
extern _Atomic uint16_t efa_tp_mpi_site_slots[1 << EFA_TP_MPI_SITE_SLOT_BITS];

/* Adds efa:setup_site to the state dump. */
void efa_tp_mpi_sites_init(void);

/* The slow path of efa_tp_mpi_site_of(). It may take the setup lock. */
uint16_t efa_tp_mpi_site_add(const struct efa_tp_mpi_function *function, uintptr_t address);

/* Returns the site or 0, and sets `slot` to where the search ended. */
EFA_TP_INLINE uint16_t efa_tp_mpi_site_find(const struct efa_tp_mpi_function *function,
					    uintptr_t address, uint32_t *slot)
{
	for (*slot = efa_tp_hash(address, EFA_TP_MPI_SITE_SLOT_BITS);;
	     *slot = (*slot + 1) % efa_tp_array_size(efa_tp_mpi_site_slots)) {
		uint16_t site =
			atomic_load_explicit(&efa_tp_mpi_site_slots[*slot], memory_order_acquire);
		const struct efa_tp_mpi_site *row = &efa_tp_mpi.table->sites[site];

		if (!site || (row->address == address && row->function == function))
			return site;
	}
}

EFA_TP_INLINE uint16_t efa_tp_mpi_site_of(const struct efa_tp_mpi_function *function,
					  uintptr_t address)
{
	uint32_t slot;

	return efa_tp_mpi_site_find(function, address, &slot) ?:
		       efa_tp_mpi_site_add(function, address);
}

/* An atomic addition costs as much as reading the clock, and most programs need none. */
EFA_TP_INLINE void efa_tp_mpi_add(_Atomic uint64_t *total, uint64_t amount, bool is_concurrent)
{
	if (is_concurrent)
		atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
	else
		efa_tp_store(total, efa_tp_load(total) + amount);
}

/* Counts a call that has returned. */
EFA_TP_INLINE void efa_tp_mpi_site_count(const struct efa_tp_mpi_call *call)
{
	struct efa_tp_mpi_site *row = &efa_tp_mpi.table->sites[call->site];
	bool is_concurrent = efa_tp_mpi.has_concurrent_calls;

	row->latest = *call;
	if (call->bytes == EFA_TP_MPI_UNKNOWN)
		efa_tp_store(&row->lacks_bytes, true);
	else if (call->bytes)
		efa_tp_mpi_add(&row->bytes, call->bytes, is_concurrent);
	efa_tp_mpi_add(&row->sum, call->end - call->begin, is_concurrent);
	efa_tp_mpi_add(&row->count, 1, is_concurrent);
}

#endif /* EFA_TP_MPI_SITES_H */
