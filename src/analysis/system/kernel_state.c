/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Creates the CPUs and disks of the results. */

#include "config.h"

#include "analysis/system/kernel_state.h"

struct device *kernel_add_device(struct kernel_state *kernel, struct device ***list, size_t *count,
				 uint32_t id)
{
	struct arena *arena = &kernel->results->arena;
	struct device *device = arena_new(arena, struct device);

	*device = (struct device){ *count, kernel->pass.trace_class, id, "" };
	*arena_push(arena, *list, *count) = device;
	return device;
}
