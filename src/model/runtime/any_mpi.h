/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the runtimes of MPI libraries have in common. */

#ifndef RUNTIME_ANY_MPI_H
#define RUNTIME_ANY_MPI_H

#include "ipc/mpi_values.h"
#include "model/runtime/runtime.h"

/* For the initialiser of a struct runtime. */
#define MPI_ADVICE                                                                               \
	.advice[ADVICE_POLL] =                                                                   \
		"poll while computing, as with MPI_Test(), or give libfabric a progress thread", \
	.advice[ADVICE_DEADLOCK] = ("post the receives before any wait, or use MPI_Sendrecv; "   \
				    "call collectives in the same order on all ranks"),          \
	.advice[ADVICE_NEAR_MISS] =                                                              \
		"make the send and the receive agree in tag, source and communicator",           \
	.advice[ADVICE_COLLECTIVE_MISMATCH] =                                                    \
		"call the same collectives on all ranks, in the same order and with the same root"

/* Whether the process has loaded this library, and may have used it. */
bool uses_mpi_library(const struct process *process, enum efa_tp_mpi_library library);

/* Such as "MPI tag 42", or "a message of MPI_Barrier". */
struct runtime_text mpi_name_message(struct tag_info info);

/* Such as "MPI_Ssend with tag 42". */
struct runtime_text mpi_name_send(const char *call, struct tag_info info);

/* For a layout whose low 32 bits have the MPI tag, and tell a collective from other traffic. */
struct runtime_text mpi_name_tag_bits(uint64_t bits);

#endif /* RUNTIME_ANY_MPI_H */
