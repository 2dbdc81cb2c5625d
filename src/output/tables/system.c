/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Times are on the aligned clock if the trace has EFA events of several hosts. */

#include "config.h"

#include "output/tables/system.h"

#include "analysis/system/calls.h"
#include "analysis/system/kernel.h"
#include "output/tables/cells.h"

static struct ctf_value host_in(const struct ctf_trace_class *trace_class)
{
	return value_of_name(ctf_host_name(trace_class));
}

static const struct thread *or_unknown(const struct thread *thread)
{
	static const struct thread unknown = { .pid = -1, .tid = -1 };

	return thread ?: &unknown;
}

/* clang-format off */
#define THREAD_COLUMNS(COLUMN) \
	COLUMN(pid, INTEGER, value_of_number(or_unknown(row->thread)->pid), \
	       "The ID of the process, or NULL if it is not known.") \
	COLUMN(tid, INTEGER, value_of_number(or_unknown(row->thread)->tid), \
	       "The ID of the thread, or NULL if it is not known.") \
	COLUMN(thread, TEXT, value_of_name(or_unknown(row->thread)->name), \
	       "The name of the thread, or NULL if it is not known.")

/* `what` is a string literal that names the row in the descriptions. */
#define SPAN_COLUMNS(COLUMN, what) \
	COLUMN(begin_ns, TIME, value_signed(row->begin), \
	       "When the " what " began, in ns since 1970.") \
	COLUMN(end_ns, TIME, value_signed(row->end), \
	       "When the " what " ended, in ns since 1970.") \
	COLUMN(duration_ns, DURATION, value_signed(row->end - row->begin), \
	       "How long the " what " lasted, in ns.")
/* clang-format on */

/* clang-format off */
#define CALL_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, host_in(row->thread->trace_class), \
	       "The name of the host, or NULL if the trace does not give it.") \
	THREAD_COLUMNS(COLUMN) \
	COLUMN(function, TEXT, value_of_text(row->path->function->name), \
	       "The name of the function, or else its address in hex, which is within `binary` if " \
	       "that is known.") \
	COLUMN(address, HEX, value_unsigned(row->address), \
	       "The address of the function in its process.") \
	COLUMN(binary, TEXT, value_of_name(row->path->function->binary), \
	       "The path of the program or library that has the function, or NULL if it is not " \
	       "known.") \
	COLUMN(depth, INTEGER, value_unsigned(row->depth), \
	       "The number of callers whose entry is in the trace.") \
	SPAN_COLUMNS(COLUMN, "call") \
	COLUMN(self_ns, DURATION, value_signed(row->self), \
	       "The part of the duration that was spent in no other traced call, in ns.") \
	COLUMN(returned, INTEGER, value_signed(row->has_returned), \
	       "1 if the call returned, or 0 if `longjmp()`, `exec()`, lost events or the trace's " \
	       "end cut it off, in which case `end_ns` is the thread's last event before that.")

DEFINE_TABLE(calls_table, struct call, CALL_COLUMNS, NO_COLUMNS,
	     .name = "calls",
	     .description = "One row for each call of a function, from LTTng's function "
			    "tracing.");
/* clang-format on */

/* clang-format off */
#define THREAD_STATE_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, host_in(row->thread->trace_class), \
	       "The name of the host, or NULL if the trace does not give it.") \
	THREAD_COLUMNS(COLUMN) \
	COLUMN(state, TEXT, value_of_text(thread_activity_names[row->activity]), \
	       "`running`, `syscall` or `interrupted` on a CPU, and `preempted`, `ready` or " \
	       "`blocked` off it.") \
	COLUMN(cpu, INTEGER, value_of_number(row->cpu ? (int64_t)row->cpu->id : -1), \
	       "The CPU that the thread is on or has left, or NULL in the state `ready` or if it " \
	       "is not known.") \
	SPAN_COLUMNS(COLUMN, "state") \
	COLUMN(syscall, TEXT, value_of_name(row->syscall), \
	       "The system call that the thread is in, in any state, or NULL if none is known.") \
	COLUMN(preempted_by, INTEGER, value_of_number(or_unknown(row->preempted_by)->tid), \
	       "The `tid` of the thread that took the CPU, or NULL if it is not known or the state " \
	       "is not `preempted`.")

DEFINE_TABLE(thread_states_table, struct thread_state, THREAD_STATE_COLUMNS, NO_COLUMNS,
	     .name = "thread_states",
	     .description = "One row for each time that a thread spent in one state, from a "
			    "kernel trace. Idle threads have no rows.");
/* clang-format on */

/* clang-format off */
#define INTERRUPT_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, host_in(row->cpu->trace_class), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(cpu, INTEGER, value_unsigned(row->cpu->id), \
	       "The CPU that served the interrupt.") \
	COLUMN(kind, TEXT, value_of_text(row->is_soft ? "soft" : "hard"), \
	       "`hard` or `soft`.") \
	COLUMN(irq, INTEGER, value_signed(row->irq), \
	       "The number of the IRQ, or the vector of the softirq.") \
	COLUMN(name, TEXT, value_of_name(row->name), \
	       "The name of the handler or the softirq, or NULL if it is not known.") \
	SPAN_COLUMNS(COLUMN, "handler")

DEFINE_TABLE(interrupts_table, struct interrupt, INTERRUPT_COLUMNS, NO_COLUMNS,
	     .name = "interrupts",
	     .description = "One row for each run of an interrupt handler or a softirq, from a "
			    "kernel trace. A softirq's time includes that of the hard "
			    "interrupts within it.");
/* clang-format on */

/* clang-format off */
#define KERNEL_MEMORY_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, host_in(row->trace_class), \
	       "The name of the host, or NULL if the trace does not give it.") \
	THREAD_COLUMNS(COLUMN) \
	COLUMN(time_ns, TIME, value_signed(row->time), \
	       "When the memory was allocated or released, in ns since 1970.") \
	COLUMN(bytes, INTEGER, value_signed(row->bytes), \
	       "The size in bytes, which is negative for a release.")

DEFINE_TABLE(kernel_memory_table, struct memory_change, KERNEL_MEMORY_COLUMNS, NO_COLUMNS,
	     .name = "kernel_memory",
	     .description = "One row for each allocation or release of kernel memory. A release "
			    "is charged to the thread that made the allocation, and what an "
			    "interrupt allocates has no thread.");
/* clang-format on */

/* clang-format off */
#define DISK_IO_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, host_in(row->disk->trace_class), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(disk, TEXT, value_of_text(row->disk->name), \
	       "The name of the disk, or else `major,minor`.") \
	COLUMN(pid, INTEGER, value_of_number(or_unknown(row->thread)->pid), \
	       "The ID of the process that queued the request, or NULL if it is not known.") \
	COLUMN(tid, INTEGER, value_of_number(or_unknown(row->thread)->tid), \
	       "The ID of the thread that queued the request, or NULL if it is not known.") \
	COLUMN(direction, TEXT, value_of_text(row->is_write ? "write" : "read"), \
	       "`read` or `write`.") \
	COLUMN(sector, INTEGER, value_unsigned(row->sector), \
	       "The first sector of the request.") \
	COLUMN(bytes, INTEGER, value_unsigned(row->bytes), \
	       "The length in bytes.") \
	COLUMN(begin_ns, TIME, value_of_time(row->begin), \
	       "When the request was issued to the driver, in ns since 1970, or NULL if the trace " \
	       "lacks that.") \
	COLUMN(end_ns, TIME, value_signed(row->end), \
	       "When the request completed, in ns since 1970.")

DEFINE_TABLE(disk_io_table, struct disk_request, DISK_IO_COLUMNS, NO_COLUMNS,
	     .name = "disk_io",
	     .description = "One row for each completed read or write of a block device, from a "
			    "kernel trace. A request that completes in parts has a row for "
			    "each.");
/* clang-format on */
