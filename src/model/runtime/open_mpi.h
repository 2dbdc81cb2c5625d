/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Open MPI's OFI MTL. */

#ifndef RUNTIME_OPEN_MPI_H
#define RUNTIME_OPEN_MPI_H

#include "model/runtime/runtime.h"

/* Marks the message of an MPI_Ssend(). */
#define OPEN_MPI_SSEND_BIT (UINT64_C(1) << 32)

extern const struct runtime open_mpi_runtime;

#endif /* RUNTIME_OPEN_MPI_H */
