/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Usage: calls_workload SCENARIO [ARGUMENT]. Makes known MPI calls on 4 ranks, for calls.bats. */

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANKS 4
#define WORLD MPI_COMM_WORLD
#define FORKS 100
#define THREAD_CALLS 20000

static int rank, next, previous;
static int in[256], out[256];
static unsigned long checksum;

static void absorb(void)
{
	for (size_t i = 0; i < sizeof(out) / sizeof(*out); i++)
		checksum = checksum * 31 + out[i];
}

static void point_to_point(void)
{
	MPI_Request requests[2];
	MPI_Datatype triple;
	MPI_Status status;

	MPI_Type_contiguous(3, MPI_INT, &triple);
	MPI_Type_commit(&triple);
	for (int i = 0; i < 10; i++) {
		MPI_Irecv(out, 5, triple, previous, 7, WORLD, &requests[0]);
		MPI_Send(in, 5, triple, next, 7, WORLD); /* ring */
		MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	}
	MPI_Type_free(&triple);
	absorb();
	MPI_Isend(in, 3, MPI_DOUBLE, next, 8, WORLD, &requests[0]);
	MPI_Recv(out, 9, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	checksum += status.MPI_SOURCE + status.MPI_TAG;
	MPI_Barrier(WORLD);
	MPI_Sendrecv(in, 2, MPI_INT, next, 9, out, 4, MPI_INT, previous, 9, WORLD, &status);
	MPI_Send(in, 100, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	absorb();
}

static void collectives(void)
{
	const int counts[RANKS] = { 1, 2, 3, 4 }, offsets[RANKS] = { 0, 16, 32, 48 };
	const int own[RANKS] = { rank + 1, rank + 1, rank + 1, rank + 1 };
	const MPI_Datatype types[RANKS] = { MPI_INT, MPI_INT, MPI_INT, MPI_INT };
	MPI_Request request;

	MPI_Bcast(out, 6, MPI_INT, 2, WORLD);
	MPI_Allreduce(in, out, 7, MPI_INT, MPI_SUM, WORLD);
	MPI_Iallreduce(MPI_IN_PLACE, out, 2, MPI_INT, MPI_SUM, WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	absorb();
	/* The arguments that are not significant on a rank are invalid there. */
	MPI_Gatherv(rank ? in : MPI_IN_PLACE, rank ? rank + 1 : -1,
		    rank ? MPI_INT : MPI_DATATYPE_NULL, out, rank ? NULL : counts, offsets,
		    rank ? MPI_DATATYPE_NULL : MPI_INT, 0, WORLD);
	MPI_Scatter(in, rank ? -1 : 5, rank ? MPI_DATATYPE_NULL : MPI_INT,
		    rank ? out : MPI_IN_PLACE, rank ? 5 : -1, rank ? MPI_INT : MPI_DATATYPE_NULL, 0,
		    WORLD);
	MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, 3, MPI_INT, WORLD);
	absorb();
	MPI_Alltoall(in, 2, MPI_INT, out, 2, MPI_INT, WORLD);
	MPI_Alltoallv(in, counts, offsets, MPI_INT, out, own, offsets, MPI_INT, WORLD);
	absorb();
	MPI_Alltoallw(in, counts, offsets, types, out, own, offsets, types, WORLD);
	MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD);
	absorb();
}

/* Creates communicators of the ranks 2 0 and 3 1, of 0 1 3, and twice of all. */
static void communicators(void)
{
	MPI_Comm half, three, copy;
	MPI_Group world, group;

	MPI_Comm_split(WORLD, rank % 2, -rank, &half);
	MPI_Bcast(out, 1, MPI_INT, 0, half);
	MPI_Comm_free(&half);
	if (rank != 2) {
		MPI_Comm_group(WORLD, &world);
		MPI_Group_incl(world, 3, (int[]){ 0, 1, 3 }, &group);
		MPI_Comm_create_group(WORLD, group, 5, &three);
		MPI_Bcast(out, 1, MPI_INT, 2, three);
	}
	for (int i = 0; i < 2; i++) {
		MPI_Comm_dup(WORLD, &copy);
		MPI_Barrier(copy);
		MPI_Comm_free(&copy);
	}
	absorb();
}

static MPI_Win new_window(int **memory)
{
	MPI_Win window;

	MPI_Win_allocate(64, sizeof(int), MPI_INFO_NULL, WORLD, memory, &window);
	memset(*memory, 0, 64);
	return window;
}

static void one_sided(void)
{
	int *memory;
	MPI_Win window = new_window(&memory);

	MPI_Win_fence(0, window);
	MPI_Put(in, 3, MPI_INT, next, 0, 3, MPI_INT, window);
	MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
	MPI_Win_lock(MPI_LOCK_SHARED, next, 0, window);
	MPI_Get_accumulate(in, 2, MPI_INT, out, 2, MPI_INT, next, 0, 2, MPI_INT, MPI_SUM, window);
	MPI_Win_unlock(next, window);
	MPI_Win_free(&window);
	absorb();
}

static void errors_and_fork(void)
{
	int class;

	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	MPI_Error_class(MPI_Send(in, 1, MPI_DATATYPE_NULL, next, 0, WORLD), &class);
	checksum += class;
	MPI_Error_class(MPI_Send(in, 1, MPI_INT, 1000, 0, WORLD), &class);
	checksum += class;
	if (!fork())
		_exit(0);
	wait(NULL);
}

/* Rank 0 waits for a late rank 3 through wildcards: by a receive, a wait, and a loop of tests. */
static void wildcards(void)
{
	MPI_Request requests[2] = { MPI_REQUEST_NULL, MPI_REQUEST_NULL };
	int flag = 0, index;
	MPI_Comm reversed;

	MPI_Comm_split(WORLD, 0, -rank, &reversed);
	for (int tag = 21; rank == 3 && tag <= 23; tag++) {
		MPI_Recv(out, 0, MPI_INT, 3, 0, reversed, MPI_STATUS_IGNORE);
		usleep(100000);
		MPI_Send(in, 1, MPI_INT, 3, tag, reversed);
	}
	if (rank != 0)
		return;
	MPI_Sendrecv(in, 0, MPI_INT, 0, 0, out, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed,
		     MPI_STATUS_IGNORE);
	MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, 22, reversed, &requests[1]);
	MPI_Send(in, 0, MPI_INT, 0, 0, reversed);
	MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
	MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &requests[1]);
	for (int tests = 1; !flag; tests++) {
		MPI_Test(&requests[0], &flag, MPI_STATUS_IGNORE);
		MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
		if (tests == 1000)
			MPI_Send(in, 0, MPI_INT, 0, 0, reversed);
		checksum = tests;
	}
}

/* Persistent requests, and a communicator of the ranks 0 2 1 3 that comes from an
 * intercommunicator. */
static void less_common(void)
{
	MPI_Comm half, inter, merged, copy;
	MPI_Request requests[2];

	MPI_Recv_init(out, 2, MPI_INT, previous, 0, WORLD, &requests[0]);
	MPI_Send_init(in, 2, MPI_INT, next, 0, WORLD, &requests[1]);
	for (int i = 0; i < 3; i++) {
		MPI_Startall(2, requests);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	}
	MPI_Comm_split(WORLD, rank % 2, 0, &half);
	MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 1, &inter);
	MPI_Allreduce(in, out, 1, MPI_INT, MPI_SUM, inter);
	MPI_Intercomm_merge(inter, rank % 2, &merged);
	MPI_Comm_idup(merged, &copy, &requests[0]);
	MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
	MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, 1, copy);
}

/* Forks while the main thread is in collectives. The children load a library. */
static void *fork_often(void *is_done)
{
	for (int i = 0; i < FORKS; i++) {
		pid_t child = fork();

		if (!child)
			_exit(!dlopen("libanl.so.1", RTLD_NOW));
		waitpid(child, NULL, 0);
	}
	*(_Atomic int *)is_done = 1;
	return NULL;
}

static void *probe_often(void *arg)
{
	int flag;

	for (int i = 0; i < THREAD_CALLS; i++)
		MPI_Iprobe(MPI_PROC_NULL, 0, WORLD, &flag, MPI_STATUS_IGNORE);
	return arg;
}

static void threads(void)
{
	pthread_t ids[3];

	for (int i = 0; i < 3; i++)
		pthread_create(&ids[i], NULL, probe_often, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(ids[i], NULL);
}

static void forks(void)
{
	_Atomic int is_done = 0;
	pthread_t id;

	pthread_create(&id, NULL, fork_often, &is_done);
	while (!is_done)
		MPI_Barrier(MPI_COMM_SELF);
	pthread_join(id, NULL);
}

static void hang(void)
{
	MPI_Request requests[3] = { MPI_REQUEST_NULL };
	int *memory, flag = 0;
	MPI_Win window = new_window(&memory);

	if (rank == 3)
		MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, window);
	if (rank == 1 || rank == 2) {
		MPI_Irecv(out, 1, MPI_INT, 3, 41, WORLD, &requests[1]);
		MPI_Irecv(out + 1, 1, MPI_INT, 3, 42, WORLD, &requests[2]);
	}
	puts("under way");
	fflush(stdout);
	if (rank == 0)
		MPI_Bcast(out, 1, MPI_INT, 3, WORLD);
	if (rank == 1)
		MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
	while (rank == 2 && !flag)
		MPI_Test(&requests[2], &flag, MPI_STATUS_IGNORE);
	for (;;)
		pause();
}

/* The library is found through this program's run path, and its own calls are bound lazily. */
static void load_later(const char *name)
{
	int (*function)(void) = dlsym(dlopen(name, RTLD_LAZY), "library_calls");

	function();
	checksum += dlsym(RTLD_NEXT, "puts") == dlsym(RTLD_DEFAULT, "puts");
}

int main(int argc, char **argv)
{
	const char *scenario = argv[1];
	int level;

	MPI_Init_thread(&argc, &argv,
			strcmp(scenario, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
			&level);
	MPI_Comm_rank(WORLD, &rank);
	next = (rank + 1) % RANKS;
	previous = (rank + RANKS - 1) % RANKS;
	for (size_t i = 0; i < sizeof(in) / sizeof(*in); i++)
		in[i] = rank * 1000 + i;
	if (!strcmp(scenario, "all")) {
		point_to_point();
		collectives();
		communicators();
		one_sided();
		errors_and_fork();
	} else if (!strcmp(scenario, "wildcards")) {
		less_common();
		wildcards();
	} else if (!strcmp(scenario, "threads")) {
		threads();
		load_later(argv[2]);
	} else if (!strcmp(scenario, "forks")) {
		forks();
	} else {
		hang();
	}
	MPI_Finalize();
	printf("rank %d: %lu\n", rank, checksum);
	return 0;
}
