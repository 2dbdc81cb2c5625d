/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The records that the analysis of function tracing produces. calls.h runs the analysis. */

#ifndef SYSTEM_CALL_RECORDS_H
#define SYSTEM_CALL_RECORDS_H

#include "analysis/system/thread.h"
#include "base/arena.h"

/* Deeper calls have no records. Their time counts as the deepest recorded call's own. */
#define CALLS_DEPTH_MAX 1024

/* A function of a binary. All processes that have loaded the binary share it. */
struct function {
	/* Its index in calls.functions. */
	uint32_t number;
	/* Its symbol, or else its address in hex, which is within `binary` if that is known. */
	const char *name;
	/* The binary's path, or NULL. */
	const char *binary;
};

/* A function with its chain of callers: a node of the call tree, which all threads share. */
struct call_path {
	/* Its index in calls.paths. A caller's index is lower than its callees'. */
	uint32_t number;
	const struct function *function;
	/* NULL for the outermost function. */
	const struct call_path *caller;
};

struct call {
	const struct thread *thread;
	const struct call_path *path;
	/* The function's address in its process. */
	uint64_t address;
	int64_t begin, end;
	/* The part of its duration that it spent in no callee. */
	int64_t self;
	/* 0 for the outermost call. */
	uint32_t depth;
	/* The trace has its exit. Otherwise `end` is the last time when it is known to have run. */
	bool has_returned;
};

/* The objects that calls refer to, by `number`, and totals. Zero-initialise before use. */
struct calls {
	struct thread **threads;
	struct function **functions;
	struct call_path **paths;
	size_t thread_count, function_count, path_count;
	/* How many exits had no entry in the trace. */
	uint64_t unpaired_exits;
	/* How many calls were deeper than CALLS_DEPTH_MAX. */
	uint64_t too_deep;
	struct arena arena;
};

#endif /* SYSTEM_CALL_RECORDS_H */
