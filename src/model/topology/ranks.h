/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counts the ranks that a trace has, and lists those that it lacks. */

#ifndef TOPOLOGY_RANKS_H
#define TOPOLOGY_RANKS_H

#include "model/topology/job.h"

/* Sets `ranks_seen`, `ranks` and `missing_ranks`. */
void ranks_count(struct job *job);

#endif /* TOPOLOGY_RANKS_H */
