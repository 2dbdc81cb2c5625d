/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows the hard interrupts and softirqs that each CPU serves. */

#ifndef SYSTEM_INTERRUPTS_H
#define SYSTEM_INTERRUPTS_H

#include "analysis/system/kernel_state.h"

extern const struct event_source interrupt_source;

/* Ends the CPU's innermost interrupt at the current time, and emits it. */
void cpu_end_interrupt(struct kernel_state *kernel, struct cpu *cpu);

#endif /* SYSTEM_INTERRUPTS_H */
