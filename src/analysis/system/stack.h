/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call stack of one thread. Each function acts at the time of the pass's current event. */

#ifndef SYSTEM_STACK_H
#define SYSTEM_STACK_H

#include "analysis/system/binaries.h"
#include "analysis/system/pass.h"

/* What the stacks of all threads share. */
struct stack_context {
	struct calls *calls;
	const struct pass *pass;
	void (*on_call)(void *arg, const struct call *call);
	void *arg;
	/* Of struct call_path, by caller and function. */
	struct hash_table paths;
};

/* Set `context`, `thread` and `last_event`, and zero the rest. */
struct stack {
	struct stack_context *context;
	struct thread *thread;
	struct frame *frames;
	size_t depth, capacity;
	/* The time of the thread's previous event. The owner updates it after each event. */
	int64_t last_event;
};

/* Begins a call of the function at `address`. `call_site` is its return address, or 0. */
void stack_enter(struct stack *stack, uint64_t address, const struct function_code *code,
		 uint64_t call_site);

/* Ends the innermost call of the function at `address`, or of any function if that is 0. */
void stack_leave(struct stack *stack, uint64_t address);

/*
 * Whether an event continues the innermost call: as its exit, which has `address`, or as an entry
 * from its code, which has `call_site`. Either may be 0.
 */
bool stack_expects(const struct stack *stack, uint64_t address, uint64_t call_site);

/* Ends all calls without a return, and frees the frames. The stack can be used again. */
void stack_unwind_all(struct stack *stack);

#endif /* SYSTEM_STACK_H */
