/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The records that the analysis of function tracing produces. calls.h runs the analysis. */

#ifndef SYSTEM_CALL_RECORDS_H
#define SYSTEM_CALL_RECORDS_H

#include "analysis/system/thread.h"
#include "base/arena.h"

/* Deeper calls count as time of the deepest that is given. */
#define CALLS_DEPTH_MAX 1024

struct function {
	/* Its place among the run's functions. Processes with the same binary share these. */
	uint32_t number;
	/* From its binary's symbols, or else its address in hex: the binary's own, if that is
	 * known. */
	const char *name;
	/* A path, or NULL. */
	const char *binary;
};

/* A function with all of its callers, in any thread. A caller's number is the lower. */
struct call_path {
	uint32_t number;
	const struct function *function;
	const struct call_path *caller;
};

struct call {
	const struct thread *thread;
	const struct call_path *path;
	uint64_t address;
	/* `self` is the time that it spent in no other call. */
	int64_t begin, end, self;
	/* From 0. */
	uint32_t depth;
	/* Without it, `end` is the last moment at which the call is known to have gone on. */
	bool has_returned;
};

/* By number. Starts as all zeros. */
struct calls {
	struct thread **threads;
	struct function **functions;
	struct call_path **paths;
	size_t thread_count, function_count, path_count;
	/* Returns from calls whose entry the trace lacks. */
	uint64_t unpaired_exits;
	/* Calls that were left out for their depth. */
	uint64_t too_deep;
	struct arena arena;
};

#endif /* SYSTEM_CALL_RECORDS_H */
