/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A communicator: the processes that read one trace together. In efa-trace-mpi it is
 * MPI_COMM_WORLD. In efa-trace it has one rank, and every operation does nothing.
 *
 * All functions here are collective: every rank calls them in the same order, from its main thread.
 */

#ifndef BASE_COMM_H
#define BASE_COMM_H

#include "base/pack.h"

/* The operations are MPI's of the same names. They are NULL if `size` is 1. */
struct comm {
	unsigned int size, rank;
	/* Both work in place. */
	void (*allreduce_sum)(uint64_t *values, size_t count);
	void (*allreduce_max)(int64_t *values, size_t count);
	/* Sets `all` to the bytes of all ranks in order, and `sizes` to the length of each. */
	void (*allgather)(const struct buffer *own, struct buffer *all, size_t *sizes);
	/* `out` has a buffer for each rank. Sets `in` to what all ranks sent here, in order. */
	void (*alltoall)(const struct buffer *out, struct buffer *in);
	void (*send)(unsigned int to, const struct buffer *bytes);
	void (*recv)(unsigned int from, struct buffer *bytes);
};

extern const struct comm comm_self;

/* The root ends up with the results, and is the only rank that prints. */
static inline bool comm_is_root(const struct comm *comm)
{
	return !comm->rank;
}

void comm_allreduce_sum(const struct comm *comm, uint64_t *values, size_t count);
void comm_allreduce_max(const struct comm *comm, int64_t *values, size_t count);

/* Each reduces one value, and returns the result on every rank. */
uint64_t comm_sum(const struct comm *comm, uint64_t value);
int64_t comm_min(const struct comm *comm, int64_t value);
bool comm_any(const struct comm *comm, bool value);

/* Packs this rank's part of a result, or unpacks another rank's and merges it into `arg`. */
typedef void comm_pack_fn(struct packer *packer, void *arg);

/* Each rank packs its part, and then unpacks those of all other ranks, in order. */
void comm_allgather(const struct comm *comm, struct arena *arena, comm_pack_fn *pack, void *arg);

/*
 * Merges all parts into the root's, along a binomial tree. If `arena` is NULL, unpacked strings and
 * arrays are valid only during that call of `pack`.
 */
void comm_reduce(const struct comm *comm, struct arena *arena, comm_pack_fn *pack, void *arg);

/* The ranks whose parts have been merged into one message of comm_reduce(). */
struct comm_subtree {
	unsigned int first, count;
};

/* For results that belong to one rank each. The return value has a meaning only when unpacking. */
struct comm_subtree comm_pack_subtree(struct packer *packer, const struct comm *comm);

static inline bool comm_subtree_has(struct comm_subtree subtree, unsigned int rank)
{
	return rank - subtree.first < subtree.count;
}

#endif /* BASE_COMM_H */
