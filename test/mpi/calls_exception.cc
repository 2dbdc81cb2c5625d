/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An error handler leaves a call by an exception, and the program carries on. */

#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <stdexcept>

static void raise_error(MPI_Comm *, int *, ...)
{
	throw std::runtime_error("MPI");
}

int main()
{
	MPI_Errhandler handler;
	int value = 0, status = 1;

	MPI_Init(nullptr, nullptr);
	MPI_Comm_create_errhandler(raise_error, &handler);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
	try {
		MPI_Send(&value, 1, MPI_INT, 1000, 0, MPI_COMM_WORLD);
	} catch (const std::runtime_error &) {
		status = 0;
	}
	MPI_Reduce(&status, &value, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); /* caught */
	MPI_Finalize(); /* end */
	return status;
}
