/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/start.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/process.h"
#include "core/recorder.h"
#include "core/shared_memory.h"
#include "mpi/intercept.h"
#include "mpi/state.h"
#include "mpi/threads.h"
#include "mpi/trace.h"

static enum efa_tp_mpi_tracing tracing;

/* The child still maps its parent's table. */
static void stop_in_child(void)
{
	efa_tp_mpi.phase = EFA_TP_MPI_IDLE;
	efa_tp_call.mpi_site = 0;
	tracing = EFA_TP_MPI_FAILED;
}

/* A process that `record --ranks` leaves out should not pay for its calls. */
static bool is_turned_off(void)
{
	return !strcmp(getenv(EFA_TP_MPI_VARIABLE) ?: "", "0") ||
	       (getenv(EFA_TP_RECORDER_VARIABLE) &&
		!efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED));
}

static enum efa_tp_mpi_tracing prepare(void)
{
	int is_initialized = 0;

	efa_tp_mpi_library_find(&efa_tp_mpi.library);
	dlerror();
	if (!efa_tp_mpi.library.has_abi)
		return EFA_TP_MPI_UNSUPPORTED;
	if (is_turned_off())
		return EFA_TP_MPI_TURNED_OFF;
	efa_tp_mpi.is_late = efa_tp_mpi_abi.initialized(&is_initialized) || is_initialized;
	efa_tp_mpi.table = efa_tp_shared_mpi_open();
	if (!efa_tp_mpi.table || !efa_tp_mpi_threads_init() ||
	    pthread_atfork(NULL, NULL, stop_in_child))
		return EFA_TP_MPI_FAILED;
	efa_tp_mpi.table->process = efa_tp_process_id();
	return EFA_TP_MPI_TRACED;
}

void efa_tp_mpi_start(void)
{
	/* A program may open a fabric before it loads MPI. */
	bool is_new = efa_tp_mpi.library.library == EFA_TP_MPI_LIBRARY_NONE;
	int saved_errno = errno;

	if (is_new)
		tracing = prepare();
	efa_tp_mpi_report_library(tracing);
	if (is_new && tracing == EFA_TP_MPI_TRACED)
		efa_tp_mpi_intercept_start(efa_tp_mpi_handler_for);
	errno = saved_errno;
}
