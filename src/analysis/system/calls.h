/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calls of functions, from the events of LTTng's function tracing. */

#ifndef SYSTEM_CALLS_H
#define SYSTEM_CALLS_H

#include "analysis/system/thread.h"
#include "ctf/cursor.h"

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

bool calls_are_in_trace(const struct ctf_trace *trace);

/*
 * Gives each call that overlaps the reading's range, whole, as it ends: a callee comes before its
 * caller. It chooses its own events, whatever the reading wants.
 */
void calls_run(struct calls *calls, struct ctf_reading *reading,
	       void (*on_call)(void *arg, const struct call *call), void *arg);
void calls_free(struct calls *calls);

#endif /* SYSTEM_CALLS_H */
