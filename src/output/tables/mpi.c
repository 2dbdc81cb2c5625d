/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "output/tables/mpi.h"

#include <inttypes.h>

/* SQL's integers are signed, and an identity is a hash of 64 bits. */
static struct ctf_value value_of_comm(uint64_t comm)
{
	return value_if(comm != EFA_TP_MPI_NO_COMM, value_signed((int64_t)comm));
}

static struct ctf_value value_of_function(const struct model *model, const struct mpi_site *site)
{
	return value_of_name(site_location(model, site)->function);
}

/* clang-format off */
#define CALLER_COLUMNS(COLUMN, site) \
	COLUMN(call, TEXT, value_of_call(site), \
	       "The MPI function by its name in C, such as `MPI_Allreduce`.") \
	COLUMN(function, TEXT, value_of_function(row->model, site), \
	       "The function that called it, or NULL if no symbol is known.") \
	COLUMN(file, TEXT, value_of_file(row->model, site), \
	       "The source file of the call, or NULL without debug information.") \
	COLUMN(line, INTEGER, value_of_line(row->model, site), \
	       "The line of the call, or NULL without debug information.")

#define PROCESS_COLUMNS(COLUMN, site) \
	COLUMN(host, TEXT, value_of_name((site)->process->host->name), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, value_of_number((site)->process->pid), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(site_id, INTEGER, value_unsigned((site)->number), \
	       "The process's number for the site, which is the field `site` of its events.")

#define SITE_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, value_of_rank(row->site->process), \
	       "The rank of the process, or NULL if it has none.") \
	CALLER_COLUMNS(COLUMN, row->site) \
	COLUMN(count, INTEGER, value_if(row->site->has_totals, value_unsigned(row->site->count)), \
	       "The number of calls that have returned, or NULL if the trace has no totals.") \
	COLUMN(bytes, INTEGER, value_if(row->site->has_totals, value_of_size(row->site->bytes)), \
	       "The sum of their `bytes` as in `mpi_calls`, or NULL if any is not known.") \
	COLUMN(sum_ns, DURATION, value_if(row->site->has_totals, value_unsigned(row->site->sum_ns)), \
	       "The time spent in them, in ns, or NULL if the trace has no totals.") \
	PROCESS_COLUMNS(COLUMN, row->site) \
	COLUMN(binary, TEXT, value_of_name(site_location(row->model, row->site)->binary), \
	       "The program or library that made the calls, or NULL if it is not known.")

DEFINE_TABLE(mpi_sites_table, struct mpi_site_row, SITE_COLUMNS, NO_COLUMNS,
	     .name = "mpi_sites",
	     .description = "One row for each process, MPI function and return address, with exact "
			    "totals of the whole run. A line of source may have several rows.");

#define CALL_COLUMNS(COLUMN) \
	COLUMN(rank, INTEGER, value_of_rank(row->call->site->process), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(tid, INTEGER, value_signed(row->call->tid), \
	       "The ID of the thread that made the call.") \
	CALLER_COLUMNS(COLUMN, row->call->site) \
	COLUMN(comm, INTEGER, value_of_comm(row->call->args.comm), \
	       "The communicator or window, which is the same on all its ranks and 1 for " \
	       "`MPI_COMM_WORLD`, or NULL if there is none or it is not known.") \
	COLUMN(number, INTEGER, \
	       value_if(row->call->args.number, value_unsigned(row->call->args.number)), \
	       "Which collective on `comm` this is or waits for, from 1, or NULL. The calls of one " \
	       "collective have the same `comm` and `number`.") \
	COLUMN(begin_ns, TIME, value_of_time(row->call->args.span.begin), \
	       "When the call began, in ns since 1970.") \
	COLUMN(end_ns, TIME, value_of_time(row->call->args.span.end), \
	       "When it returned, in ns since 1970, or NULL if it had not when the process was " \
	       "last seen.") \
	COLUMN(peer, INTEGER, value_of_number(row->call->args.peer), \
	       "The source, destination, root or target, as a rank in `MPI_COMM_WORLD`, or NULL " \
	       "if there is no single one.") \
	COLUMN(tag, INTEGER, value_of_number(row->call->args.tag), \
	       "MPI's tag, or NULL if there is no single one.") \
	COLUMN(bytes, INTEGER, value_of_size(row->call->bytes), \
	       "The count times the size of the datatype, as in `efa:mpi_call`, or NULL if it is " \
	       "not known.") \
	COLUMN(polls, INTEGER, value_if(row->call->polls, value_unsigned(row->call->polls)), \
	       "For a loop of tests or probes, the number of its calls, and otherwise NULL.") \
	PROCESS_COLUMNS(COLUMN, row->call->site)

DEFINE_TABLE(mpi_calls_table, struct mpi_call_row, CALL_COLUMNS, NO_COLUMNS,
	     .name = "mpi_calls",
	     .description = "One row for each collective, each other MPI call of 10 us or more, and "
			    "each call that had not returned. A loop of tests or probes is one row.");
/* clang-format on */

/* Such as "heat.c:42", or without debug information "heat+0x11a4". */
static struct ctf_value value_of_place(const struct code_location *location, struct buffer *scratch)
{
	if (location->file && location->line)
		return value_printf(scratch, "%s:%u", basename(location->file), location->line);
	if (location->binary)
		return value_printf(scratch, "%s+0x%" PRIx64, basename(location->binary),
				    location->offset);
	return value_of_text(NULL);
}

#define BY_SITE_ONLY .variants = VARIANT(CALLS_BY_SITE)

/* clang-format off */
#define TOTAL_COLUMNS(COLUMN) \
	COLUMN(call, TEXT, value_of_name(row->call), "The MPI function by its name in C.") \
	COLUMN(site, TEXT, value_of_place(row->location, scratch), \
	       "By site: such as `heat.c:42`, or without debug information the binary and the " \
	       "offset in it, or NULL.", BY_SITE_ONLY) \
	COLUMN(function, TEXT, value_of_name(row->location->function), \
	       "By site: the function that made the calls, or NULL.", BY_SITE_ONLY) \
	COLUMN(file, TEXT, value_of_name(row->location->file), \
	       "By site: the source file, or NULL.", BY_SITE_ONLY) \
	COLUMN(line, INTEGER, value_if(row->location->line, value_unsigned(row->location->line)), \
	       "By site: the line, or NULL.", BY_SITE_ONLY) \
	COLUMN(ranks, INTEGER, value_unsigned(row->ranks), \
	       "The number of ranks that made such calls.") \
	COLUMN(count, INTEGER, value_unsigned(row->count), \
	       "The number of calls that have returned, on all ranks together.") \
	COLUMN(bytes, SIZE, value_of_size(row->bytes), \
	       "The sum of their `bytes` as in `mpi_calls`, or NULL if any is not known.") \
	COLUMN(sum_ns, DURATION, value_unsigned(row->sum_ns), \
	       "The time spent in them, in ns.", .heading = "time") \
	COLUMN(wait_ns, DURATION, value_of_time(row->wait_ns), \
	       "The part of that before the other side had done its part, in waits of 100 us or " \
	       "more. It is NULL unless the events of the whole run are read, and for " \
	       "`MPI_Finalize`.", .heading = "waiting") \
	COLUMN(caused_by, INTEGER, value_of_rank(row->cause), \
	       "The rank that caused the most of that waiting, or NULL.", .heading = "most due to rank") \
	COLUMN(caused_ns, DURATION, value_if(row->cause, value_signed(row->caused_ns)), \
	       "How much it caused, in ns, or NULL.", .heading = "caused")

DEFINE_TABLE(call_totals_table, struct call_total, TOTAL_COLUMNS, NO_COLUMNS,
	     .name = "report.calls",
	     .description = "One row for each MPI function, or for each function and place in the "
			    "program, with the most time first.",
	     .text_layout = "call site function ranks count bytes sum_ns wait_ns caused_by caused_ns");
/* clang-format on */
