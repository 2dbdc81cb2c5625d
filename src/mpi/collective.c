/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each operation of a team is one or two of MPI's. */

#include "config.h"

#include "mpi/collective.h"

#include <err.h>
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

#define WORLD MPI_COMM_WORLD

/* MPI counts in int, so what goes between two ranks goes in pieces. A shorter one is the last. */
#define PIECE (1 << 26)

static struct team team;

static int as_count(size_t count)
{
	if (count > INT_MAX)
		errx(EXIT_FAILURE, "the ranks have %s to exchange at once, and the limit is 2 GiB",
		     text_size(count).text);
	return (int)count;
}

static void sum(uint64_t *values, size_t count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, as_count(count), MPI_UINT64_T, MPI_SUM, WORLD);
}

static void most(int64_t *values, size_t count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, as_count(count), MPI_INT64_T, MPI_MAX, WORLD);
}

/* The bytes of each rank in one buffer. */
struct shares {
	int *sizes, *offsets;
};

static struct shares shares_open(void)
{
	int *both = memory_zeros(team.size, 2 * sizeof(int));

	return (struct shares){ both, both + team.size };
}

/* From the sizes. */
static void shares_place(struct shares shares, struct buffer *buffer)
{
	size_t total = 0;

	for (unsigned int i = 0; i < team.size; total += shares.sizes[i++])
		shares.offsets[i] = as_count(total);
	buffer->len = 0;
	buffer_reserve(buffer, total);
	buffer->len = total;
}

static void pool(const struct buffer *own, struct buffer *all, size_t *sizes)
{
	struct shares shares = shares_open();
	int size = as_count(own->len);

	MPI_Allgather(&size, 1, MPI_INT, shares.sizes, 1, MPI_INT, WORLD);
	shares_place(shares, all);
	MPI_Allgatherv(own->data, size, MPI_BYTE, all->data, shares.sizes, shares.offsets, MPI_BYTE,
		       WORLD);
	for (unsigned int i = 0; i < team.size; i++)
		sizes[i] = shares.sizes[i];
	free(shares.sizes);
}

static void trade(const struct buffer *out, struct buffer *in)
{
	static struct buffer all;
	struct shares sent = shares_open(), received = shares_open();

	for (unsigned int i = 0; i < team.size; i++)
		sent.sizes[i] = as_count(out[i].len);
	shares_place(sent, &all);
	for (unsigned int i = 0; i < team.size; i++)
		if (out[i].len)
			memcpy(all.data + sent.offsets[i], out[i].data, out[i].len);
	MPI_Alltoall(sent.sizes, 1, MPI_INT, received.sizes, 1, MPI_INT, WORLD);
	shares_place(received, in);
	MPI_Alltoallv(all.data, sent.sizes, sent.offsets, MPI_BYTE, in->data, received.sizes,
		      received.offsets, MPI_BYTE, WORLD);
	free(sent.sizes);
	free(received.sizes);
}

static void send_to(unsigned int to, const struct buffer *bytes)
{
	for (size_t at = 0; at <= bytes->len; at += PIECE)
		MPI_Send(bytes->len ? bytes->data + at : NULL, (int)MIN(bytes->len - at, PIECE),
			 MPI_BYTE, (int)to, 0, WORLD);
}

static void receive_from(unsigned int from, struct buffer *bytes)
{
	for (int size = PIECE; size == PIECE; bytes->len += size) {
		MPI_Status status;

		MPI_Probe((int)from, 0, WORLD, &status);
		MPI_Get_count(&status, MPI_BYTE, &size);
		MPI_Recv(buffer_reserve(bytes, size), size, MPI_BYTE, (int)from, 0, WORLD,
			 MPI_STATUS_IGNORE);
	}
}

const struct team *collective_team(void)
{
	int size, self;

	MPI_Comm_size(WORLD, &size);
	MPI_Comm_rank(WORLD, &self);
	team = (struct team){ size, self, sum, most, pool, trade, send_to, receive_from };
	return &team;
}
