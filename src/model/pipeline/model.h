/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The model turns a trace's events into operations, packets and messages. This is its interface for
 * analyses. docs/dev/matching.md describes the method. The directories of src/model are, from the
 * bottom up:
 *
 *   bind/      binds event classes to handlers, and reads their fields;
 *   topology/  reads the setup events into hosts, processes and endpoints;
 *   clock/     aligns the hosts' clocks;
 *   code/      reads stacks, and turns addresses into functions, files and lines;
 *   mpi/       reads the communicators, the sites of MPI calls, and where each process is;
 *   sink/      defines the records that analyses get, and passes them on;
 *   counters/  turns samples of counters into deltas;
 *   runtime/   knows what tags and operations mean to MPI, NCCL and NIXL;
 *   match/     finds the send that each receive took;
 *   fabric/    replays one host's operations and packets, and feeds match/;
 *   waits/     finds the runtimes' transfers, and who waited for whom;
 *   pipeline/  runs the passes, on several threads and MPI ranks.
 */

#ifndef PIPELINE_MODEL_H
#define PIPELINE_MODEL_H

#include "model/counters/samples.h"
#include "model/pipeline/state.h"
#include "model/runtime/runtimes.h"
#include "model/sink/sink.h"

/* Reads the topology, and aligns the clocks. Like all functions here, it is collective. */
bool model_open(struct model *model, struct ctf_reading *reading, struct errmsg *errmsg);

/*
 * Reads the whole trace, and gives its records to each sink. The set of records does not depend on
 * `threads`, but their order and their parts do. Under efa-trace-mpi, a rank's sinks get what
 * happened on the hosts that it reads, with the messages that those received.
 */
void model_run(struct model *model, const struct sink_list *sinks, unsigned int threads);

/* The same for counters. `parts` has one element of `part_size` bytes for each thread. */
void model_run_counters(struct model *model, const struct counter_sink *sink, void *parts,
			size_t part_size, unsigned int threads);

void model_close(struct model *model);

#endif /* PIPELINE_MODEL_H */
