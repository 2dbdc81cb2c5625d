/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Charges the kernel's memory to the thread that allocated it, until it is freed. */

#ifndef SYSTEM_MEMORY_H
#define SYSTEM_MEMORY_H

#include "analysis/system/kernel_state.h"

extern const struct event_source memory_source;

/*
 * Adds memory_source to the pass. Slab objects lie in pages, so counting both would count memory
 * twice. If a host's trace has the events of objects, its events of pages are therefore left
 * unbound.
 */
void memory_add_source(struct pass *pass);

#endif /* SYSTEM_MEMORY_H */
