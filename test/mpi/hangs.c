/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: hangs SCENARIO
 *
 * Four ranks that hang, in most scenarios because of rank 2. doctor.bats finds the lines that it
 * expects by the comments at their ends.
 */

#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define LARGE (1 << 19)

static double out[LARGE], in[LARGE];
static int rank;
static MPI_Comm pair, copy;

static void allreduce(void)
{
	MPI_Allreduce(out, in, 8, MPI_DOUBLE, MPI_SUM, WORLD); /* allreduce */
}

static void send_to(int peer, int tag, MPI_Comm comm)
{
	MPI_Send(out, 8, MPI_DOUBLE, peer, tag, comm); /* send */
}

static void receive_from(int peer, int tag)
{
	MPI_Recv(in, LARGE, MPI_DOUBLE, peer, tag, WORLD, MPI_STATUS_IGNORE); /* receive */
}

static void skipped_barrier(void)
{
	if (rank != 2)
		MPI_Barrier(WORLD); /* barrier */
}

static void skipped_in_pair(void)
{
	if (rank != 2)
		MPI_Barrier(pair); /* barrier of a pair */
}

static void skipped_in_loop(void)
{
	for (int step = 0; step < 10; step++)
		if (rank != 2 || step != 5)
			allreduce();
}

static void different_roots(void)
{
	MPI_Bcast(out, LARGE, MPI_DOUBLE, rank == 2 ? 3 : 0, WORLD); /* bcast */
}

static void wrong_tag(void)
{
	if (rank == 1)
		send_to(2, 41, WORLD);
	if (rank == 2)
		receive_from(1, 42);
}

static void wrong_communicator(void)
{
	if (rank == 1)
		send_to(2, 42, copy);
	if (rank == 2)
		receive_from(1, 42);
}

/* The earlier messages have other tags, and were received. */
static void skipped_send(void)
{
	for (int tag = 0; tag < 6; tag++) {
		if (rank == 1 && tag < 5)
			send_to(2, tag, WORLD);
		if (rank == 2)
			receive_from(1, tag);
	}
}

static void head_to_head(void)
{
	MPI_Send(out, LARGE, MPI_DOUBLE, rank ^ 1, 42, WORLD); /* long send */
	receive_from(rank ^ 1, 42);
}

static void ssend(void)
{
	MPI_Ssend(out, 1, MPI_DOUBLE, rank ^ 1, 42, WORLD); /* ssend */
	receive_from(rank ^ 1, 42);
}

static void probe(void)
{
	MPI_Probe(rank ^ 1, 42, WORLD, MPI_STATUS_IGNORE); /* probe */
}

static void any_source(void)
{
	if (rank == 2)
		receive_from(MPI_ANY_SOURCE, 42);
}

static void missing_fence(void)
{
	MPI_Win window;

	MPI_Win_create(in, sizeof(in), 8, MPI_INFO_NULL, WORLD, &window);
	MPI_Win_fence(0, window);
	if (rank != 2)
		MPI_Win_fence(0, window); /* fence */
}

static void lock_kept(void)
{
	MPI_Win window;
	double *memory;

	MPI_Win_allocate(64, 8, MPI_INFO_NULL, WORLD, &memory, &window);
	if (rank == 2) {
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window); /* lock */
		MPI_Put(out, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
		MPI_Win_flush(0, window);
	}
	MPI_Barrier(WORLD);
	if (rank == 1) {
		MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
		MPI_Get(in, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
		MPI_Win_unlock(0, window);
	}
}

static void finalize(void)
{
	MPI_Finalize(); /* finalize */
	_exit(0);
}

static void early_finalize(void)
{
	if (rank == 2)
		finalize();
	receive_from(rank == 3 ? 2 : 3, 42);
}

static void mutex(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	for (int i = 0; rank == 2 && i < 2; i++)
		pthread_mutex_lock(&lock); /* mutex */
}

/* Rank 2's neighbours have received from their other neighbours. */
static void read_before_halo(void)
{
	MPI_Request requests[4];
	int ends[2];

	if (rank == 2 && (pipe(ends) || read(ends[0], in, 1))) /* read */
		return;
	for (int i = 0; i < 2; i++) {
		int peer = (rank + 1 + 2 * i) % 4;

		MPI_Irecv(in + i, 1, MPI_DOUBLE, peer, 7, WORLD, &requests[i]);
		MPI_Isend(out, 1, MPI_DOUBLE, peer, 7, WORLD, &requests[2 + i]);
	}
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); /* waitall */
}

/* Healthy: all ranks compute, with a receive posted that they test now and then. */
static void computing(void)
{
	MPI_Request request;

	MPI_Irecv(in, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 7, WORLD, &request);
	for (int is_done = 0; !is_done; usleep(20000))
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* clang-format off */
#define SCENARIO(name) { #name, name }
static const struct {
	const char *name;
	void (*run)(void);
} scenarios[] = {
	SCENARIO(skipped_barrier), SCENARIO(skipped_in_pair), SCENARIO(skipped_in_loop),
	SCENARIO(different_roots), SCENARIO(wrong_tag), SCENARIO(wrong_communicator),
	SCENARIO(skipped_send), SCENARIO(head_to_head), SCENARIO(ssend), SCENARIO(probe),
	SCENARIO(any_source), SCENARIO(missing_fence), SCENARIO(lock_kept), SCENARIO(early_finalize),
	SCENARIO(mutex), SCENARIO(read_before_halo), SCENARIO(computing),
};
/* clang-format on */

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_split(WORLD, rank / 2, rank, &pair);
	MPI_Comm_dup(WORLD, &copy);
	MPI_Alltoall(out, 1, MPI_DOUBLE, in, 1, MPI_DOUBLE, WORLD);
	puts("under way");
	fflush(stdout);
	for (size_t i = 0; i < sizeof(scenarios) / sizeof(*scenarios); i++)
		if (argc == 2 && !strcmp(argv[1], scenarios[i].name))
			scenarios[i].run();
	allreduce();
	finalize();
}
