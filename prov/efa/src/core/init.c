/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Initializes core/, and keeps its state consistent across fork(). */

#include "core/init.h"

#include <pthread.h>

#include "core/process.h"
#include "core/setup_lock.h"
#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"

/* Takes LTTng's locks before the setup lock, which is the order when a session starts. */
static void before_fork(void)
{
	efa_tp_tracer_before_fork();
	efa_tp_setup_lock();
}

static void after_fork_in_parent(void)
{
	efa_tp_setup_unlock();
	efa_tp_tracer_after_fork(false);
}

/* The child appears in the trace only if it goes on to use libfabric. */
static void after_fork_in_child(void)
{
	efa_tp_statedump_reset_in_child();
	efa_tp_shared_reset_in_child();
	efa_tp_process_reset_in_child();
	efa_tp_setup_unlock();
	efa_tp_tracer_after_fork(true);
}

void efa_tp_core_init(uint32_t libfabric_version, const void *code)
{
	efa_tp_process_init(libfabric_version, code);
	efa_tp_tracer_init(efa_tp_statedump_emit);
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
