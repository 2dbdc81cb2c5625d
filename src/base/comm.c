/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reductions and gathers of packed results, built on a communicator's operations. */

#include "base/comm.h"

#include <stdlib.h>

#include "base/memory.h"

const struct comm comm_self = { .size = 1 };

void comm_allreduce_sum(const struct comm *comm, uint64_t *values, size_t count)
{
	if (comm->size > 1)
		comm->allreduce_sum(values, count);
}

void comm_allreduce_max(const struct comm *comm, int64_t *values, size_t count)
{
	if (comm->size > 1)
		comm->allreduce_max(values, count);
}

uint64_t comm_sum(const struct comm *comm, uint64_t value)
{
	comm_allreduce_sum(comm, &value, 1);
	return value;
}

/* Bitwise NOT reverses the order and, unlike negation, cannot overflow. */
int64_t comm_min(const struct comm *comm, int64_t value)
{
	value = ~value;
	comm_allreduce_max(comm, &value, 1);
	return ~value;
}

bool comm_any(const struct comm *comm, bool value)
{
	return comm_sum(comm, value);
}

void comm_allgather(const struct comm *comm, struct arena *arena, comm_pack_fn *pack, void *arg)
{
	struct packer own = { 0 };
	struct buffer all = { 0 };
	size_t *sizes, at = 0;

	if (comm->size == 1)
		return;
	sizes = memory_zalloc(comm->size, sizeof(*sizes));
	pack(&own, arg);
	comm->allgather(&own.out, &all, sizes);
	for (unsigned int rank = 0; rank < comm->size; at += sizes[rank++])
		if (rank != comm->rank && sizes[rank])
			pack(&(struct packer){ .in = all.data + at, arena }, arg);
	buffer_free(&own.out);
	buffer_free(&all);
	free(sizes);
}

/* A binomial tree: a rank's parent is that rank with its lowest set bit cleared. */
void comm_reduce(const struct comm *comm, struct arena *arena, comm_pack_fn *pack, void *arg)
{
	struct packer own = { 0 };
	unsigned int step;

	for (step = 1; !(comm->rank & step) && step < comm->size; step *= 2) {
		struct arena scratch = { 0 };
		struct buffer part = { 0 };

		if (comm->rank + step < comm->size)
			comm->recv(comm->rank + step, &part);
		if (part.len)
			pack(&(struct packer){ .in = part.data, arena ?: &scratch }, arg);
		arena_free(&scratch);
		buffer_free(&part);
	}
	if (comm_is_root(comm))
		return;
	pack(&own, arg);
	comm->send(comm->rank - step, &own.out);
	buffer_free(&own.out);
}

struct comm_subtree comm_pack_subtree(struct packer *packer, const struct comm *comm)
{
	unsigned int first = pack_number(packer, comm->rank);

	return (struct comm_subtree){ first, first & -first };
}
