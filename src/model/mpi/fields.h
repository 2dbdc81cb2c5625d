/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The fields of the events about MPI calls, and how they become a site and a call. */

#ifndef MPI_FIELDS_H
#define MPI_FIELDS_H

#include "model/mpi/call.h"

/* clang-format off */
#define EACH_MPI_INTEGER(FIELD) \
	FIELD(process) FIELD(time) FIELD(last) FIELD(role) FIELD(tid) FIELD(site) FIELD(kind) \
	FIELD(blocking) FIELD(address) FIELD(begin) FIELD(end) FIELD(comm) FIELD(number) \
	FIELD(peer) FIELD(tag) FIELD(dest) FIELD(send_tag) FIELD(bytes) FIELD(requests) \
	FIELD(awaits) FIELD(polls) FIELD(busy) FIELD(count) FIELD(sum) FIELD(parent) \
	FIELD(window) FIELD(size) FIELD(offset)

#define MPI_FIELD_INDEX(name) M_##name,
enum { EACH_MPI_INTEGER(MPI_FIELD_INDEX) M_call, M_runs, MPI_FIELD_COUNT };
/* clang-format on */

extern const struct field_spec mpi_field_specs[MPI_FIELD_COUNT];

/* Room for the name of any MPI function. */
#define CALL_NAME_SIZE 64

/* Returns NULL if the setup events lack the event's process. */
const struct process *mpi_event_process(const struct host *host, const struct event *event);

/* The site has no totals, and points to `name`. */
struct mpi_site mpi_event_site(const struct process *process, const struct event *event,
			       char name[CALL_NAME_SIZE]);

/* No time in these is later than the event. */
struct mpi_args mpi_event_args(const struct event *event);
struct mpi_call mpi_event_call(const struct mpi_site *site, const struct event *event);

#endif /* MPI_FIELDS_H */
