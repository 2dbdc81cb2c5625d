/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All times are on the aligned clock. */

#include "config.h"

#include "output/tables/waits.h"

#include "output/tables/cells.h"
#include "output/tables/findings.h"
#include "output/tables/mpi.h"

/* By enum wait_reason. */
static const char *const reason_names[] = { "data", "receive", "completion" };

static struct ctf_value value_of_pid(const struct process *process)
{
	return value_of_number(process ? process->pid : -1);
}

/* clang-format off */
#define WAIT_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, value_of_rank(row->wait->process), \
	       "The rank that waited, or NULL if the process has none.") \
	COLUMN(waited_for, INTEGER, value_of_rank(row->wait->waited_for), \
	       "The rank that it waited for, or NULL if the other side cannot be seen or has no " \
	       "rank.") \
	COLUMN(caused_by, INTEGER, value_of_rank(row->wait->caused_by), \
	       "The rank at the end of the chain of waiting, or NULL while data was in transit, " \
	       "in a cycle, and where the trace does not show the cause.") \
	COLUMN(begin_ns, TIME, value_of_time(row->wait->span.begin), \
	       "When the wait began, in ns since 1970.") \
	COLUMN(end_ns, TIME, value_of_time(row->wait->span.end), \
	       "When it ended or its cause changed, in ns since 1970, or NULL if the rank still " \
	       "waited at the end of the trace.") \
	COLUMN(call, TEXT, \
	       row->wait->site ? value_of_call(row->wait->site) : value_of_text(row->wait->call), \
	       "The MPI call in which it waited. If calls were not traced, it is the collective " \
	       "that the tag shows. Otherwise it is NULL.") \
	COLUMN(file, TEXT, value_of_file(row->model, row->wait->site), \
	       "The source file of the call, or NULL if it is not known.") \
	COLUMN(line, INTEGER, value_of_line(row->model, row->wait->site), \
	       "The line of the call, or NULL if it is not known.") \
	COLUMN(reason, TEXT, value_of_text(reason_names[row->wait->reason]), \
	       "What it waited for: `data`, the peer's `receive`, or another `completion`.") \
	COLUMN(basis, TEXT, value_of_text(finding_basis_names[row->wait->is_inferred]), \
	       "`measured`, or `inferred` if the rank could not go on but may have been computing.") \
	COLUMN(message_id, INTEGER, \
	       value_if(row->wait->message != NO_MESSAGE, value_unsigned(row->wait->message)), \
	       "The ID of the message that ended the wait, or NULL if that is not known.") \
	COLUMN(host, TEXT, value_of_name(row->wait->process->host->name), \
	       "The name of the waiting process's host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, value_of_pid(row->wait->process), \
	       "The ID of the waiting process, or NULL if the trace does not give it.") \
	COLUMN(waited_for_pid, INTEGER, value_of_pid(row->wait->waited_for), \
	       "The ID of the process that it waited for, or NULL if that is not known.") \
	COLUMN(caused_by_pid, INTEGER, value_of_pid(row->wait->caused_by), \
	       "The ID of the process at the end of the chain, or NULL if that is not known.")

DEFINE_TABLE(waits_table, struct wait_row, WAIT_COLUMNS, NO_COLUMNS,
	     .name = "waits",
	     .description = "One row for each time of 100 us or more in which a rank waited, with "
			    "one cause. The rows of a rank do not overlap.");

#define TRANSFER_COLUMNS(COLUMN) \
	COLUMN(src_rank, INTEGER, endpoint_rank(row->src), \
	       "The rank that the data came from, or NULL if it is not known.") \
	COLUMN(dst_rank, INTEGER, endpoint_rank(row->dst), \
	       "The rank that the data went to, or NULL if it is not known.") \
	COLUMN(kind, TEXT, value_of_text(op_kind_names[row->kind]), \
	       "`send`, `write`, or `read`, which `dst_rank` calls.") \
	COLUMN(bytes, INTEGER, value_of_size(row->bytes), \
	       "The length in bytes without any header of the runtime, or NULL if it is not known.") \
	COLUMN(stripes, INTEGER, value_unsigned(row->stripes), \
	       "The number of operations that moved it.") \
	COLUMN(begin_ns, TIME, value_of_time(row->span.begin), \
	       "When the first call began, in ns since 1970, or NULL if only the completion is in " \
	       "the trace.") \
	COLUMN(end_ns, TIME, value_of_time(row->span.end), \
	       "When the caller read the last completion, or when a call without one returned, in " \
	       "ns since 1970.") \
	COLUMN(src_host, TEXT, endpoint_host(row->src), \
	       "The name of the source's host, or NULL if it is not known.") \
	COLUMN(src_pid, INTEGER, endpoint_pid(row->src), \
	       "The ID of the source's process, or NULL if it is not known.") \
	COLUMN(dst_host, TEXT, endpoint_host(row->dst), \
	       "The name of the destination's host, or NULL if it is not known.") \
	COLUMN(dst_pid, INTEGER, endpoint_pid(row->dst), \
	       "The ID of the destination's process, or NULL if it is not known.")

DEFINE_TABLE(transfers_table, struct transfer, TRANSFER_COLUMNS, NO_COLUMNS,
	     .name = "transfers",
	     .description = "One row for each piece of data that the runtime moved without an "
			    "error. Stripes are merged, and control traffic is left out.");
/* clang-format on */
