/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An MPI program, healthy or with the ailment that its argument names. */

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char out[1 << 20], in[1 << 20];
static int rank, size;

static void healthy(void)
{
	int next = (rank + 1) % size, previous = (rank + size - 1) % size;
	MPI_Request last, both[2];

	/* Posted in advance, for the very end. */
	MPI_Irecv(in, 0, MPI_CHAR, previous, 99, MPI_COMM_WORLD, &last);
	for (int round = 0; round < 60; round++) {
		int bytes = 1 << round % 21;

		MPI_Irecv(in, bytes, MPI_CHAR, round % 2 ? previous : MPI_ANY_SOURCE, round,
			  MPI_COMM_WORLD, both);
		MPI_Isend(out, bytes, MPI_CHAR, next, round, MPI_COMM_WORLD, both + 1);
		MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
		MPI_Allreduce(out, in, 256, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
		MPI_Bcast(out, 4096, MPI_CHAR, round % size, MPI_COMM_WORLD);
		MPI_Alltoall(out, 512, MPI_CHAR, in, 512, MPI_CHAR, MPI_COMM_WORLD);
	}
	MPI_Send(out, 0, MPI_CHAR, next, 99, MPI_COMM_WORLD);
	MPI_Wait(&last, MPI_STATUS_IGNORE);
}

static void receive(int from, int tag)
{
	MPI_Recv(in, 8, MPI_CHAR, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Healthy too: rank 0 only waits for the others, which work alike. */
static void farm(void)
{
	for (int round = 0; round < 20; round++) {
		for (int worker = 1; !rank && worker < size; worker++)
			receive(worker, 1);
		if (rank && !usleep(20000))
			MPI_Send(out, 8, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
	}
}

/* The last but one is at fault, where one is. */
static void ail(const char *name)
{
	int culprit = size - 2;

	puts("under way");
	fflush(stdout);

	if (!strcmp(name, "wrong_tag") && rank == culprit)
		MPI_Send(out, 8, MPI_CHAR, rank + 1, 41, MPI_COMM_WORLD);
	if (!strcmp(name, "wrong_tag") && rank == culprit + 1)
		receive(culprit, 42);
	if (!strcmp(name, "circle"))
		receive((rank + 1) % size, 42);
	if (!strcmp(name, "head_to_head"))
		MPI_Ssend(out, 8, MPI_CHAR, rank ^ 1, 42, MPI_COMM_WORLD);
	if (!strcmp(name, "absent") && rank == culprit)
		pause();
	if (!strcmp(name, "crash") && rank == culprit && !usleep(200000))
		raise(SIGKILL);
	if (!strcmp(name, "abort") && rank == culprit && !usleep(100000))
		MPI_Abort(MPI_COMM_WORLD, 3);
	if (!strcmp(name, "skipped_send") && rank == culprit + 1)
		receive(culprit, 42);
	if (getenv("BARRIER") || (!strcmp(name, "other_collective") && rank == culprit))
		MPI_Barrier(MPI_COMM_WORLD);
	for (int round = 0; round < 30; round++) {
		if (!strcmp(name, "straggler"))
			usleep(rank == culprit ? 20000 : 2000);
		MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 1 && !strcmp(argv[1], "farm"))
		farm();
	else if (argc > 1)
		ail(argv[1]);
	else
		healthy();
	return MPI_Finalize();
}
