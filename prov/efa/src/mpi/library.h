/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the process's MPI library, and knows the two ABIs: Open MPI's, whose handles are pointers,
 * and MPICH's, whose handles are ints. Every argument of an MPI function fits a machine word.
 */

#ifndef EFA_TP_MPI_LIBRARY_H
#define EFA_TP_MPI_LIBRARY_H

#include <limits.h>

#include "core/base.h"
#include "ipc/mpi_values.h"

typedef uintptr_t efa_tp_word;

/* Both ABIs have these values. */
#define EFA_TP_MPI_ABI_ANY_TAG (-1)
#define EFA_TP_MPI_ABI_THREAD_MULTIPLE 3

/* Room for an MPI_Status of either ABI. */
struct efa_tp_mpi_status {
	_Alignas(8) int words[8];
};

struct efa_tp_mpi_abi {
	/* The bits of an argument that hold a handle. The upper half of an int is undefined. */
	efa_tp_word handle_mask;
	efa_tp_word comm_world, comm_self, comm_null, datatype_null, request_null;
	/* Open MPI's one request for everything that is complete from the start. */
	efa_tp_word request_empty;
	efa_tp_word in_place, status_ignore;
	int any_source, proc_null, lock_exclusive;
	/* The index of MPI_SOURCE among the ints of a status. MPI_TAG follows it. */
	int status_source;

	/* The only functions that the plug-in calls for itself. All are local, and no tool sees
	 * them. */
	int (*initialized)(int *flag);
	int (*finalized)(int *flag);
	int (*query_thread)(int *level);
	int (*comm_rank)(efa_tp_word comm, int *rank);
	int (*comm_size)(efa_tp_word comm, int *size);
	int (*comm_group)(efa_tp_word comm, void *group);
	int (*group_translate_ranks)(efa_tp_word from, int count, const int *ranks, efa_tp_word to,
				     int *result);
	int (*group_incl)(efa_tp_word group, int count, const int *ranks, void *result);
	int (*group_free)(void *group);
	int (*type_size_x)(efa_tp_word datatype, long long *size);
	int (*test_cancelled)(const void *status, int *flag);
};

struct efa_tp_mpi_library_info {
	enum efa_tp_mpi_library library;
	/* Whether efa_tp_mpi_abi is valid. */
	bool has_abi;
	/* From dlopen(). The library is never closed. */
	void *handle;
	char version[128], file[PATH_MAX];
};

/* Constant once efa_tp_mpi_library_find() has found a library. */
extern struct efa_tp_mpi_abi efa_tp_mpi_abi;

/* It may be called inside MPI_Init(). */
void efa_tp_mpi_library_find(struct efa_tp_mpi_library_info *info);

static inline bool efa_tp_mpi_has_int_handles(void)
{
	return efa_tp_mpi_abi.handle_mask == UINT32_MAX;
}

/* Reads element `index` of an array of handles. */
static inline efa_tp_word efa_tp_mpi_handle_at(efa_tp_word array, size_t index)
{
	return efa_tp_mpi_has_int_handles() ? ((const uint32_t *)array)[index] :
					      ((const efa_tp_word *)array)[index];
}

/* The two high bits of MPICH's handles are 0 if it is null, and 1 if it is predefined. */
static inline bool efa_tp_mpi_request_may_be_pending(efa_tp_word request)
{
	if (efa_tp_mpi_has_int_handles())
		return request >> 30 > 1;
	return request && request != efa_tp_mpi_abi.request_null &&
	       request != efa_tp_mpi_abi.request_empty;
}

/* False for a handle that would make a query raise an error. MPICH's next four bits give its type.
 */
static inline bool efa_tp_mpi_is_datatype(efa_tp_word datatype)
{
	if (efa_tp_mpi_has_int_handles())
		return datatype >> 30 && (datatype >> 26 & 0xf) == 3;
	return datatype && datatype != efa_tp_mpi_abi.datatype_null;
}

#endif /* EFA_TP_MPI_LIBRARY_H */
