/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/mpi/fields.h"

#include "model/topology/objects.h"

#define FIELD_SPEC(name) { #name, FIELD_PAYLOAD },
const struct field_spec mpi_field_specs[MPI_FIELD_COUNT] = {
	EACH_MPI_INTEGER(FIELD_SPEC){ "call", FIELD_TEXT },
	{ "runs", FIELD_ARRAY },
};

const struct process *mpi_event_process(const struct host *host, const struct event *event)
{
	return host_object(host, OBJECT_PROCESS, field(event, M_process), 0);
}

/* A later release, or a damaged trace, may have a value that is unknown here. */
static uint8_t kind_of(const struct event *event, unsigned int index)
{
	return field(event, index) <= EFA_TP_MPI_FINALIZE ? field(event, index) : EFA_TP_MPI_OTHER;
}

struct mpi_site mpi_event_site(const struct process *process, const struct event *event,
			       char name[CALL_NAME_SIZE])
{
	size_t len;
	const char *text = field_string(event, M_call, &len);

	len = MIN(len, CALL_NAME_SIZE - 1);
	if (len)
		memcpy(name, text, len);
	name[len] = '\0';
	return (struct mpi_site){
		.process = process,
		.name = name,
		.address = field(event, M_address),
		.number = field(event, M_site),
		.kind = kind_of(event, M_kind),
		.is_blocking = field(event, M_blocking),
	};
}

struct mpi_args mpi_event_args(const struct event *event)
{
	uint64_t end = field(event, M_end);
	int64_t begin = MIN(cycles_to_time(event, field(event, M_begin)), event->time);

	return (struct mpi_args){
		.span = { begin, end == UINT64_MAX ?
					 NO_TIME :
					 MAX(MIN(cycles_to_time(event, end), event->time), begin) },
		.comm = field(event, M_comm),
		.number = field(event, M_number),
		.peer = (int32_t)field(event, M_peer),
		.tag = (int32_t)field(event, M_tag),
		.dest = (int32_t)field(event, M_dest),
		.send_tag = (int32_t)field(event, M_send_tag),
	};
}

struct mpi_call mpi_event_call(const struct mpi_site *site, const struct event *event)
{
	return (struct mpi_call){
		.site = site,
		.args = mpi_event_args(event),
		.bytes = field(event, M_bytes),
		.polls = field(event, M_polls),
		.busy_ns = MIN(field(event, M_busy), TIME_MAX),
		.tid = (int32_t)field(event, M_tid),
		.requests = field(event, M_requests),
		.awaits = kind_of(event, M_awaits),
		.role = field(event, M_role),
	};
}
