/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What threads, CPUs and disks did, from the events of lttng-modules. */

#ifndef SYSTEM_KERNEL_H
#define SYSTEM_KERNEL_H

#include "analysis/system/kernel_records.h"
#include "ctf/cursor.h"

extern const char *const thread_activity_names[THREAD_ACTIVITIES];

bool kernel_is_in_trace(const struct ctf_trace *trace);

/*
 * Gives each thing that overlaps the reading's range, whole, as it ends; what is still going on
 * ends with its trace's last event. It chooses its own events, whatever the reading wants.
 */
void kernel_run(struct kernel *results, struct ctf_reading *reading, const struct kernel_sink *sink,
		void *arg);
void kernel_free(struct kernel *kernel);

#endif /* SYSTEM_KERNEL_H */
