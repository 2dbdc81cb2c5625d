/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The layout of a process's MPI calls: a flat block of shared memory that starts as all zeros.
 *
 * Only the traced process writes it, in mpi/. The recorder reads it without a lock, while the
 * process runs, hangs or is dead. Untouched pages use no memory. All times are in the trace's
 * clock.
 */

#ifndef EFA_TP_IPC_MPI_TABLE_H
#define EFA_TP_IPC_MPI_TABLE_H

#include "ipc/mpi_values.h"
#include "ipc/pending_table.h"

/* Set to 0, this environment variable turns the tracing of MPI calls off. */
#define EFA_TP_MPI_VARIABLE "EFA_TP_MPI_CALLS"

/* Beyond this many sites, each function has one more site, whose address is 0. */
#define EFA_TP_MPI_SITES 4096
#define EFA_TP_MPI_FUNCTIONS_MAX 255
#define EFA_TP_MPI_SITE_ROWS (1 + EFA_TP_MPI_SITES + EFA_TP_MPI_FUNCTIONS_MAX)

#define EFA_TP_MPI_THREADS 1024
#define EFA_TP_MPI_COMMS 4096
#define EFA_TP_MPI_LOCKS 256
#define EFA_TP_MPI_REQUEST_BITS 14
/* How many of a wait's requests, and of a communicator's latest collectives, are kept. */
#define EFA_TP_MPI_AWAITED 32
#define EFA_TP_MPI_HISTORY 4

/* The value of `end` and `bytes` that is not known. */
#define EFA_TP_MPI_UNKNOWN UINT64_MAX

/* One call. The members are the fields of efa:mpi_call. */
struct efa_tp_mpi_call {
	uint64_t begin, end, comm, number, bytes;
	int32_t peer, tag, dest, send_tag;
	uint32_t requests;
	uint16_t site;
	uint8_t awaits;
};

struct efa_tp_mpi_site {
	uint64_t address;
	/* The plug-in's description of the function. This pointer is valid only there. */
	const struct efa_tp_mpi_function *function;
	/* The totals of the calls that have returned. */
	_Atomic uint64_t count, bytes, sum;
	atomic_bool lacks_bytes;
	uint8_t kind, blocking;
	/* Threads that share the site may mix their calls here. */
	struct efa_tp_mpi_call latest;
	char name[32];
};

struct efa_tp_mpi_thread_row {
	/* Odd while the thread changes the members below. */
	_Alignas(64) _Atomic uint32_t version;
	/* 0 in a free row. */
	_Atomic int32_t tid;
	/* EFA_TP_MPI_ROLE_INSIDE, _POLLING or _RETURNED, or 0 before the first call. */
	uint8_t role;
	/* The number of calls that have returned, without the tests and probes that found nothing.
	 */
	_Atomic uint64_t finished;
	uint64_t polls, busy;
	struct efa_tp_mpi_call call;
	/* The handles of the first of `call.requests`. */
	uint64_t awaited[EFA_TP_MPI_AWAITED];
};

/* The call that made a request. A later request whose handle has the same hash replaces it. */
struct efa_tp_mpi_request {
	/* 0 in a free row. It is cleared first, and written last. */
	_Atomic uint64_t handle;
	/* The plug-in's communicator. This pointer is valid only there. */
	struct efa_tp_mpi_comm *comm;
	/* That of its site. */
	uint8_t kind;
	struct efa_tp_mpi_call call;
};

static inline uint32_t efa_tp_mpi_request_index(uint64_t handle)
{
	return handle * 0x9e3779b97f4a7c15 >> (64 - EFA_TP_MPI_REQUEST_BITS);
}

struct efa_tp_mpi_comm_row {
	/* The number of collectives that have begun, or 0 in a free row. It is written last. */
	_Atomic uint64_t collectives;
	/* Indexed by a collective's number, modulo the length. */
	struct efa_tp_mpi_call latest[EFA_TP_MPI_HISTORY];
};

struct efa_tp_mpi_lock {
	/* It is set after `call` has been written. */
	atomic_bool held;
	struct efa_tp_mpi_call call;
};

struct efa_tp_mpi_table {
	/* The process's ID in the trace. */
	uint32_t process;
	/* The highest site. It is increased after the site's constant members have been written. */
	_Atomic uint32_t sites_used;
	/* How many rows of each array have ever been in use. */
	_Atomic uint32_t threads_used, comms_used, locks_used;
	struct efa_tp_mpi_thread_row threads[EFA_TP_MPI_THREADS];
	/* Index 0 is never used. */
	struct efa_tp_mpi_site sites[EFA_TP_MPI_SITE_ROWS];
	struct efa_tp_mpi_comm_row comms[EFA_TP_MPI_COMMS];
	struct efa_tp_mpi_lock locks[EFA_TP_MPI_LOCKS];
	struct efa_tp_mpi_request requests[1 << EFA_TP_MPI_REQUEST_BITS];
};

/* Initializes a struct efa_tp_call_info from a site, and from one of its calls. */
#define EFA_TP_MPI_CALL_INFO(site_row, from)                                                      \
	.site = (from)->site, .call = (site_row)->name, .kind = (site_row)->kind,                 \
	.blocking = (site_row)->blocking, .address = (site_row)->address, .begin = (from)->begin, \
	.end = (from)->end, .comm = (from)->comm, .number = (from)->number, .peer = (from)->peer, \
	.tag = (from)->tag, .dest = (from)->dest, .send_tag = (from)->send_tag,                   \
	.bytes = (from)->bytes, .requests = (from)->requests, .awaits = (from)->awaits

/* A call with no arguments, that has not returned. */
#define EFA_TP_MPI_EMPTY_CALL                                                               \
	(struct efa_tp_mpi_call)                                                            \
	{                                                                                   \
		.end = EFA_TP_MPI_UNKNOWN, .peer = EFA_TP_MPI_NONE, .tag = EFA_TP_MPI_NONE, \
		.dest = EFA_TP_MPI_NONE, .send_tag = EFA_TP_MPI_NONE                        \
	}

#endif /* EFA_TP_IPC_MPI_TABLE_H */
