/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the stacks that the recorder took. */

#ifndef CODE_STACKS_H
#define CODE_STACKS_H

#include "model/clock/clocks.h"
#include "model/code/locations.h"

/* As the trace has it. A frame of Python has no address, and only such a frame has the rest. */
struct stack_frame {
	uint64_t address;
	const char *function, *file;
	unsigned int line;
};

/* One thread's stack. No text is NULL. The texts are those of efa:record_stack. */
struct thread_stack {
	const struct process *process;
	/* The main thread's is the process's pid. */
	int32_t tid;
	/* When it was taken, and when the process had last made progress, on the aligned clock. */
	int64_t time, since;
	const char *reason, *name, *state, *wchan, *missing;
	/*
	 * It is the process's latest, and the process neither made progress afterwards nor called
	 * exit(). A thread that is running may still have moved on.
	 */
	bool holds_at_end;
	/* The innermost is first. */
	struct stack_frame *frames;
	size_t frame_count;
};

/* Zero-initialise before use. */
struct stack_list {
	/* By process number and time. The main thread is first, and the others follow by ID. */
	struct thread_stack *each;
	size_t count;
	struct arena arena;
};

/*
 * Reads all stacks, or with `only_latest` those that were taken last of each process. It is
 * collective, and the root gets those of all hosts.
 */
void stacks_read(struct stack_list *stacks, const struct job *job, const struct clocks *clocks,
		 bool only_latest);
void stacks_free(struct stack_list *stacks);

/* Returns the first of a process's stacks, which follow each other, and sets `*count`. */
const struct thread_stack *stacks_of(const struct stack_list *stacks, const struct process *process,
				     size_t *count);

/*
 * Returns the stack's functions, innermost first, with those that were inlined. The caller frees
 * the array.
 */
struct code_location *stack_locations(const struct thread_stack *stack, struct locations *locations,
				      size_t *count);

#endif /* CODE_STACKS_H */
