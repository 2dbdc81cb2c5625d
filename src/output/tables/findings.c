/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text is not a table here: commands/doctor.c prints a paragraph for each finding. */

#include "config.h"

#include "output/tables/findings.h"

#include <ctype.h>
#include <sys/param.h>

#include "output/format/json.h"
#include "output/tables/cells.h"
#include "output/tables/where.h"

/* By finding.is_problem. */
static const char *const severity_names[] = { "note", "problem" };

const char *const finding_basis_names[2] = { "measured", "inferred" };

/* The processes are sorted by rank. Those without a rank, and repeats of a rank, are left out. */
static struct ctf_value ranks_of(const struct process *const *processes, size_t count,
				 struct buffer *scratch)
{
	struct json json = { .out = scratch };
	int32_t latest = -1;

	json_begin_array(&json);
	for_each(process, processes, count) {
		struct ctf_value rank = value_signed((*process)->rank);

		if ((*process)->rank > latest)
			json_value(&json, &rank);
		latest = MAX(latest, (*process)->rank);
	}
	json_end_array(&json);
	return value_of_buffer(scratch);
}

static struct ctf_value advice_as_sentence(struct finding *finding, struct buffer *scratch)
{
	const char *advice = buffer_text(&finding->advice);

	return value_printf(scratch, "%c%s.", toupper(*advice), advice + 1);
}

static struct ctf_value command_of(const struct finding_row *row, struct buffer *scratch)
{
	struct finding *finding = row->finding;

	return value_printf(scratch, "efa-trace %s %s%s%s", finding->command, row->directory,
			    finding->arguments.len ? " " : "", buffer_text(&finding->arguments));
}

/* clang-format off */
#define FINDING_COLUMNS(COLUMN) \
	COLUMN(kind, TEXT, value_of_text(row->finding->kind->name), \
	       "The kind of finding, such as `unmatched_message`.") \
	COLUMN(rank, INTEGER, value_of_rank(row->finding->process), \
	       "The rank that the finding is about, or NULL if there is none.") \
	COLUMN(severity, TEXT, value_of_text(severity_names[row->finding->is_problem]), \
	       "`problem` if work is stuck, has failed or has lost a substantial share of the " \
	       "job's time, and else `note`.") \
	COLUMN(basis, TEXT, value_of_text(finding_basis_names[row->finding->is_inferred]), \
	       "`measured` if events show it, or `inferred` if it follows from their absence or " \
	       "from a comparison.") \
	COLUMN(cause, TEXT, value_of_text(cause_names[row->finding->cause]), \
	       "Where the fault probably lies: `application`, `network`, or `environment` for the " \
	       "machine's limits and the job's launch, or NULL if that is not known.") \
	COLUMN(host, TEXT, value_of_name(row->finding->host ? row->finding->host->name : NULL), \
	       "The host that the finding is about, or NULL if there is none.") \
	COLUMN(nic, TEXT, value_of_name(row->finding->nic), \
	       "The NIC that the finding is about, or NULL if there is none or it may be any of " \
	       "several.") \
	COLUMN(pid, INTEGER, \
	       value_of_number(row->finding->process ? row->finding->process->pid : -1), \
	       "The ID of the process that the finding is about, or NULL if there is none.") \
	COLUMN(peer_rank, INTEGER, value_of_rank(row->finding->peer), \
	       "The rank on the other side, or NULL if there is none or it is not known.") \
	COLUMN(cause_rank, INTEGER, value_of_rank(row->finding->root), \
	       "The rank at which the chain of waiting ends, or NULL if there is none or it is not " \
	       "known.") \
	COLUMN(processes, INTEGER, value_unsigned(row->finding->process_count), \
	       "How many processes have this symptom.") \
	COLUMN(ranks, JSON, ranks_of(row->finding->processes, row->finding->process_count, scratch), \
	       "The ranks of those processes, as a JSON array.") \
	COLUMN(cost_ns, DURATION, value_of_number(row->finding->cost), \
	       "The time lost in the case that the finding describes, in ns, which may overlap " \
	       "other findings' costs, or NULL if it is not known.") \
	COLUMN(time_ns, TIME, value_of_time(row->finding->time), \
	       "When the symptom began or was worst, in ns since 1970, or NULL if no time applies.") \
	COLUMN(summary, TEXT, value_of_text(buffer_text(&row->finding->summary)), \
	       "What is wrong, in words that may change between releases.") \
	COLUMN(evidence, TEXT, value_of_text(buffer_text(&row->finding->evidence)), \
	       "What shows it, in words that may change between releases.") \
	COLUMN(advice, TEXT, advice_as_sentence(row->finding, scratch), \
	       "What to try, in words that may change between releases.") \
	COLUMN(command, TEXT, command_of(row, scratch), \
	       "A shell command that shows the detail.") \
	COLUMN(call, TEXT, value_of_text(row->finding->call), \
	       "The MPI call that is at fault, or outside MPI the function that the user's code " \
	       "has called, or NULL if that is not known.") \
	COLUMN(site, TEXT, value_of_text(row->finding->site), \
	       "The file and line of that call, such as `heat.c:42`, or NULL if they are not known.")

DEFINE_TABLE(findings_table, struct finding_row, FINDING_COLUMNS, NO_COLUMNS,
	     .name = "doctor.findings",
	     .description = "One row for each finding, the worst first. It is the CSV of "
			    "`doctor`, and its `--where` can name these columns.");

#define POSITION_COLUMNS(COLUMN) \
	COLUMN(ranks, JSON, ranks_of(row->members.each, row->members.count, scratch), \
	       "The ranks that are at this place, as a JSON array.") \
	COLUMN(processes, INTEGER, value_unsigned(row->members.count), \
	       "The number of processes there, with those that have no rank.") \
	COLUMN(call, TEXT, value_of_text(row->call), \
	       "Their MPI call, or outside MPI the function that the user's code has called, or " \
	       "NULL if that is not known.") \
	COLUMN(function, TEXT, value_of_text(row->function), \
	       "The function that made the call, or NULL if it is not known.") \
	COLUMN(site, TEXT, value_of_text(row->site), \
	       "The file and line of the call, or NULL if they are not known.") \
	COLUMN(frames, TEXT, value_of_text(row->frames), \
	       "The innermost frames of the user's code, in words that may change between " \
	       "releases, or NULL if none is known.") \
	COLUMN(waiting_for, JSON, ranks_of(row->awaited.each, row->awaited.count, scratch), \
	       "The ranks that any of them is seen to wait for, as a JSON array.")

DEFINE_TABLE(positions_table, struct rank_group, POSITION_COLUMNS, NO_COLUMNS,
	     .name = "doctor.positions",
	     .description = "If work is stuck or has failed: one row for each place in the " 
			    "program at which ranks are, the largest group first.");
/* clang-format on */

bool findings_bind_filter(struct filter *filter, struct errmsg *errmsg)
{
	const struct filter_column enums[] = {
		{ "kind", true, finding_kind_names, finding_kind_name_count },
		{ "severity", true, severity_names, COUNT_OF(severity_names) },
		{ "basis", true, finding_basis_names, COUNT_OF(finding_basis_names) },
		{ "cause", true, cause_names, CAUSES },
	};

	return table_bind_filter(&findings_table, filter, enums, COUNT_OF(enums), errmsg);
}
