/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One job of the overhead benchmark: two MPI ranks that sleep between their turns. */

#include <mpi.h>
#include <unistd.h>

#include "turn.h"

#define MESSAGE_BYTES 64

static void round_trips(int rank, int count)
{
	char message[MESSAGE_BYTES] = { 0 };

	for (int step = 0; step < 2 * count; step++) {
		if (step % 2 == rank)
			MPI_Send(message, sizeof(message), MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(message, sizeof(message), MPI_BYTE, !rank, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
	}
}

int main(int argc, char **argv)
{
	int rank, go, elapsed;
	char byte;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (argc != 2)
		errx(2, "usage: pingpong DIRECTORY");
	/* Warm up: handshakes, and the provider's first use of each of its buffers. */
	round_trips(rank, 20000);
	printf("%d\n", getpid());
	fflush(stdout);

	go = open_pipe(argv[1], rank ? "go1" : "go0", O_RDONLY);
	elapsed = rank ? -1 : open_pipe(argv[1], "elapsed", O_WRONLY);
	while (read(go, &byte, 1) == 1) {
		uint64_t ns;

		round_trips(rank, WARM_UP_TRIPS);
		ns = now_ns();
		round_trips(rank, ROUND_TRIPS);
		ns = now_ns() - ns;
		if (!rank && write(elapsed, &ns, sizeof(ns)) != sizeof(ns))
			err(1, "cannot answer the driver");
	}
	MPI_Finalize();
	return 0;
}
