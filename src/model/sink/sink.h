/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * How an analysis gets the model's records. It gives the model a sink, which is a set of callbacks,
 * and one part of its result for each thread. It merges the parts when the pass has ended.
 */

#ifndef SINK_SINK_H
#define SINK_SINK_H

#include "model/sink/waits.h"

/*
 * Any callback may be NULL, and the model skips work that no sink wants. `part` belongs to the
 * calling thread.
 *
 * The operations, regions and incidents of one host come one at a time, in the same order in every
 * run. So do the messages and the unreceived messages of one receiving endpoint.
 */
struct sink {
	void (*op)(void *part, const struct op *op);
	void (*packet)(void *part, const struct packet *packet);
	void (*message)(void *part, const struct message *message);
	void (*unjoined)(void *part, const struct unjoined_op *unjoined);
	void (*region)(void *part, const struct region *region);
	void (*unreceived)(void *part, const struct unreceived_msg *unreceived);
	void (*packet_time)(void *part, const struct packet_time *time);
	void (*incident)(void *part, const struct incident *incident);

	/* Under efa-trace-mpi, the root may get these for any host. Flows come last. */
	void (*transfer)(void *part, const struct transfer *transfer);
	void (*wait)(void *part, const struct wait *wait);
	void (*flow)(void *part, const struct flow *flow);

	/* The input of model/waits. These come whatever range of time the user asked for. */
	void (*any_op)(void *part, const struct op *op);
	void (*completion_wait)(void *part, const struct completion_wait *wait);
	void (*mpi_call)(void *part, const struct mpi_call *call);
};

/* The sinks of one pass. Several analyses can share a pass by linking their entries. */
struct sink_list {
	const struct sink *sink;
	/* An array with one element of `part_size` bytes for each thread. */
	void *parts;
	size_t part_size;
	const struct sink_list *next;
};

#endif /* SINK_SINK_H */
