/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the counters say of the time after a host's size limit, for which events are missing. */

#ifndef TOPOLOGY_SIZE_LIMIT_H
#define TOPOLOGY_SIZE_LIMIT_H

#include "model/topology/job.h"

/* Fills in the `counted_*` members of the processes and endpoints of hosts that reached a limit. */
void size_limit_read_counters(struct job *job);

/* Whether no operation has completed, and no receive was posted, beyond those of the full trace. */
static inline bool limit_finds_idle(const struct endpoint *endpoint, uint64_t receives)
{
	return endpoint->has_counters && endpoint->counted_recvs == receives &&
	       endpoint->counted_completion_time < host_of(endpoint)->complete_until;
}

#endif /* TOPOLOGY_SIZE_LIMIT_H */
