/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Divides a trace's streams among hosts. */

#ifndef TOPOLOGY_HOSTS_H
#define TOPOLOGY_HOSTS_H

#include "model/topology/job.h"

/* Sets `hosts`, with their streams, and `repeats_setup`. */
void hosts_find(struct job *job);

/* Returns how many hosts a job of this trace would have. It reads only the metadata. */
size_t hosts_count(struct ctf_trace *trace);

#endif /* TOPOLOGY_HOSTS_H */
