/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each CPU has a stack of the interrupts in progress. */

#include "config.h"

#include "analysis/system/interrupts.h"

#include "analysis/system/cpus.h"
#include "analysis/system/task_state.h"

/* The indexes of the fields in the rules below. */
enum {
	IRQ = CPU_ID + 1,
	NAME,
	FIELD_COUNT,
};

static const char *const softirq_names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

void cpu_end_interrupt(struct kernel_state *kernel, struct cpu *cpu)
{
	struct interrupt interrupt = cpu->interrupts[--cpu->interrupt_depth];
	const struct pass *pass = &kernel->pass;

	interrupt.begin = pass_align(pass, cpu->device->trace_class, interrupt.begin);
	interrupt.end = pass_align(pass, cpu->device->trace_class, pass->now);
	if (kernel->sink->interrupt && pass_in_range(pass, interrupt.begin, interrupt.end))
		kernel->sink->interrupt(kernel->arg, &interrupt);
}

/* Returns the interrupt's position on the CPU's stack, from 1, or 0 if it is not in progress. */
static size_t depth_of(const struct cpu *cpu, bool is_soft, int32_t irq)
{
	size_t depth = cpu->interrupt_depth;

	while (depth && (cpu->interrupts[depth - 1].is_soft != is_soft ||
			 cpu->interrupts[depth - 1].irq != irq))
		depth--;
	return depth;
}

/*
 * No interrupt nests in itself, and a softirq nests in nothing. If this one would, the exits of the
 * others were lost, and they are dropped.
 */
static void begin_interrupt(struct kernel_state *kernel, const struct event *event, bool is_soft,
			    const char *name)
{
	struct cpu *cpu = cpu_of_event(kernel, event);
	int32_t irq = field_signed(event, IRQ);
	size_t again = depth_of(cpu, is_soft, irq);

	if (is_soft || cpu->interrupt_depth == INTERRUPTS_NESTED_MAX)
		cpu->interrupt_depth = 0;
	else if (again)
		cpu->interrupt_depth = again - 1;
	cpu->interrupts[cpu->interrupt_depth++] = (struct interrupt){ .cpu = cpu->device,
								      .begin = kernel->pass.now,
								      .is_soft = is_soft,
								      .irq = irq,
								      .name = name };
	cpu_update_current(kernel, cpu);
}

static void end_interrupt(struct kernel_state *kernel, const struct event *event, bool is_soft)
{
	struct cpu *cpu = cpu_of_event(kernel, event);
	size_t depth = depth_of(cpu, is_soft, field_signed(event, IRQ));

	if (depth) {
		cpu->interrupt_depth = depth;
		cpu_end_interrupt(kernel, cpu);
		cpu_update_current(kernel, cpu);
	}
}

static void on_hard_entry(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;

	begin_interrupt(kernel, event, false, pass_text(&kernel->pass, event, NAME, ""));
}

static void on_soft_entry(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;
	uint64_t vector = field_signed(event, IRQ);

	begin_interrupt(kernel, event, true,
			vector < COUNT_OF(softirq_names) ? softirq_names[vector] : "");
}

static void on_hard_exit(void *state, const struct event *event)
{
	end_interrupt(state, event, false);
}

static void on_soft_exit(void *state, const struct event *event)
{
	end_interrupt(state, event, true);
}

static const struct field_spec hard_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[IRQ] = REQUIRED("irq"),
	[NAME] = OPTIONAL_TEXT("name"),
};

static const struct field_spec soft_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[IRQ] = REQUIRED("vec"),
};

static const struct event_rule rules[] = {
	{ "irq_handler_entry", on_hard_entry, .fields = FIELD_LIST(hard_fields) },
	{ "irq_handler_exit", on_hard_exit, .fields = FIELD_LIST(hard_fields) },
	{ "irq_softirq_entry softirq_entry", on_soft_entry, .fields = FIELD_LIST(soft_fields) },
	{ "irq_softirq_exit softirq_exit", on_soft_exit, .fields = FIELD_LIST(soft_fields) },
	{ 0 },
};

const struct event_source interrupt_source = { .rules = rules };
