/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Starts mpi/, which traces the program's MPI calls. docs/dev/mpi.md describes the design.
 *
 * library.h	which MPI is loaded, and its ABI
 * functions.h	the table of traced functions
 * intercept.h	redirects their imports to the functions of thunks.h
 * trace.h	one call, with the help of bytes.h, comms.h, locks.h, requests.h, sites.h, threads.h
 */

#ifndef EFA_TP_MPI_START_H
#define EFA_TP_MPI_START_H

/*
 * Call for each fabric, which MPI opens inside MPI_Init(), after efa_tp_core_init(). Only one
 * thread may call it at a time.
 */
void efa_tp_mpi_start(void);

#endif /* EFA_TP_MPI_START_H */
