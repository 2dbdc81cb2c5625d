/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Packs pointers to processes and endpoints for another rank of efa-trace-mpi. */

#ifndef TOPOLOGY_PACK_H
#define TOPOLOGY_PACK_H

#include "model/topology/job.h"

/* The pointer may be NULL. Otherwise it must point into the job. */
void pack_endpoint(struct packer *packer, const struct job *job, const struct endpoint **endpoint);
void pack_process(struct packer *packer, const struct job *job, const struct process **process);

/* Returns a number that identifies the process on every rank, even if the setup events lack it. */
uint64_t process_key(const struct process *process);

/* Packs what a copy of a process points to. Call it after pack_value(). */
void pack_process_pointers(struct packer *packer, const struct job *job, struct process *process);

#endif /* TOPOLOGY_PACK_H */
