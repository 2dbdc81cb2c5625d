/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs the parts of the kernel's analysis in one pass, and keeps the CPUs. */

#include "config.h"

#include <stdlib.h>

#include "analysis/system/machine.h"

const char *const activity_names[ACTIVITIES] = { "running",   "syscall", "interrupted",
						 "preempted", "ready",	 "blocked" };

/* A trace that does not say is taken to be of a recent one. */
static unsigned long version_of(const struct ctf_trace_class *trace_class)
{
	char *rest;
	unsigned long major = strtoul(ctf_env_get(trace_class, "kernel_release") ?: "", &rest, 10);

	return major && *rest == '.' ? major * 1000 + strtoul(rest + 1, NULL, 10) : -1UL;
}

struct device *machine_add_device(struct machine *machine, struct device ***list, size_t *count,
				  uint32_t id)
{
	struct arena *arena = &machine->kernel->arena;
	struct device *device = arena_new(arena, struct device);

	*device = (struct device){ *count, machine->pass.event->file->trace_class, id, "" };
	*arena_push(arena, *list, *count) = device;
	return device;
}

static struct cpu *add_cpu(struct machine *machine, uint32_t id)
{
	struct pass *pass = &machine->pass;
	struct kernel *kernel = machine->kernel;
	struct cpu *cpu = arena_new(&pass->arena, struct cpu);

	cpu->version = version_of(pass->event->file->trace_class);
	cpu->device = machine_add_device(machine, &kernel->cpus, &kernel->cpu_count, id);
	cpu->host = pass->binding->host;
	cpu->known_until = INT64_MIN;
	cpu->latest = pass->now;
	cpu->gaps = pass->gaps;
	hash_table_put(&machine->cpus, cpu->host, id, cpu);
	return cpu;
}

struct cpu *machine_cpu(struct machine *machine)
{
	struct pass *pass = &machine->pass;
	uint32_t id = pass_number(pass, CPU_FIELD);
	struct cpu *cpu =
		hash_table_get(&machine->cpus, pass->binding->host, id) ?: add_cpu(machine, id);

	if (pass_sure_until(pass, cpu->gaps, cpu->latest) < pass->now) {
		if (cpu->task)
			task_wait(machine, cpu->task, THREAD_UNKNOWN);
		cpu->is_known = false;
		cpu->depth = 0;
	}
	cpu->latest = pass->now;
	cpu->gaps = pass->gaps;
	return cpu;
}

bool kernel_is_in(const struct ctf_trace *trace)
{
	return rules_apply_to(schedule_rules, trace) || rules_apply_to(interrupt_rules, trace) ||
	       rules_apply_to(object_rules, trace) || rules_apply_to(page_rules, trace) ||
	       rules_apply_to(disk_rules, trace) || rules_apply_to(task_rules, trace);
}

/* Each thing ends as if its own stream had an event at the end of its host's trace. */
static void finish(struct machine *machine)
{
	struct pass *pass = &machine->pass;
	struct cpu *cpu;

	for (size_t at = 0; (cpu = hash_table_next(&machine->cpus, &at));) {
		pass->now = gaps_sure_until(cpu->gaps, cpu->latest, pass->spans[cpu->host].end);
		while (cpu->depth)
			cpu_end_interrupt(machine, cpu);
	}
	for_each(task, machine->tasks, machine->task_count) {
		pass->now = pass->spans[(*task)->host].end;
		pass->gaps = (*task)->gaps;
		task_wait(machine, *task, THREAD_UNKNOWN);
	}
	tasks_link(machine);
}

void kernel_run(struct kernel *kernel, struct ctf_reading *reading, const struct kernel_sink *sink,
		void *arg)
{
	struct machine machine = { .kernel = kernel, .sink = sink, .arg = arg };
	struct pass *pass = &machine.pass;

	pass_open(pass, reading, &kernel->arena);
	pass_add_rules(pass, task_rules);
	pass_add_rules(pass, schedule_rules);
	pass_add_rules(pass, interrupt_rules);
	if (sink->memory)
		memory_choose_rules(&machine);
	if (sink->disk)
		pass_add_rules(pass, disk_rules);
	pass_run(pass);
	finish(&machine);
	hash_table_free(&machine.cpus, NULL);
	hash_table_free(&machine.living, NULL);
	hash_table_free(&machine.disks, NULL);
	hash_table_free(&machine.allocations, free);
	hash_table_free(&machine.requests, free);
	pass_close(pass);
}

void kernel_free(struct kernel *kernel)
{
	arena_free(&kernel->arena);
	*kernel = (struct kernel){ 0 };
}
