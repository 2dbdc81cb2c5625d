/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pairs entries with exits, and finds the calls that a longjmp() or an exception has left. */

#include "config.h"

#include "analysis/system/stack.h"

#include <stdlib.h>

/* More than a real stack holds, so exits are missing. */
#define FRAMES_MAX (1 << 20)

struct extent {
	uint64_t address, size;
};

struct frame {
	/* NULL if it is too deep to be told of. */
	const struct call_path *path;
	/* Its function's machine code, and that of the function that it may be inlined in. */
	struct extent own, outer;
	uint64_t site;
	int64_t begin, in_callees;
};

static const struct call_path *path_of(struct stacks *all, const struct call_path *caller,
				       const struct function *function)
{
	struct call_path *path = hash_table_get(&all->paths, (uintptr_t)caller, function->number);
	struct calls *calls = all->calls;

	if (!path) {
		path = arena_new(&calls->arena, struct call_path);
		*path = (struct call_path){ calls->path_count, function, caller };
		*arena_push(&calls->arena, calls->paths, calls->path_count) = path;
		hash_table_put(&all->paths, (uintptr_t)caller, function->number, path);
	}
	return path;
}

static void pop(struct stack *stack, bool has_returned)
{
	struct stacks *all = stack->all;
	struct frame *frame = &stack->frames[--stack->depth];
	int64_t end = has_returned ? all->pass->now : stack->latest;

	if (!frame->path) {
		all->calls->too_deep++;
		return;
	}
	if (stack->depth)
		frame[-1].in_callees += end - frame->begin;
	if (pass_wants(all->pass, frame->begin, end))
		all->take(all->arg, &(struct call){ .thread = stack->thread,
						    .path = frame->path,
						    .address = frame->own.address,
						    .begin = frame->begin,
						    .end = end,
						    .self = end - frame->begin - frame->in_callees,
						    .depth = stack->depth,
						    .has_returned = has_returned });
}

static void unwind(struct stack *stack, size_t depth)
{
	while (stack->depth > depth)
		pop(stack, false);
}

/* The next depth for a search. It passes over the middle of a very deep stack. */
static size_t below(const struct stack *stack, size_t depth)
{
	return depth > CALLS_DEPTH_MAX && stack->depth - depth >= CALLS_DEPTH_MAX ?
		       CALLS_DEPTH_MAX :
		       depth - 1;
}

/* A site is the address after a call, and so may be the code's end. */
static bool has_site(struct extent code, uint64_t site)
{
	return site - 1 - code.address < code.size;
}

/* An inlined function gives the site of the one that it is in. */
static bool is_inlined(const struct stack *stack, uint64_t site)
{
	return site && stack->depth && site == stack->frames[stack->depth - 1].site;
}

/* A call that comes from the code of an outer frame shows that the inner ones are gone. */
static void unwind_to_site(struct stack *stack, uint64_t address, uint64_t site)
{
	for (size_t depth = stack->depth; depth; depth = below(stack, depth)) {
		const struct frame *frame = &stack->frames[depth - 1];

		if (has_site(frame->own, site) || has_site(frame->outer, site)) {
			/* The next stays if this call is inlined in it, and not a repeat of it. */
			unwind(stack, depth + (depth < stack->depth && frame[1].site == site &&
					       frame[1].own.address != address));
			return;
		}
	}
}

void stack_enter(struct stack *stack, uint64_t address, const struct code *code, uint64_t site)
{
	struct frame frame = { .own = { address, code->size },
			       .outer = { address, code->size },
			       .site = site,
			       .begin = stack->all->pass->now };

	if (site && code->size && !is_inlined(stack, site))
		unwind_to_site(stack, address, site);
	if (is_inlined(stack, site))
		frame.outer = stack->frames[stack->depth - 1].outer;
	if (stack->depth == FRAMES_MAX)
		unwind(stack, 0);
	if (stack->depth == stack->room) {
		stack->room = 2 * stack->room + 16;
		stack->frames = memory_resize(stack->frames, stack->room, sizeof(frame));
	}
	if (stack->depth < CALLS_DEPTH_MAX)
		frame.path = path_of(stack->all,
				     stack->depth ? stack->frames[stack->depth - 1].path : NULL,
				     code->function);
	stack->frames[stack->depth++] = frame;
}

/* A function that was entered before the trace began has called all that are open. */
void stack_leave(struct stack *stack, uint64_t address)
{
	size_t depth = stack->depth;

	while (address && depth && stack->frames[depth - 1].own.address != address)
		depth = below(stack, depth);
	unwind(stack, depth);
	if (depth)
		pop(stack, true);
	else
		stack->all->calls->unjoined++;
}

bool stack_expects(const struct stack *stack, uint64_t address, uint64_t site)
{
	const struct frame *top = stack->depth ? &stack->frames[stack->depth - 1] : NULL;

	return top && (address ? address == top->own.address :
				 has_site(top->own, site) || has_site(top->outer, site));
}

void stack_abandon(struct stack *stack)
{
	unwind(stack, 0);
	free(stack->frames);
	stack->frames = NULL;
	stack->room = 0;
}
