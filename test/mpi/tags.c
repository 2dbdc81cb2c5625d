/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: tags threads | collectives
 *
 * Healthy traffic whose tags are known. In `threads`, each of the 4 threads of 2 ranks exchanges
 * 50 equal messages with its partner, under a tag of its own. In `collectives`, rank 1 comes late
 * to each call, and rank 0 sends to it by MPI_Ssend() on two communicators.
 */

#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define THREADS 4
#define MESSAGES 50
#define FIRST_TAG 100

static int rank;

static void *exchange(void *tag)
{
	char out[64] = "", in[MESSAGES][64];
	MPI_Request requests[MESSAGES];

	for (int i = 0; i < MESSAGES; i++) {
		MPI_Irecv(in[i], sizeof(*in), MPI_CHAR, !rank, *(int *)tag, MPI_COMM_WORLD,
			  &requests[i]);
		MPI_Send(out, sizeof(out), MPI_CHAR, !rank, *(int *)tag, MPI_COMM_WORLD);
		usleep(100);
	}
	MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
	return NULL;
}

static void threads(void)
{
	pthread_t each[THREADS];
	int tags[THREADS];

	for (int i = 0; i < THREADS; i++) {
		tags[i] = FIRST_TAG + i;
		pthread_create(&each[i], NULL, exchange, &tags[i]);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(each[i], NULL);
}

static void be_late(void)
{
	if (rank == 1)
		usleep(100000);
}

/* The program's own messages have 777 bytes, and its collectives 1,000 to 1,003. */
static void collectives(void)
{
	static char out[4000], in[4000];
	MPI_Comm comms[2] = { MPI_COMM_WORLD };

	MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
	for (int i = 0; i < 2; i++)
		if (rank)
			MPI_Recv(in, 777, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i],
				 MPI_STATUS_IGNORE);
		else
			MPI_Ssend(out, 777, MPI_CHAR, 1, 1 + 69999 * i, comms[i]);
	be_late();
	MPI_Bcast(out, 1000, MPI_CHAR, 1, MPI_COMM_WORLD);
	be_late();
	MPI_Allreduce(out, in, 1001, MPI_BYTE, MPI_BOR, comms[1]);
	be_late();
	MPI_Gather(out, 1002, MPI_CHAR, in, 1002, MPI_CHAR, 0, MPI_COMM_WORLD);
	be_late();
	MPI_Alltoall(out, 1003, MPI_CHAR, in, 1003, MPI_CHAR, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
	int has_threads = argc > 1 && !strcmp(argv[1], "threads"), provided;

	MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
			&provided);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Barrier(MPI_COMM_WORLD);
	if (has_threads)
		threads();
	else
		collectives();
	return MPI_Finalize();
}
