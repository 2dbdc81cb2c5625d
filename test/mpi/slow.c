/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * slow PATTERN STEPS MS: in each step, the last rank sleeps for MS, and then all ranks communicate.
 * Each rank prints the time that it has spent communicating, in
 * ns.
 */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VALUES 16

static double in[VALUES], out[VALUES];
static int rank, size;
static MPI_Comm reversed;

static void allreduce(void)
{
	MPI_Allreduce(out, in, VALUES, MPI_DOUBLE, MPI_SUM, reversed);
}

/* A message goes from each rank to the one before it, and the first rank answers the last. */
static void chain(void)
{
	if (rank < size - 1)
		MPI_Recv(in, VALUES, MPI_DOUBLE, rank + 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Send(out, VALUES, MPI_DOUBLE, (rank + size - 1) % size, 7, MPI_COMM_WORLD);
	if (rank == size - 1)
		MPI_Recv(in, VALUES, MPI_DOUBLE, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void halo(void)
{
	MPI_Request requests[4];
	MPI_Status statuses[4];

	for (size_t side = 0; side < 2; side++) {
		int peer = (rank + (side ? 1 : size - 1)) % size;

		MPI_Irecv(&in[side], 1, MPI_DOUBLE, peer, 9, MPI_COMM_WORLD, &requests[side]);
		MPI_Isend(&out[side], 1, MPI_DOUBLE, peer, 9, MPI_COMM_WORLD, &requests[2 + side]);
	}
	MPI_Waitall(4, requests, statuses);
}

/* The last rank sends to every other, and each of those tests for its message in a loop. */
static void tests(void)
{
	MPI_Request request;
	int done = 0;

	if (rank == size - 1) {
		for (int peer = 0; peer < rank; peer++)
			MPI_Send(out, VALUES, MPI_DOUBLE, peer, 8, MPI_COMM_WORLD);
		return;
	}
	MPI_Irecv(in, VALUES, MPI_DOUBLE, size - 1, 8, MPI_COMM_WORLD, &request);
	while (!done)
		MPI_Test(&request, &done, MPI_STATUS_IGNORE);
} /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a test ends a request. */

int main(int argc, char **argv)
{
	double spent = 0;
	void (*pattern)(void);

	if (argc != 4)
		return 2;
	pattern = !strcmp(argv[1], "chain") ? chain :
		  !strcmp(argv[1], "halo")  ? halo :
		  !strcmp(argv[1], "tests") ? tests :
					      allreduce;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
	MPI_Barrier(MPI_COMM_WORLD);
	for (long step = strtol(argv[2], NULL, 10); step > 0; step--) {
		double woken;

		if (rank == size - 1)
			usleep(1000 * strtol(argv[3], NULL, 10));
		woken = MPI_Wtime();
		pattern();
		spent += MPI_Wtime() - woken;
	}
	printf("{\"rank\": %d, \"spent\": %.0f}\n", rank, spent * 1e9);
	MPI_Finalize();
	return 0;
}
