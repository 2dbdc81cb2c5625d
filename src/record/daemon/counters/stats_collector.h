/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds tallies up for `efa-trace top`. */

#ifndef RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H
#define RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H

#include "record/daemon/recording/processes.h"

/* Adds all but the pending operations. */
void gauges_add(struct figures *figures, const struct tally *tally);

void gauges_merge(struct figures *sum, const struct figures *part);

/* Adds those of all processes to `sum`, and returns how many there are. */
unsigned int gauges_sum(struct processes *processes, struct figures *sum);

/* Returns a file in memory, as record/protocol/live_stats.h has it, for the caller to close; or -1.
 */
int gauges_read(struct processes *processes);

#endif /* RECORD_DAEMON_COUNTERS_STATS_COLLECTOR_H */
