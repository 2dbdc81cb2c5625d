/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A library that calls_workload loads after MPI_Init(). */

#include <mpi.h>

int library_calls(void);

int library_calls(void)
{
	int value = 0;

	for (int i = 0; i < 3; i++)
		MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); /* later */
	return value;
}
