/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All times are on the aligned clock. */

#include "config.h"

#include "output/tables/stacks.h"

#include "output/tables/cells.h"
#include "output/tables/findings.h"

static struct ctf_value value_unless_empty(const char *text)
{
	return value_of_text(text && *text ? text : NULL);
}

/* clang-format off */
#define STACK_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, value_of_rank(row->stack->process), \
	       "The rank, or NULL if the process has none.") \
	COLUMN(pid, INTEGER, value_of_number(row->stack->process->pid), "The process's ID.") \
	COLUMN(tid, INTEGER, value_of_number(row->stack->tid), \
	       "The thread's ID, which is `pid` for the main thread.") \
	COLUMN(time_ns, TIME, value_of_time(row->stack->time), \
	       "When the process's stacks were taken, in ns since 1970.") \
	COLUMN(depth, INTEGER, value_of_number(row->depth), \
	       "The frame's place in the stack, where 0 is the innermost. It is NULL in the only " \
	       "row of a stack that has no frames.") \
	COLUMN(function, TEXT, value_unless_empty(row->location->function), \
	       "The function, or NULL if the binary has no symbol for it.") \
	COLUMN(file, TEXT, value_unless_empty(row->location->file), \
	       "The source file, or NULL without debug information.") \
	COLUMN(line, INTEGER, value_if(row->location->line, value_unsigned(row->location->line)), \
	       "The line, or NULL without debug information.") \
	COLUMN(binary, TEXT, value_unless_empty(row->location->binary), \
	       "The path of the program or library, or NULL for a frame of Python.") \
	COLUMN(address, INTEGER, \
	       value_if(row->location->offset, value_unsigned(row->location->offset)), \
	       "The return address within `binary`, or NULL if it is not known.") \
	COLUMN(user_code, INTEGER, value_unsigned(row->location->is_user_code), \
	       "1, unless the frame is unknown, or in the system's libraries or headers, MPI, " \
	       "libfabric, NCCL or Python's own library and packages.") \
	COLUMN(holds_at_end, INTEGER, value_unsigned(row->stack->holds_at_end), \
	       "1 if this is the process's latest stack, and the process neither made progress " \
	       "nor called `exit()` afterwards. A thread that was running may still have moved.") \
	COLUMN(since_ns, TIME, value_of_time(row->stack->since), \
	       "When the process was last seen to make progress before `time_ns`, in ns since 1970.") \
	COLUMN(reason, TEXT, value_unless_empty(row->stack->reason), "`stall` or `snapshot`.") \
	COLUMN(thread, TEXT, value_unless_empty(row->stack->name), \
	       "The thread's name, or NULL if it is not known.") \
	COLUMN(state, TEXT, value_unless_empty(row->stack->state), \
	       "`running`, `sleeping`, `uninterruptible` or `stopped`, or NULL if it is not known.") \
	COLUMN(wchan, TEXT, value_unless_empty(row->stack->wchan), \
	       "The kernel's function in which the thread waited, or NULL if the kernel did not say.") \
	COLUMN(missing, TEXT, value_unless_empty(row->stack->missing), \
	       "Why the stack lacks some or all of its frames, or NULL if it is whole.") \
	COLUMN(host, TEXT, value_unless_empty(row->stack->process->host->name), \
	       "The name of the process's host, or NULL if the trace does not give it.")

DEFINE_TABLE(stacks_table, struct frame_row, STACK_COLUMNS, NO_COLUMNS,
	     .name = "stacks",
	     .description = "One row for each frame of each thread, at each stall and snapshot. An "
			    "inlined function of the user's code has a row of its own.");
/* clang-format on */
