/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the parts of the kernel's analysis in one pass, and keeps the CPUs. */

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
	return rules_apply_to(schedule_rules, trace) || rules_apply_to(interrupt_rules, trace) ||
	       rules_apply_to(object_rules, trace) || rules_apply_to(page_rules, trace) ||
	       rules_apply_to(disk_rules, trace) || rules_apply_to(task_rules, trace);
}

/* Each thing ends as if its own stream had an event at the end of its host's trace. */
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

void kernel_run(struct kernel *results, struct ctf_reading *reading, const struct kernel_sink *sink,
		void *arg)
{
	struct kernel_state kernel = { .results = results, .sink = sink, .arg = arg };
	struct pass *pass = &kernel.pass;

	pass_open(pass, reading, &results->arena);
	pass_add_rules(pass, task_rules);
	pass_add_rules(pass, schedule_rules);
	pass_add_rules(pass, interrupt_rules);
	if (sink->memory)
		memory_choose_rules(&kernel);
	if (sink->disk)
		pass_add_rules(pass, disk_rules);
	pass_run(pass);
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
