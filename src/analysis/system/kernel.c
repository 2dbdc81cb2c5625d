/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Binds the kernel's events, runs the pass, and ends what is still going on after it. */

#include "config.h"

#include "analysis/system/kernel.h"

#include <stdlib.h>

#include "analysis/system/disks.h"
#include "analysis/system/interrupts.h"
#include "analysis/system/memory.h"
#include "analysis/system/schedule.h"
#include "analysis/system/task_state.h"
#include "analysis/system/tasks.h"

const char *const thread_activity_names[THREAD_ACTIVITIES] = { "running",     "syscall",
							       "interrupted", "preempted",
							       "ready",	      "blocked" };

bool kernel_is_in_trace(const struct ctf_trace *trace)
{
	return source_is_in_trace(&schedule_source, trace) ||
	       source_is_in_trace(&interrupt_source, trace) ||
	       source_is_in_trace(&memory_source, trace) ||
	       source_is_in_trace(&disk_source, trace) || source_is_in_trace(&task_source, trace);
}

/* Ends each interrupt and state at the end of its host's trace, or at its stream's next gap. */
static void finish(struct kernel_state *kernel)
{
	struct pass *pass = &kernel->pass;
	struct cpu *cpu;

	for (size_t at = 0; (cpu = hash_table_next(&kernel->cpus, &at));) {
		pass->now =
			gaps_complete_until(cpu->gaps, cpu->last_event, pass->spans[cpu->host].end);
		while (cpu->interrupt_depth)
			cpu_end_interrupt(kernel, cpu);
	}
	for_each(task, kernel->tasks, kernel->task_count) {
		pass->now = pass->spans[(*task)->host].end;
		pass->gaps = (*task)->gaps;
		task_set_off_cpu(kernel, *task, THREAD_UNKNOWN);
	}
	tasks_set_parents(kernel);
}

void kernel_run(struct kernel *results, struct ctf_reading *reading,
		const struct trace_clock *clocks, const struct kernel_sink *sink, void *arg)
{
	struct kernel_state kernel = { .results = results, .sink = sink, .arg = arg };
	struct pass *pass = &kernel.pass;

	pass_open(pass, reading, clocks, &results->arena);
	pass_add_source(pass, &task_source);
	pass_add_source(pass, &schedule_source);
	pass_add_source(pass, &interrupt_source);
	if (sink->memory)
		memory_add_source(pass);
	if (sink->disk)
		pass_add_source(pass, &disk_source);
	pass_run(pass, &kernel);
	finish(&kernel);
	hash_table_free(&kernel.cpus, NULL);
	hash_table_free(&kernel.live_tasks, NULL);
	hash_table_free(&kernel.disks, NULL);
	hash_table_free(&kernel.allocations, free);
	hash_table_free(&kernel.requests, free);
	pass_close(pass);
}

void kernel_free(struct kernel *kernel)
{
	arena_free(&kernel->arena);
	*kernel = (struct kernel){ 0 };
}
