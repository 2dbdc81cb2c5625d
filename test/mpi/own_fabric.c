/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: own_fabric late | alone
 *
 * A correct program whose ranks open a fabric of their own. With `late`, rank 0 does so before a
 * broadcast, and the others after it. With `alone`, only the launcher's rank 0 calls MPI_Barrier().
 */

#include <mpi.h>
#include <rdma/fi_domain.h>
#include <stdlib.h>
#include <string.h>

static void open_fabric(void)
{
	struct fi_info *hints = fi_allocinfo(), *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;

	hints->fabric_attr->prov_name = strdup("tcp");
	if (fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info) ||
	    fi_fabric(info->fabric_attr, &fabric, NULL) || fi_domain(fabric, info, &domain, NULL))
		exit(1);
}

int main(int argc, char **argv)
{
	int rank, value = 0;

	if (argc != 2)
		return 2;
	if (!strcmp(argv[1], "alone")) {
		open_fabric();
		MPI_Init(&argc, &argv);
		if (!strcmp(getenv("RANK") ?: "", "0"))
			MPI_Barrier(MPI_COMM_WORLD);
		return MPI_Finalize();
	}
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (!rank)
		open_fabric();
	MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
	if (rank)
		open_fabric();
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Finalize();
}
