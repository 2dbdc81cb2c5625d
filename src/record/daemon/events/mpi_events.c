/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The process may be changing the table, or may have damaged it. So each row is copied and checked.
 */

#include "config.h"

#include "record/daemon/events/mpi_events.h"

#include <string.h>
#include <sys/param.h>

#include "efa_tp.h"
#include "record/daemon/events/emitter.h"

/* How often to copy a thread's row that keeps changing. A dead thread may never finish a change. */
#define COPY_ATTEMPTS 1000

struct reading {
	struct mpi_table *table;
	uint64_t time;
	/* LTTng has blocked a write, so the rest of the reading is left out. */
	bool is_blocked;
};

/* Index 0 is all zeros. */
static void copy_site(const struct reading *reading, unsigned int site,
		      struct efa_tp_mpi_site *copy)
{
	memcpy(copy, &reading->table->shared->sites[site < EFA_TP_MPI_SITE_ROWS ? site : 0],
	       sizeof(*copy));
	copy->name[sizeof(copy->name) - 1] = '\0';
}

static void emit(struct reading *reading, struct efa_tp_call_info *info)
{
	uint64_t start = clock_now();

	if (reading->is_blocked)
		return;
	info->pid = reading->table->pid;
	info->process = reading->table->shared->process;
	info->time = reading->time;
	info->last = reading->table->ended_at != 0;
	if (info->count)
		efa_tracepoint(count_site, info);
	else
		efa_tracepoint(record_call, info);
	reading->is_blocked = clock_now() > start + EMITTER_BLOCKED_TIME;
}

static void emit_sites(struct reading *reading, bool is_full)
{
	struct mpi_table *table = reading->table;
	uint32_t used = table->shared->sites_used;

	for (unsigned int site = 1; site <= used && site < EFA_TP_MPI_SITE_ROWS; site++) {
		struct efa_tp_call_info info;
		struct efa_tp_mpi_site row;

		copy_site(reading, site, &row);
		if (!row.count || (!is_full && row.count == table->written[site]))
			continue;
		table->written[site] = row.count;
		info = (struct efa_tp_call_info){ EFA_TP_MPI_CALL_INFO(&row, &row.latest),
						  .count = row.count, .sum = row.sum };
		info.site = site;
		info.bytes = row.lacks_bytes ? EFA_TP_MPI_UNKNOWN : row.bytes;
		emit(reading, &info);
	}
}

/* `thread` is NULL for a call that belongs to the whole process. */
static void emit_call(struct reading *reading, enum efa_tp_mpi_role role,
		      const struct efa_tp_mpi_call *call,
		      const struct efa_tp_mpi_thread_row *thread)
{
	struct efa_tp_call_info info;
	struct efa_tp_mpi_site site;

	copy_site(reading, call->site, &site);
	info = (struct efa_tp_call_info){ EFA_TP_MPI_CALL_INFO(&site, call), .role = role,
					  .tid = thread ? thread->tid : 0 };
	if (thread && role != EFA_TP_MPI_ROLE_REQUEST) {
		info.polls = thread->polls;
		info.busy = thread->busy;
	}
	emit(reading, &info);
}

static void emit_request(struct reading *reading, const struct efa_tp_mpi_thread_row *thread,
			 uint64_t handle)
{
	const struct efa_tp_mpi_request *row =
		&reading->table->shared->requests[efa_tp_mpi_request_index(handle)];
	struct efa_tp_mpi_call call;

	if (row->handle != handle)
		return;
	call = row->call;
	EFA_TP_IPC_FENCE(memory_order_acquire);
	if (row->handle == handle)
		emit_call(reading, EFA_TP_MPI_ROLE_REQUEST, &call, thread);
}

static void emit_thread(struct reading *reading, const struct efa_tp_mpi_thread_row *shared)
{
	struct efa_tp_mpi_thread_row row;

	for (int i = 0; i < COPY_ATTEMPTS; i++) {
		uint32_t version = shared->version;

		memcpy(&row, shared, sizeof(row));
		EFA_TP_IPC_FENCE(memory_order_acquire);
		if (version % 2 == 0 && version == shared->version)
			break;
	}
	if (!row.tid || row.role < EFA_TP_MPI_ROLE_INSIDE || row.role > EFA_TP_MPI_ROLE_RETURNED)
		return;
	emit_call(reading, row.role, &row.call, &row);
	if (row.role == EFA_TP_MPI_ROLE_RETURNED)
		return;
	for (uint32_t i = 0; i < MIN(row.call.requests, EFA_TP_MPI_AWAITED); i++)
		emit_request(reading, &row, row.awaited[i]);
}

static void emit_collectives(struct reading *reading, const struct efa_tp_mpi_comm_row *row)
{
	uint64_t latest = row->collectives;

	for (uint64_t age = MIN(latest, EFA_TP_MPI_HISTORY); age--;) {
		struct efa_tp_mpi_call call = row->latest[(latest - age) % EFA_TP_MPI_HISTORY];

		EFA_TP_IPC_FENCE(memory_order_acquire);
		if (call.number == latest - age && row->collectives == latest)
			emit_call(reading, EFA_TP_MPI_ROLE_COLLECTIVE, &call, NULL);
	}
}

static void emit_calls(struct reading *reading)
{
	const struct efa_tp_mpi_table *shared = reading->table->shared;

	for (uint32_t i = 0; i < shared->threads_used && i < EFA_TP_MPI_THREADS; i++)
		emit_thread(reading, &shared->threads[i]);
	for (uint32_t i = 0; i < shared->locks_used && i < EFA_TP_MPI_LOCKS; i++)
		if (shared->locks[i].held)
			emit_call(reading, EFA_TP_MPI_ROLE_LOCK, &shared->locks[i].call, NULL);
	for (uint32_t i = 0; i < shared->comms_used && i < EFA_TP_MPI_COMMS; i++)
		emit_collectives(reading, &shared->comms[i]);
	emit_call(reading, EFA_TP_MPI_ROLE_END, &EFA_TP_MPI_EMPTY_CALL, NULL);
}

bool mpi_events_emit(struct mpi_table *table, uint64_t time, bool is_full)
{
	struct reading reading = { .table = table, .time = time };

	if (is_full)
		emit_calls(&reading);
	emit_sites(&reading, is_full);
	return !reading.is_blocked;
}
