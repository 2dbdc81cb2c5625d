/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All times are on the aligned clock. */

#include "config.h"

#include "output/tables/waits.h"

#include "output/tables/cells.h"
#include "output/tables/findings.h"

/* By enum wait_reason. */
static const char *const reason_names[] = { "data", "receive", "completion" };

static struct ctf_value value_of_pid(const struct process *process)
{
	return value_of_number(process ? process->pid : -1);
}

/* clang-format off */
#define WAIT_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, endpoint_rank(row->endpoint), \
	       "The rank that waited, or NULL if the process has none.") \
	COLUMN(waited_for, INTEGER, value_of_rank(row->waited_for), \
	       "The rank that it waited for, or NULL if the other side cannot be seen or has no " \
	       "rank.") \
	COLUMN(caused_by, INTEGER, value_of_rank(row->caused_by), \
	       "The rank at the end of the chain of waiting, or NULL while data was in transit, " \
	       "in a cycle, and where the trace does not show the cause.") \
	COLUMN(begin_ns, TIME, value_of_time(row->span.begin), \
	       "When the wait began, in ns since 1970.") \
	COLUMN(end_ns, TIME, value_of_time(row->span.end), \
	       "When it ended or its cause changed, in ns since 1970, or NULL if the rank still " \
	       "waited at the end of the trace.") \
	COLUMN(call, TEXT, value_of_text(row->call), \
	       "The MPI collective, if the tag shows it, and otherwise NULL.") \
	COLUMN(file, TEXT, value_of_text(NULL), \
	       "The source file of the call. It is NULL, since no event has call sites.") \
	COLUMN(line, INTEGER, value_of_number(-1), \
	       "The line of the call. It is NULL, like `file`.") \
	COLUMN(reason, TEXT, value_of_text(reason_names[row->reason]), \
	       "What it waited for: `data`, the peer's `receive`, or another `completion`.") \
	COLUMN(basis, TEXT, value_of_text(finding_basis_names[row->is_inferred]), \
	       "`measured`, or `inferred` if the rank could not go on but may have been computing.") \
	COLUMN(message_id, INTEGER, \
	       value_if(row->message != NO_MESSAGE, value_unsigned(row->message)), \
	       "The ID of the message that ended the wait, or NULL if that is not known.") \
	COLUMN(host, TEXT, endpoint_host(row->endpoint), \
	       "The name of the waiting process's host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->endpoint), \
	       "The ID of the waiting process, or NULL if the trace does not give it.") \
	COLUMN(waited_for_pid, INTEGER, value_of_pid(row->waited_for), \
	       "The ID of the process that it waited for, or NULL if that is not known.") \
	COLUMN(caused_by_pid, INTEGER, value_of_pid(row->caused_by), \
	       "The ID of the process at the end of the chain, or NULL if that is not known.")

DEFINE_TABLE(waits_table, struct wait, WAIT_COLUMNS, NO_COLUMNS,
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
