/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A thread, as the analyses of calls and of the kernel report it. */

#ifndef SYSTEM_THREAD_H
#define SYSTEM_THREAD_H

#include "ctf/trace_class.h"

/* Its members may change until the analysis has ended, as later events add to what is known. */
struct thread {
	/* Its index in the results' `threads`. A tid that is reused gives a new thread. */
	uint32_t number;
	/* The trace class of its first event, which identifies its host. */
	const struct ctf_trace_class *trace_class;
	/* Each is -1 if it is not known. */
	int32_t pid, tid;
	/* Its tid in its own PID namespace, as in a container, or -1. */
	int32_t vtid;
	/* Its latest name, or "". */
	const char *name;
	/* Its process's main thread. For a main thread, that of the parent process. May be NULL. */
	const struct thread *parent;
};

#endif /* SYSTEM_THREAD_H */
