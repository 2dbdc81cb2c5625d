/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the CPU that emitted an event. */

#ifndef SYSTEM_CPUS_H
#define SYSTEM_CPUS_H

#include "analysis/system/kernel_state.h"

/* Returns the event's CPU. If events were lost since its last one, its state is first forgotten. */
struct cpu *cpu_of_event(struct kernel_state *kernel, const struct event *event);

#endif /* SYSTEM_CPUS_H */
