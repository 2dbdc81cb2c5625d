/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Implements each operation of a struct comm with one or two MPI calls. */

#include "config.h"

#include "mpi/comm_mpi.h"

#include <err.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

#define WORLD MPI_COMM_WORLD

/* MPI's counts are ints, so a buffer is sent in chunks. A shorter chunk marks the end. */
#define CHUNK (1 << 26)

static struct comm comm;

static int as_count(size_t count)
{
	if (count > INT_MAX)
		errx(EXIT_FAILURE, "the ranks have %s to exchange at once, and the limit is 2 GiB",
		     text_size(count).text);
	return (int)count;
}

static void allreduce_sum(uint64_t *values, size_t count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, as_count(count), MPI_UINT64_T, MPI_SUM, WORLD);
}

static void allreduce_max(int64_t *values, size_t count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, as_count(count), MPI_INT64_T, MPI_MAX, WORLD);
}

/* The counts and displacements of an MPI_Allgatherv() or MPI_Alltoallv(). */
struct mpi_counts {
	int *sizes, *offsets;
};

static struct mpi_counts counts_alloc(void)
{
	int *both = memory_zalloc(comm.size, 2 * sizeof(int));

	return (struct mpi_counts){ both, both + comm.size };
}

/* Computes the offsets from the sizes, and makes `buffer` as long as their total. */
static void counts_set_offsets(struct mpi_counts counts, struct buffer *buffer)
{
	size_t total = 0;

	for (unsigned int i = 0; i < comm.size; total += counts.sizes[i++])
		counts.offsets[i] = as_count(total);
	buffer->len = 0;
	buffer_reserve(buffer, total);
	buffer->len = total;
}

static void allgather(const struct buffer *own, struct buffer *all, size_t *sizes)
{
	struct mpi_counts counts = counts_alloc();
	int size = as_count(own->len);

	MPI_Allgather(&size, 1, MPI_INT, counts.sizes, 1, MPI_INT, WORLD);
	counts_set_offsets(counts, all);
	MPI_Allgatherv(own->data, size, MPI_BYTE, all->data, counts.sizes, counts.offsets, MPI_BYTE,
		       WORLD);
	for (unsigned int i = 0; i < comm.size; i++)
		sizes[i] = counts.sizes[i];
	free(counts.sizes);
}

static void alltoall(const struct buffer *out, struct buffer *in)
{
	static struct buffer all;
	struct mpi_counts sent = counts_alloc(), received = counts_alloc();

	for (unsigned int i = 0; i < comm.size; i++)
		sent.sizes[i] = as_count(out[i].len);
	counts_set_offsets(sent, &all);
	for (unsigned int i = 0; i < comm.size; i++)
		if (out[i].len)
			memcpy(all.data + sent.offsets[i], out[i].data, out[i].len);
	MPI_Alltoall(sent.sizes, 1, MPI_INT, received.sizes, 1, MPI_INT, WORLD);
	counts_set_offsets(received, in);
	MPI_Alltoallv(all.data, sent.sizes, sent.offsets, MPI_BYTE, in->data, received.sizes,
		      received.offsets, MPI_BYTE, WORLD);
	free(sent.sizes);
	free(received.sizes);
}

static void send_to(unsigned int to, const struct buffer *bytes)
{
	for (size_t at = 0; at <= bytes->len; at += CHUNK)
		MPI_Send(bytes->len ? bytes->data + at : NULL, (int)MIN(bytes->len - at, CHUNK),
			 MPI_BYTE, (int)to, 0, WORLD);
}

static void receive_from(unsigned int from, struct buffer *bytes)
{
	for (int size = CHUNK; size == CHUNK; bytes->len += size) {
		MPI_Status status;

		MPI_Probe((int)from, 0, WORLD, &status);
		MPI_Get_count(&status, MPI_BYTE, &size);
		MPI_Recv(buffer_reserve(bytes, size), size, MPI_BYTE, (int)from, 0, WORLD,
			 MPI_STATUS_IGNORE);
	}
}

const struct comm *mpi_comm_world(void)
{
	int size, rank;

	MPI_Comm_size(WORLD, &size);
	MPI_Comm_rank(WORLD, &rank);
	comm = (struct comm){ size,	 rank,	   allreduce_sum, allreduce_max,
			      allgather, alltoall, send_to,	  receive_from };
	return &comm;
}
