/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Under efa-trace-mpi, each rank reads some hosts. This gives every rank the topology of all. */

#ifndef TOPOLOGY_ALLGATHER_H
#define TOPOLOGY_ALLGATHER_H

#include "model/topology/objects.h"

/*
 * Collective. It also sorts the processes and NICs and numbers the processes, even with one rank.
 */
void topology_allgather(struct job *job, struct qp_list *qps);

#endif /* TOPOLOGY_ALLGATHER_H */
