/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The slow job of docs/tutorial.md. Each rank updates its tiles of a grid, then trades edges. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TILES 8
#define STEPS 100
#define EDGE 512

static int rank, ranks;

/* An equal share, rounded up. The last rank takes what is left. */
static int my_tiles(void)
{
	int share = (TILES - 1) / ranks;

	return rank < ranks - 1 ? share : TILES - share * rank;
}

/* Stands for a kernel on a GPU, and so takes as long on any machine. */
static void update_tile(void)
{
	usleep(5000);
}

static void trade_edges(void)
{
	static double mine[EDGE], theirs[EDGE];
	int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;

	MPI_Sendrecv(mine, EDGE, MPI_DOUBLE, right, 1, theirs, EDGE, MPI_DOUBLE, left, 1,
		     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Sendrecv(mine, EDGE, MPI_DOUBLE, left, 2, theirs, EDGE, MPI_DOUBLE, right, 2,
		     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	long steps = argc > 1 ? strtol(argv[1], NULL, 10) : STEPS;
	int tiles;
	double start;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	tiles = my_tiles();
	MPI_Barrier(MPI_COMM_WORLD);

	start = MPI_Wtime();
	for (long step = 0; step < steps; step++) {
		for (int tile = 0; tile < tiles; tile++)
			update_tile();
		trade_edges();
	}
	if (rank == 0)
		printf("%.1f ms a step\n", (MPI_Wtime() - start) * 1000 / (double)steps);
	return MPI_Finalize();
}
