/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An MPI program that runs the scenario named by its argument, or healthy traffic without one. */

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

	/* This receive is posted in advance, and matched only at the very end. */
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

/* Healthy: rank 0 only waits for the other ranks, which all work equally long. */
static void farm(void)
{
	for (int round = 0; round < 20; round++) {
		for (int worker = 1; !rank && worker < size; worker++)
			receive(worker, 1);
		if (rank && !usleep(20000))
			MPI_Send(out, 8, MPI_CHAR, 0, 1, MPI_COMM_WORLD);
	}
}

/* The ranks form pairs, and each probes for a message from its partner that never comes. */
static void probe(const char *how)
{
	MPI_Comm comms[2] = { MPI_COMM_WORLD };
	MPI_Message message;

	MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
	if (!strcmp(how, "probe"))
		MPI_Probe(rank ^ 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (!strcmp(how, "mprobe"))
		MPI_Mprobe(rank ^ 1, 42, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
	for (int turn = 0, found = 0; !found; turn++, usleep(1000))
		MPI_Iprobe(rank ^ 1, 42 + turn % 3, comms[turn % 2], &found, MPI_STATUS_IGNORE);
}

/*
 * Rank 0 probes each other rank in turn, for `tags` tags. Those ranks wait for rank 0, except the
 * last, which stops making calls.
 */
static void serve(int tags)
{
	if (rank == size - 1)
		pause();
	if (rank)
		receive(0, 41);
	for (int found = 0; !found;)
		for (int source = 1; source < size; source++)
			for (int tag = 42; tag < 42 + tags; tag++)
				MPI_Iprobe(source, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* Healthy: each message comes late, to a rank that probes for it. */
static void probe_and_find(void)
{
	MPI_Message message;

	for (int round = 0; round < 20; round++) {
		if (rank % 2) {
			usleep(5000);
			MPI_Send(out, 1000 + round, MPI_CHAR, rank - 1, 5, MPI_COMM_WORLD);
		} else if (round % 2) {
			MPI_Mprobe(rank + 1, 5, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
			MPI_Mrecv(in, 2000, MPI_CHAR, &message, MPI_STATUS_IGNORE);
		} else {
			MPI_Probe(rank + 1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
			MPI_Recv(in, 2000, MPI_CHAR, rank + 1, 5, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
		}
	}
}

/* In the scenarios with one faulty rank, that is the second to last. */
static void run_fault(const char *name)
{
	int faulty_rank = size - 2;

	puts("under way");
	fflush(stdout);

	if (!strcmp(name, "wrong_tag") && rank == faulty_rank)
		MPI_Send(out, 8, MPI_CHAR, rank + 1, 41, MPI_COMM_WORLD);
	if (!strcmp(name, "wrong_tag") && rank == faulty_rank + 1)
		receive(faulty_rank, 42);
	if (strstr(name, "probe"))
		probe(name);
	if (!strcmp(name, "server"))
		serve(2);
	if (!strcmp(name, "server_of_many_tags"))
		serve(10);
	if (!strcmp(name, "cycle"))
		receive((rank + 1) % size, 42);
	if (!strcmp(name, "head_to_head"))
		MPI_Ssend(out, 8, MPI_CHAR, rank ^ 1, 42, MPI_COMM_WORLD);
	if (!strcmp(name, "long_head_to_head"))
		MPI_Send(out, sizeof(out), MPI_CHAR, rank ^ 1, 42, MPI_COMM_WORLD);
	if (!strcmp(name, "absent") && rank == faulty_rank)
		pause();
	if (!strcmp(name, "crash") && rank == faulty_rank && !usleep(200000))
		raise(SIGKILL);
	if (!strcmp(name, "abort") && rank == faulty_rank && !usleep(100000))
		MPI_Abort(MPI_COMM_WORLD, 3);
	if (!strcmp(name, "skipped_send") && rank == faulty_rank + 1)
		receive(faulty_rank, 42);
	if (getenv("BARRIER") || (!strcmp(name, "other_collective") && rank == faulty_rank))
		MPI_Barrier(MPI_COMM_WORLD);
	for (int round = 0; round < 30; round++) {
		if (!strcmp(name, "straggler"))
			usleep(rank == faulty_rank ? 60000 : 2000);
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
	else if (argc > 1 && !strcmp(argv[1], "found"))
		probe_and_find();
	else if (argc > 1)
		run_fault(argv[1]);
	else
		healthy();
	return MPI_Finalize();
}
