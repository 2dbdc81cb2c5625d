/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The hard and soft interrupts that each CPU serves. */

#include "config.h"

#include "analysis/system/interrupts.h"

#include "analysis/system/cpus.h"
#include "analysis/system/task_state.h"

/* The places of the fields in the rules. */
enum {
	IRQ = 1,
	NAME
};

static const char *const softirq_names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

void cpu_end_interrupt(struct kernel_state *kernel, struct cpu *cpu)
{
	struct interrupt *interrupt = &cpu->interrupts[--cpu->interrupt_depth];

	interrupt->end = kernel->pass.now;
	if (kernel->sink->interrupt &&
	    pass_in_range(&kernel->pass, interrupt->begin, interrupt->end))
		kernel->sink->interrupt(kernel->arg, interrupt);
}

/* Returns how many are open up to this one, or 0 if it is not. */
static size_t depth_of(const struct cpu *cpu, bool is_soft, int32_t irq)
{
	size_t depth = cpu->interrupt_depth;

	while (depth && (cpu->interrupts[depth - 1].is_soft != is_soft ||
			 cpu->interrupts[depth - 1].irq != irq))
		depth--;
	return depth;
}

/* None interrupts itself, and a soft one interrupts no other: those have lost their exits. */
static void begin_interrupt(struct pass *pass, bool is_soft, const char *name)
{
	struct cpu *cpu = cpu_of_event(kernel_of(pass));
	int32_t irq = pass_number(pass, IRQ);
	size_t again = depth_of(cpu, is_soft, irq);

	if (is_soft || cpu->interrupt_depth == INTERRUPTS_NESTED_MAX)
		cpu->interrupt_depth = 0;
	else if (again)
		cpu->interrupt_depth = again - 1;
	cpu->interrupts[cpu->interrupt_depth++] = (struct interrupt){
		.cpu = cpu->device, .begin = pass->now, .is_soft = is_soft, .irq = irq, .name = name
	};
	cpu_update_current(kernel_of(pass), cpu);
}

static void end_interrupt(struct pass *pass, bool is_soft)
{
	struct cpu *cpu = cpu_of_event(kernel_of(pass));
	size_t depth = depth_of(cpu, is_soft, pass_number(pass, IRQ));

	if (depth) {
		cpu->interrupt_depth = depth;
		cpu_end_interrupt(kernel_of(pass), cpu);
		cpu_update_current(kernel_of(pass), cpu);
	}
}

static void on_hard_entry(struct pass *pass)
{
	begin_interrupt(pass, false, pass_text(pass, NAME, ""));
}

static void on_soft_entry(struct pass *pass)
{
	uint64_t vector = pass_number(pass, IRQ);

	begin_interrupt(pass, true, vector < COUNT_OF(softirq_names) ? softirq_names[vector] : "");
}

static void on_hard_exit(struct pass *pass)
{
	end_interrupt(pass, false);
}

static void on_soft_exit(struct pass *pass)
{
	end_interrupt(pass, true);
}

/* clang-format off */
const struct rule interrupt_rules[] = {
	KERNEL_RULE("irq_handler_entry", on_hard_entry, NEED("irq"), MAYBE_TEXT("name")),
	KERNEL_RULE("irq_handler_exit", on_hard_exit, NEED("irq")),
	KERNEL_RULE("irq_softirq_entry softirq_entry", on_soft_entry, NEED("vec")),
	KERNEL_RULE("irq_softirq_exit softirq_exit", on_soft_exit, NEED("vec")),
	{ 0 },
};
/* clang-format on */
