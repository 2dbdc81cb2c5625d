/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the parts of the kernel's analysis in one pass, and keeps the CPUs. */

#include "config.h"

#include <stdlib.h>

#include "analysis/system/kernel_state.h"

const char *const thread_activity_names[THREAD_ACTIVITIES] = { "running",     "syscall",
							       "interrupted", "preempted",
							       "ready",	      "blocked" };

/* A trace that does not say is taken to be of a recent one. */
static unsigned long version_of(const struct ctf_trace_class *trace_class)
{
	char *rest;
	unsigned long major = strtoul(ctf_env_get(trace_class, "kernel_release") ?: "", &rest, 10);

	return major && *rest == '.' ? major * 1000 + strtoul(rest + 1, NULL, 10) : -1UL;
}

struct device *kernel_add_device(struct kernel_state *kernel, struct device ***list, size_t *count,
				 uint32_t id)
{
	struct arena *arena = &kernel->results->arena;
	struct device *device = arena_new(arena, struct device);

	*device = (struct device){ *count, kernel->pass.event->file->trace_class, id, "" };
	*arena_push(arena, *list, *count) = device;
	return device;
}

static struct cpu *add_cpu(struct kernel_state *kernel, uint32_t id)
{
	struct pass *pass = &kernel->pass;
	struct cpu *cpu = arena_new(&pass->arena, struct cpu);

	cpu->linux_version = version_of(pass->event->file->trace_class);
	cpu->device =
		kernel_add_device(kernel, &kernel->results->cpus, &kernel->results->cpu_count, id);
	cpu->host = pass->binding->host;
	cpu->known_until = INT64_MIN;
	cpu->last_event = pass->now;
	cpu->gaps = pass->gaps;
	hash_table_put(&kernel->cpus, cpu->host, id, cpu);
	return cpu;
}

struct cpu *cpu_of_event(struct kernel_state *kernel)
{
	struct pass *pass = &kernel->pass;
	uint32_t id = pass_number(pass, CPU_FIELD);
	struct cpu *cpu =
		hash_table_get(&kernel->cpus, pass->binding->host, id) ?: add_cpu(kernel, id);

	if (pass_complete_until(pass, cpu->gaps, cpu->last_event) < pass->now) {
		if (cpu->current)
			task_set_off_cpu(kernel, cpu->current, THREAD_UNKNOWN);
		cpu->is_current_known = false;
		cpu->interrupt_depth = 0;
	}
	cpu->last_event = pass->now;
	cpu->gaps = pass->gaps;
	return cpu;
}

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
