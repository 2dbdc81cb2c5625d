/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Pairs entries with exits, and finds the calls that a longjmp() or an exception has left. */

#include "config.h"

#include "analysis/system/stack.h"

#include <stdlib.h>

/* No real stack is this deep, so exits must be missing. */
#define FRAMES_MAX (1 << 20)

/* A range of machine code. */
struct extent {
	uint64_t address, size;
};

struct frame {
	/* NULL beyond CALLS_DEPTH_MAX. */
	const struct call_path *path;
	/* Its function's machine code. */
	struct extent code;
	/* The code of the function that it was inlined into, or else the same as `code`. */
	struct extent outer_code;
	uint64_t call_site;
	/* On the host's own clock. */
	int64_t begin;
	/* The time in those of its callees that have ended, on the results' clock. */
	int64_t callee_ns;
};

static const struct call_path *get_path(struct stack_context *context,
					const struct call_path *caller,
					const struct function *function)
{
	struct call_path *path =
		hash_table_get(&context->paths, (uintptr_t)caller, function->number);
	struct calls *calls = context->calls;

	if (!path) {
		path = arena_new(&calls->arena, struct call_path);
		*path = (struct call_path){ calls->path_count, function, caller };
		*arena_push(&calls->arena, calls->paths, calls->path_count) = path;
		hash_table_put(&context->paths, (uintptr_t)caller, function->number, path);
	}
	return path;
}

static void pop(struct stack *stack, bool has_returned)
{
	struct stack_context *context = stack->context;
	struct frame *frame = &stack->frames[--stack->depth];
	const struct ctf_trace_class *trace_class = stack->thread->trace_class;
	int64_t begin = pass_align(context->pass, trace_class, frame->begin);
	int64_t end = pass_align(context->pass, trace_class,
				 has_returned ? context->pass->now : stack->last_event);

	if (!frame->path) {
		context->calls->too_deep++;
		return;
	}
	if (stack->depth)
		frame[-1].callee_ns += end - begin;
	if (pass_in_range(context->pass, begin, end))
		context->on_call(context->arg,
				 &(struct call){ .thread = stack->thread,
						 .path = frame->path,
						 .address = frame->code.address,
						 .begin = begin,
						 .end = end,
						 .self = end - begin - frame->callee_ns,
						 .depth = stack->depth,
						 .has_returned = has_returned });
}

static void unwind(struct stack *stack, size_t depth)
{
	while (stack->depth > depth)
		pop(stack, false);
}

/* Steps outwards through the stack. It skips the middle of a very deep one, to bound the search. */
static size_t next_search_depth(const struct stack *stack, size_t depth)
{
	return depth > CALLS_DEPTH_MAX && stack->depth - depth >= CALLS_DEPTH_MAX ?
		       CALLS_DEPTH_MAX :
		       depth - 1;
}

/* A call site is a return address, so it can equal the end of the code, but not its start. */
static bool has_call_site(struct extent code, uint64_t call_site)
{
	return call_site - 1 - code.address < code.size;
}

/* An inlined function reports the call site of the function that contains it. */
static bool is_inlined(const struct stack *stack, uint64_t call_site)
{
	return call_site && stack->depth && call_site == stack->frames[stack->depth - 1].call_site;
}

/* If a call comes from an outer frame's code, the inner frames were left without an exit. */
static void unwind_to_call_site(struct stack *stack, uint64_t address, uint64_t call_site)
{
	for (size_t depth = stack->depth; depth; depth = next_search_depth(stack, depth)) {
		const struct frame *frame = &stack->frames[depth - 1];

		if (has_call_site(frame->code, call_site) ||
		    has_call_site(frame->outer_code, call_site)) {
			/* Keep the next frame too if this call is inlined in it. */
			unwind(stack,
			       depth + (depth < stack->depth && frame[1].call_site == call_site &&
					frame[1].code.address != address));
			return;
		}
	}
}

void stack_enter(struct stack *stack, uint64_t address, const struct function_code *code,
		 uint64_t call_site)
{
	struct frame frame = { .code = { address, code->size },
			       .outer_code = { address, code->size },
			       .call_site = call_site,
			       .begin = stack->context->pass->now };

	if (call_site && code->size && !is_inlined(stack, call_site))
		unwind_to_call_site(stack, address, call_site);
	if (is_inlined(stack, call_site))
		frame.outer_code = stack->frames[stack->depth - 1].outer_code;
	if (stack->depth == FRAMES_MAX)
		unwind(stack, 0);
	if (stack->depth == stack->capacity) {
		stack->capacity = 2 * stack->capacity + 16;
		stack->frames = memory_resize(stack->frames, stack->capacity, sizeof(frame));
	}
	if (stack->depth < CALLS_DEPTH_MAX)
		frame.path = get_path(stack->context,
				      stack->depth ? stack->frames[stack->depth - 1].path : NULL,
				      code->function);
	stack->frames[stack->depth++] = frame;
}

/* If no frame matches, the function was entered before all of them, so all have ended. */
void stack_leave(struct stack *stack, uint64_t address)
{
	size_t depth = stack->depth;

	while (address && depth && stack->frames[depth - 1].code.address != address)
		depth = next_search_depth(stack, depth);
	unwind(stack, depth);
	if (depth)
		pop(stack, true);
	else
		stack->context->calls->unpaired_exits++;
}

bool stack_expects(const struct stack *stack, uint64_t address, uint64_t call_site)
{
	const struct frame *top = stack->depth ? &stack->frames[stack->depth - 1] : NULL;

	return top && (address ? address == top->code.address :
				 has_call_site(top->code, call_site) ||
					 has_call_site(top->outer_code, call_site));
}

void stack_unwind_all(struct stack *stack)
{
	unwind(stack, 0);
	free(stack->frames);
	stack->frames = NULL;
	stack->capacity = 0;
}
