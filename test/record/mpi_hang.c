/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Two MPI ranks make 100 round trips, and then each waits for a message that never comes. */

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int rank, out = 0, in;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 100; i++) {
		if (rank)
			MPI_Recv(&in, 1, MPI_INT, 0, 0x7A000, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		MPI_Send(&out, 1, MPI_INT, !rank, 0x7A000, MPI_COMM_WORLD);
		if (!rank)
			MPI_Recv(&in, 1, MPI_INT, 1, 0x7A000, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	}
	printf("%d: under way as %d\n", rank, getpid());
	fflush(stdout);
	MPI_Recv(&in, 1, MPI_INT, !rank, 0x7A042, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
