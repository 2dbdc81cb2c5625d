/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Charges the kernel's memory to the thread that allocated it, until it is freed. */

#ifndef SYSTEM_MEMORY_H
#define SYSTEM_MEMORY_H

#include "analysis/system/kernel_state.h"

extern const struct rule object_rules[], page_rules[];

/* Leaves the pages of a host alone if the trace has its objects, which lie in them. */
void memory_choose_rules(struct kernel_state *kernel);

#endif /* SYSTEM_MEMORY_H */
