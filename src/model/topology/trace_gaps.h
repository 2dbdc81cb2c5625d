/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds when each host's trace may lack traffic: before a snapshot's oldest event and after its
 * end, outside the window of --delay and --duration, and where the tracer has lost events.
 */

#ifndef TOPOLOGY_TRACE_GAPS_H
#define TOPOLOGY_TRACE_GAPS_H

#include "model/topology/job.h"

/*
 * Collective. Sets each host's `gaps`, and the job's `has_unplaced_losses`. Returns whether the
 * tracer has lost events.
 */
bool trace_gaps_find(struct job *job);

/* Sorts the spans and merges those that overlap. Returns how many remain. */
size_t trace_gaps_merge(struct span *gaps, size_t count);

/* Whether any of the merged spans overlaps `span`. */
bool trace_gaps_overlap(const struct span *gaps, size_t count, struct span span);

#endif /* TOPOLOGY_TRACE_GAPS_H */
