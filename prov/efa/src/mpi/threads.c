/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/threads.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/setup_lock.h"

/* Its destructor frees a thread's state. */
static pthread_key_t key;

static void remove_thread(void *arg)
{
	struct efa_tp_mpi_thread *thread = arg;

	/* A forked child must not change its parent's table. */
	if (efa_tp_mpi.phase == EFA_TP_MPI_ACTIVE) {
		thread->row->role = 0;
		thread->row->tid = 0;
	}
	efa_tp_call.mpi_thread = NULL;
	free(thread);
}

bool efa_tp_mpi_threads_init(void)
{
	return !pthread_key_create(&key, remove_thread);
}

static void take_row(struct efa_tp_mpi_thread *thread)
{
	struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	uint32_t i = 0;

	efa_tp_setup_lock();
	while (i < EFA_TP_MPI_THREADS && table->threads[i].tid)
		i++;
	thread->row = i < EFA_TP_MPI_THREADS ? &table->threads[i] : &thread->own_row;
	thread->row->tid = syscall(SYS_gettid);
	if (i < EFA_TP_MPI_THREADS && i == table->threads_used)
		table->threads_used++;
	efa_tp_setup_unlock();
}

struct efa_tp_mpi_thread *efa_tp_mpi_thread_add(void)
{
	int saved_errno = errno;
	struct efa_tp_mpi_thread *thread =
		aligned_alloc(_Alignof(struct efa_tp_mpi_thread), sizeof(*thread));

	if (thread && !pthread_setspecific(key, thread)) {
		*thread = (struct efa_tp_mpi_thread){ 0 };
		take_row(thread);
		efa_tp_call.mpi_thread = thread;
	} else {
		free(thread);
		efa_tp_mpi_report_failure();
	}
	errno = saved_errno;
	return efa_tp_call.mpi_thread;
}
