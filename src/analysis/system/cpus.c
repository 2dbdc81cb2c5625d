/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A CPU is created at its first event. */

#include "config.h"

#include "analysis/system/cpus.h"

#include <stdlib.h>

#include "analysis/system/task_state.h"

/*
 * Returns cpu.linux_version. A trace without `kernel_release` is assumed to be of a recent kernel.
 */
static unsigned long version_of(const struct ctf_trace_class *trace_class)
{
	char *rest;
	unsigned long major = strtoul(ctf_env_get(trace_class, "kernel_release") ?: "", &rest, 10);

	return major && *rest == '.' ? major * 1000 + strtoul(rest + 1, NULL, 10) : -1UL;
}

static struct cpu *add_cpu(struct kernel_state *kernel, uint32_t id)
{
	struct pass *pass = &kernel->pass;
	struct cpu *cpu = arena_new(&pass->arena, struct cpu);

	cpu->linux_version = version_of(pass->trace_class);
	cpu->device =
		kernel_add_device(kernel, &kernel->results->cpus, &kernel->results->cpu_count, id);
	cpu->host = pass->class->host;
	cpu->known_until = INT64_MIN;
	cpu->last_event = pass->now;
	cpu->gaps = pass->gaps;
	hash_table_put(&kernel->cpus, cpu->host, id, cpu);
	return cpu;
}

struct cpu *cpu_of_event(struct kernel_state *kernel, const struct event *event)
{
	struct pass *pass = &kernel->pass;
	uint32_t id = field_signed(event, CPU_ID);
	struct cpu *cpu =
		hash_table_get(&kernel->cpus, pass->class->host, id) ?: add_cpu(kernel, id);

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
