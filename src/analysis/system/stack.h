/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The calls that one thread is in. */

#ifndef SYSTEM_STACK_H
#define SYSTEM_STACK_H

#include "analysis/system/images.h"
#include "analysis/system/pass.h"

/* What all stacks share. */
struct stacks {
	struct calls *calls;
	const struct pass *pass;
	void (*take)(void *arg, const struct call *call);
	void *arg;
	/* By caller and function. */
	struct hash_table paths;
};

/* Set the first two. */
struct stack {
	struct stacks *all;
	struct thread *thread;
	struct frame *frames;
	size_t depth, room;
	/* The time of the thread's latest event before this one. */
	int64_t latest;
};

/* `site` is the address that it will return to, or 0. */
void stack_enter(struct stack *stack, uint64_t address, const struct code *code, uint64_t site);

/* With the address 0, it leaves the innermost. */
void stack_leave(struct stack *stack, uint64_t address);

/* Whether the innermost call has this address, or else this site in its code. Either may be 0. */
bool stack_expects(const struct stack *stack, uint64_t address, uint64_t site);

/* Ends all of its calls, as ones that have not returned. */
void stack_abandon(struct stack *stack);

#endif /* SYSTEM_STACK_H */
