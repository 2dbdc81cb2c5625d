/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The special values and the enumerations in the events of MPI calls, for the plug-in, the recorder
 * and the reader. They are the same under every MPI library. efa_tp_def.h describes each.
 */

#ifndef EFA_TP_IPC_MPI_VALUES_H
#define EFA_TP_IPC_MPI_VALUES_H

/* Values of `peer`, `tag`, `dest` and `send_tag`. */
#define EFA_TP_MPI_NONE (-1)
#define EFA_TP_MPI_ANY (-2)
#define EFA_TP_MPI_PROC_NULL (-3)

/* Values of `comm`. */
#define EFA_TP_MPI_NO_COMM 0
#define EFA_TP_MPI_COMM_WORLD 1

/* Values of `tag` in a call that takes a lock. */
#define EFA_TP_MPI_LOCK_SHARED 0
#define EFA_TP_MPI_LOCK_EXCLUSIVE 1

enum efa_tp_mpi_library {
	EFA_TP_MPI_LIBRARY_NONE,
	EFA_TP_MPI_LIBRARY_UNKNOWN,
	EFA_TP_MPI_LIBRARY_OPEN_MPI,
	EFA_TP_MPI_LIBRARY_MPICH,
};

enum efa_tp_mpi_tracing {
	EFA_TP_MPI_UNSUPPORTED,
	EFA_TP_MPI_TURNED_OFF,
	EFA_TP_MPI_TRACED,
	EFA_TP_MPI_FAILED,
};

enum efa_tp_mpi_kind {
	EFA_TP_MPI_OTHER,
	EFA_TP_MPI_SEND,
	EFA_TP_MPI_SSEND,
	EFA_TP_MPI_RECV,
	EFA_TP_MPI_SENDRECV,
	EFA_TP_MPI_PROBE,
	EFA_TP_MPI_WAIT,
	EFA_TP_MPI_COLLECTIVE,
	EFA_TP_MPI_RMA,
	EFA_TP_MPI_LOCK,
	EFA_TP_MPI_SYNC,
	EFA_TP_MPI_FINALIZE,
};

enum efa_tp_mpi_role {
	EFA_TP_MPI_ROLE_END,
	EFA_TP_MPI_ROLE_INSIDE,
	EFA_TP_MPI_ROLE_POLLING,
	EFA_TP_MPI_ROLE_RETURNED,
	EFA_TP_MPI_ROLE_REQUEST,
	EFA_TP_MPI_ROLE_LOCK,
	EFA_TP_MPI_ROLE_COLLECTIVE,
};

#endif /* EFA_TP_IPC_MPI_VALUES_H */
