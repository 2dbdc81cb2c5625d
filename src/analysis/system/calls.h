/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Calls of functions, from the events of LTTng's function tracing. */

#ifndef SYSTEM_CALLS_H
#define SYSTEM_CALLS_H

#include "analysis/system/call_records.h"
#include "ctf/cursor.h"

bool calls_are_in_trace(const struct ctf_trace *trace);

/*
 * Gives each call that overlaps the reading's range, whole, as it ends: a callee comes before its
 * caller. It chooses its own events, whatever the reading wants.
 */
void calls_run(struct calls *calls, struct ctf_reading *reading,
	       void (*on_call)(void *arg, const struct call *call), void *arg);
void calls_free(struct calls *calls);

#endif /* SYSTEM_CALLS_H */
