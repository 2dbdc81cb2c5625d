/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* After a host's size limit, operations have no events. This reads the counters for that time. */

#ifndef TOPOLOGY_SIZE_LIMIT_H
#define TOPOLOGY_SIZE_LIMIT_H

#include "model/topology/job.h"

/* Fills in the `counted_*` members of the processes and endpoints of hosts that reached a limit. */
void size_limit_read_counters(struct job *job);

/*
 * Whether the counters show that the endpoint stayed idle after the full trace ended: nothing
 * completed, and it posted only the `receives` that the full trace has.
 */
static inline bool endpoint_idle_after_limit(const struct endpoint *endpoint, uint64_t receives)
{
	return endpoint->has_counters && endpoint->counted_recvs == receives &&
	       endpoint->counted_completion_time < host_of(endpoint)->complete_until;
}

#endif /* TOPOLOGY_SIZE_LIMIT_H */
