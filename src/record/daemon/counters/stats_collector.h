/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds up the endpoints' counters into the statistics that `efa-trace top` shows. */

#ifndef RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H
#define RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H

#include "record/daemon/recording/processes.h"

/* Adds all of an endpoint's counters to `stats`, except its pending operations. */
void stats_add_endpoint(struct live_stats *stats, const struct ep_counters *endpoint);

/* Adds the statistics of all processes to `sum`. Returns how many processes have counters. */
unsigned int stats_sum_processes(struct process_list *processes, struct live_stats *sum);

/* Returns a memfd in the format of protocol/live_stats.h, for the caller to close; or -1. */
int stats_export(struct process_list *processes);

#endif /* RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H */
