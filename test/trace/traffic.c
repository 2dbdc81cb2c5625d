/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An MPI program that checks its data, and prints RANK TAG BYTES of each point-to-point message. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_TAG 0x7A000

static int rank, ranks;

static void require(int condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "rank %d: wrong %s\n", rank, what);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

static unsigned char byte_at(int at, int sender, int tag)
{
	return at * 31 + (at >> 12) + sender + tag;
}

static void receive(unsigned char *buffer, int room, int source, int tag)
{
	MPI_Status status;
	int len;

	MPI_Recv(buffer, room, MPI_BYTE, source, tag, MPI_COMM_WORLD, &status);
	MPI_Get_count(&status, MPI_BYTE, &len);
	for (int at = 0; at < len; at++)
		require(buffer[at] == byte_at(at, status.MPI_SOURCE, status.MPI_TAG), "byte");
	printf("received %d %d %d\n", rank, status.MPI_TAG, len);
}

static void start_send(unsigned char *buffer, int len, int to, int tag, MPI_Request *request)
{
	for (int at = 0; at < len; at++)
		buffer[at] = byte_at(at, rank, tag);
	MPI_Isend(buffer, len, MPI_BYTE, to, tag, MPI_COMM_WORLD, request);
	printf("sent %d %d %d\n", rank, tag, len);
}

static void collectives(void)
{
	int *out = calloc(ranks, sizeof(int)), *in = calloc(ranks, sizeof(int));
	int sum, value = rank ? 0 : 42;

	MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
	require(value == 42, "broadcast");
	MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	require(sum == ranks * (ranks - 1) / 2, "sum");
	for (int to = 0; to < ranks; to++)
		out[to] = 100 * rank + to;
	MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
	for (int from = 0; from < ranks; from++)
		require(in[from] == 100 * from + rank, "all-to-all");
	free(out);
	free(in);
}

int main(int argc, char **argv)
{
	int largest = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1024, tag = FIRST_TAG;
	unsigned char *out = malloc(largest), *in = malloc(largest);
	MPI_Request request;

	setvbuf(stdout, NULL, _IOLBF, 0);
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);

	/* Send around the ring, at 0 bytes and at each power of four. */
	for (long len = 0; len <= largest; len = len ? 4 * len : 1, tag++) {
		start_send(out, (int)len, (rank + 1) % ranks, tag, &request);
		receive(in, largest, (rank + ranks - 1) % ranks, tag);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	MPI_Barrier(MPI_COMM_WORLD);

	if (rank) {
		start_send(out, 100 + rank, 0, tag + rank, &request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	for (int others = 1; !rank && others < ranks; others++)
		receive(in, largest, MPI_ANY_SOURCE, MPI_ANY_TAG);

	collectives();
	MPI_Finalize();
	puts("passed");
	free(out);
	free(in);
	return 0;
}
