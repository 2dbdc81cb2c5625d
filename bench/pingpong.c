/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One job of the overhead benchmark, which sleeps between its turns. Two MPI ranks measure the
 * latency between them. A single rank sends to itself, and measures only its time inside MPI.
 * With SHORT_CALLS=test or SHORT_CALLS=receive, a single rank times calls that never wait.
 */

#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "turn.h"

#define MESSAGE_BYTES 64

/* Long enough for the software device to deliver a message, and too short for an efa:wait_gap. */
#define DELIVERY_NS 70000

/* Each function returns the ns that `count` round trips took. */
static uint64_t round_trips(int rank, int count)
{
	char message[MESSAGE_BYTES] = { 0 };
	uint64_t start = now_ns();

	for (int step = 0; step < 2 * count; step++) {
		if (step % 2 == rank)
			MPI_Send(message, sizeof(message), MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(message, sizeof(message), MPI_BYTE, !rank, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
	}
	return now_ns() - start;
}

/* Returns the ns in MPI's calls for one message. The time of its delivery passes outside them. */
static double time_calls(void)
{
	char out[MESSAGE_BYTES] = { 0 }, in[MESSAGE_BYTES];
	uint64_t start = now_ns(), sent, resumed;
	MPI_Request request;

	MPI_Irecv(in, sizeof(in), MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
	MPI_Send(out, sizeof(out), MPI_BYTE, 0, 0, MPI_COMM_WORLD);
	sent = now_ns();
	do
		resumed = now_ns();
	while (resumed - sent < DELIVERY_NS);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return (double)(sent - start + now_ns() - resumed);
}

/* Scales up the median of a quarter as many messages, since a late delivery makes MPI_Wait() spin.
 */
static uint64_t calls_alone(int rank, int count)
{
	double times[ROUND_TRIPS / 2];
	int messages = count < ROUND_TRIPS ? count / 2 : ROUND_TRIPS / 2;

	(void)rank;
	for (int i = 0; i < messages; i++)
		times[i] = time_calls();
	return (uint64_t)(2 * count * median(times, messages));
}

/* These two return the ns that two calls took, `count` times over. */
static uint64_t empty_tests(int rank, int count)
{
	MPI_Request request;
	uint64_t start, ns;
	int flag;

	MPI_Irecv(NULL, 0, MPI_BYTE, rank, 1, MPI_COMM_WORLD, &request);
	start = now_ns();
	for (int i = 0; i < 2 * count; i++)
		MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
	ns = now_ns() - start;
	MPI_Send(NULL, 0, MPI_BYTE, rank, 1, MPI_COMM_WORLD);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return ns;
}

/* MPI_Cancel() is not traced. A real message would vary by more than the cost from job to job. */
static uint64_t cancelled_receives(int rank, int count)
{
	uint64_t start = now_ns();
	char in[MESSAGE_BYTES];
	MPI_Request request;

	for (int i = 0; i < count; i++) {
		MPI_Irecv(in, sizeof(in), MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
		MPI_Cancel(&request);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
	return now_ns() - start;
}

int main(int argc, char **argv)
{
	uint64_t (*run)(int rank, int count);
	const char *short_calls = getenv("SHORT_CALLS");
	int rank, size, go, elapsed;
	char byte;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	run = size > 1 ? round_trips : calls_alone;
	if (short_calls)
		run = strcmp(short_calls, "test") ? cancelled_receives : empty_tests;
	if (argc != 2)
		errx(2, "usage: pingpong DIRECTORY");
	/* Warm up: handshakes, and the provider's first use of each of its buffers. */
	for (int i = 0; i < 100; i++)
		run(rank, ROUND_TRIPS);
	printf("%d\n", getpid());
	fflush(stdout);

	go = open_pipe(argv[1], rank ? "go1" : "go0", O_RDONLY);
	elapsed = rank ? -1 : open_pipe(argv[1], "elapsed", O_WRONLY);
	while (read(go, &byte, 1) == 1) {
		uint64_t ns;

		run(rank, WARM_UP_TRIPS);
		ns = run(rank, ROUND_TRIPS);
		if (!rank && write(elapsed, &ns, sizeof(ns)) != sizeof(ns))
			err(1, "cannot answer the driver");
	}
	MPI_Finalize();
	return 0;
}
