/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A PMPI tool. At MPI_Finalize(), it writes each function's calls and bytes to the file
 * counted-RANK. */

#include <mpi.h>
#include <stdio.h>

static struct total {
	const char *name;
	long calls, bytes;
} totals[64];

static long bytes_of(long count, MPI_Datatype type)
{
	int size;

	PMPI_Type_size(type, &size);
	return count * size;
}

static long sum_of(const int *counts, MPI_Comm comm)
{
	long sum = 0;
	int size;

	PMPI_Comm_size(comm, &size);
	while (size--)
		sum += counts[size];
	return sum;
}

static long size_of(MPI_Comm comm)
{
	int size;

	PMPI_Comm_size(comm, &size);
	return size;
}

#define COUNT(function, parameters, arguments, amount)      \
	int MPI_##function parameters                       \
	{                                                   \
		struct total *total = &totals[__COUNTER__]; \
		int error = PMPI_##function arguments;      \
                                                            \
		total->name = "MPI_" #function;             \
		total->calls++;                             \
		total->bytes += error ? 0 : (amount);       \
		return error;                               \
	}

typedef MPI_Datatype Type;
typedef MPI_Comm Comm;

/* clang-format off */
COUNT(Send, (const void *b, int n, Type t, int p, int g, Comm c), (b, n, t, p, g, c),
      p == MPI_PROC_NULL ? 0 : bytes_of(n, t))
COUNT(Isend, (const void *b, int n, Type t, int p, int g, Comm c, MPI_Request *q),
      (b, n, t, p, g, c, q), bytes_of(n, t))
COUNT(Recv, (void *b, int n, Type t, int p, int g, Comm c, MPI_Status *s), (b, n, t, p, g, c, s),
      bytes_of(n, t))
COUNT(Irecv, (void *b, int n, Type t, int p, int g, Comm c, MPI_Request *q), (b, n, t, p, g, c, q),
      bytes_of(n, t))
COUNT(Sendrecv, (const void *b, int n, Type t, int p, int g, void *B, int N, Type T, int P, int G,
		 Comm c, MPI_Status *s), (b, n, t, p, g, B, N, T, P, G, c, s),
      bytes_of(n, t) + bytes_of(N, T))
COUNT(Wait, (MPI_Request *q, MPI_Status *s), (q, s), 0)
COUNT(Barrier, (Comm c), (c), 0)
COUNT(Bcast, (void *b, int n, Type t, int r, Comm c), (b, n, t, r, c), bytes_of(n, t))
COUNT(Allreduce, (const void *b, void *B, int n, Type t, MPI_Op o, Comm c), (b, B, n, t, o, c),
      bytes_of(n, t))
COUNT(Iallreduce, (const void *b, void *B, int n, Type t, MPI_Op o, Comm c, MPI_Request *q),
      (b, B, n, t, o, c, q), bytes_of(n, t))
COUNT(Gatherv, (const void *b, int n, Type t, void *B, const int *N, const int *D, Type T, int r,
		Comm c), (b, n, t, B, N, D, T, r, c),
      b == MPI_IN_PLACE ? bytes_of(N[r], T) : bytes_of(n, t))
COUNT(Scatter, (const void *b, int n, Type t, void *B, int N, Type T, int r, Comm c),
      (b, n, t, B, N, T, r, c), B == MPI_IN_PLACE ? bytes_of(n, t) : bytes_of(N, T))
COUNT(Allgather, (const void *b, int n, Type t, void *B, int N, Type T, Comm c),
      (b, n, t, B, N, T, c), bytes_of(N, T))
COUNT(Alltoall, (const void *b, int n, Type t, void *B, int N, Type T, Comm c),
      (b, n, t, B, N, T, c), bytes_of(n * size_of(c), t))
COUNT(Alltoallv, (const void *b, const int *n, const int *d, Type t, void *B, const int *N,
		  const int *D, Type T, Comm c), (b, n, d, t, B, N, D, T, c),
      bytes_of(sum_of(n, c), t))
COUNT(Alltoallw, (const void *b, const int *n, const int *d, const Type *t, void *B, const int *N,
		  const int *D, const Type *T, Comm c), (b, n, d, t, B, N, D, T, c),
      bytes_of(sum_of(n, c), t[0]))
COUNT(Reduce_scatter, (const void *b, void *B, const int *n, Type t, MPI_Op o, Comm c),
      (b, B, n, t, o, c), bytes_of(sum_of(n, c), t))
COUNT(Comm_split, (Comm c, int color, int key, Comm *o), (c, color, key, o), 0)
COUNT(Comm_create_group, (Comm c, MPI_Group group, int g, Comm *o), (c, group, g, o), 0)
COUNT(Comm_dup, (Comm c, Comm *o), (c, o), 0)
COUNT(Comm_free, (Comm *c), (c), 0)
COUNT(Win_allocate, (MPI_Aint size, int unit, MPI_Info i, Comm c, void *b, MPI_Win *w),
      (size, unit, i, c, b, w), 0)
COUNT(Win_fence, (int a, MPI_Win w), (a, w), 0)
COUNT(Win_lock, (int type, int p, int a, MPI_Win w), (type, p, a, w), 0)
COUNT(Win_unlock, (int p, MPI_Win w), (p, w), 0)
COUNT(Win_free, (MPI_Win *w), (w), 0)
COUNT(Put, (const void *b, int n, Type t, int p, MPI_Aint d, int N, Type T, MPI_Win w),
      (b, n, t, p, d, N, T, w), bytes_of(n, t))
COUNT(Get_accumulate, (const void *b, int n, Type t, void *B, int N, Type T, int p, MPI_Aint d,
		       int m, Type u, MPI_Op o, MPI_Win w), (b, n, t, B, N, T, p, d, m, u, o, w),
      bytes_of(m, u))

int MPI_Finalize(void)
/* clang-format on */
{
	char name[32];
	FILE *file;
	int rank;

	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	snprintf(name, sizeof(name), "counted-%d", rank);
	file = fopen(name, "w");
	for (size_t i = 0; i < sizeof(totals) / sizeof(*totals); i++)
		if (totals[i].calls)
			fprintf(file, "%s %ld %ld\n", totals[i].name, totals[i].calls,
				totals[i].bytes);
	fprintf(file, "MPI_Finalize 1 0\n");
	fclose(file);
	return PMPI_Finalize();
}
