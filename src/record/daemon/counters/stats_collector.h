/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds tallies up for `efa-trace top`. */

#ifndef RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H
#define RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H

#include "record/daemon/recording/processes.h"

/* Adds all but the pending operations. */
void stats_add_endpoint(struct live_stats *stats, const struct ep_counters *endpoint);

void stats_merge(struct live_stats *sum, const struct live_stats *part);

/* Adds those of all processes to `sum`, and returns how many there are. */
unsigned int stats_sum_processes(struct process_list *processes, struct live_stats *sum);

/* Returns a file in memory, as record/protocol/live_stats.h has it, for the caller to close; or -1.
 */
int stats_export(struct process_list *processes);

#endif /* RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H */
