/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The calls that one thread is in. */

#ifndef SYSTEM_STACK_H
#define SYSTEM_STACK_H

#include "analysis/system/binaries.h"
#include "analysis/system/pass.h"

/* What all stacks share. */
struct stack_context {
	struct calls *calls;
	const struct pass *pass;
	void (*on_call)(void *arg, const struct call *call);
	void *arg;
	/* By caller and function. */
	struct hash_table paths;
};

/* Set the first two. */
struct stack {
	struct stack_context *context;
	struct thread *thread;
	struct frame *frames;
	size_t depth, capacity;
	/* The time of the thread's latest event before this one. */
	int64_t last_event;
};

/* `site` is the address that it will return to, or 0. */
void stack_enter(struct stack *stack, uint64_t address, const struct function_code *code,
		 uint64_t call_site);

/* With the address 0, it leaves the innermost. */
void stack_leave(struct stack *stack, uint64_t address);

/* Whether the innermost call has this address, or else this site in its code. Either may be 0. */
bool stack_expects(const struct stack *stack, uint64_t address, uint64_t call_site);

/* Ends all of its calls, as ones that have not returned. */
void stack_unwind_all(struct stack *stack);

#endif /* SYSTEM_STACK_H */
