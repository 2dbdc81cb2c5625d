/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A thread that function tracing or a kernel trace tells of. */

#ifndef SYSTEM_THREAD_H
#define SYSTEM_THREAD_H

#include "ctf/trace_class.h"

/* Its members may change until the run has ended. */
struct thread {
	/* Its place among the run's threads. A reused ID is another thread. */
	uint32_t number;
	/* Of a trace that has it, and so names its host. */
	const struct ctf_trace_class *trace_class;
	/* -1 for the unknown. `vtid` is the ID that it knows itself by, in a container. */
	int32_t pid, tid, vtid;
	/* The latest, or "". */
	const char *name;
	/* Its process's first thread; for that one, the parent process's. Or NULL. */
	const struct thread *parent;
};

#endif /* SYSTEM_THREAD_H */
