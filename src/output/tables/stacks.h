/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table of the frames of stacks. */

#ifndef TABLES_STACKS_H
#define TABLES_STACKS_H

#include "model/code/stacks.h"
#include "output/format/table.h"

struct frame_row {
	const struct thread_stack *stack;
	/* -1 in the only row of a stack that has no frames. */
	int64_t depth;
	const struct code_location *location;
};

extern const struct table stacks_table;

#endif /* TABLES_STACKS_H */
