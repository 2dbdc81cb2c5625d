/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/locks.h"

#include "core/spinlock.h"

/* Among the threads that change the table's locks. */
static atomic_bool table_lock;

void efa_tp_mpi_lock_add(const struct efa_tp_mpi_call *call)
{
	struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	uint32_t i = 0;

	efa_tp_spin_lock(&table_lock);
	while (i < EFA_TP_MPI_LOCKS && efa_tp_load(&table->locks[i].held))
		i++;
	if (i < EFA_TP_MPI_LOCKS) {
		table->locks[i].call = *call;
		atomic_store_explicit(&table->locks[i].held, true, memory_order_release);
		if (i == efa_tp_load(&table->locks_used))
			efa_tp_store(&table->locks_used, i + 1);
	}
	efa_tp_spin_unlock(&table_lock);
}

void efa_tp_mpi_lock_remove(const struct efa_tp_mpi_call *call)
{
	struct efa_tp_mpi_table *table = efa_tp_mpi.table;

	efa_tp_spin_lock(&table_lock);
	for (uint32_t i = 0; i < efa_tp_load(&table->locks_used); i++) {
		struct efa_tp_mpi_lock *lock = &table->locks[i];

		if (lock->call.comm == call->comm && lock->call.peer == call->peer)
			efa_tp_store(&lock->held, false);
	}
	efa_tp_spin_unlock(&table_lock);
}
