/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CSV and JSON are the table of findings. Text has a paragraph for each finding. */

#include "config.h"

#include "output/commands/doctor.h"

#include <stdlib.h>

#include "output/commands/device.h"
#include "output/commands/positions.h"
#include "output/format/escape.h"
#include "output/tables/cells.h"
#include "output/tables/where.h"

/* Text is wrapped to this many columns. */
#define WIDTH 100
/* Text lists at most this many ranges of the ranks that a finding covers. */
#define RANGES_SHOWN 6

/* Moves `line` to `out`, escaped and wrapped. Each further line starts with `indent`. */
static void put_wrapped(struct buffer *line, const char *indent, struct buffer *out)
{
	struct buffer safe = { 0 };
	size_t room = WIDTH;
	const char *rest;

	escape_for_terminal(line->data, line->len, &safe);
	for (rest = buffer_text(&safe); strlen(rest) > room; room = WIDTH - strlen(indent)) {
		const char *space = memrchr(rest + 2, ' ', room - 1);

		if (!space)
			break;
		buffer_format(out, "%.*s\n%s", (int)(space - rest), rest, indent);
		rest = space + 1;
	}
	buffer_format(out, "%s\n", rest);
	buffer_free(&safe);
	line->len = 0;
}

/* Such as " This covers 5 ranks: 0-3, 7." */
static void put_covered_ranks(const struct finding *finding, struct buffer *out)
{
	const struct process *const *each = finding->processes;

	buffer_format(out, " This covers %zu %s", finding->process_count,
		      each[0]->rank < 0 ? "processes" : "ranks: ");
	put_rank_ranges(each, finding->process_count, RANGES_SHOWN, out);
	buffer_char(out, '.');
}

static void put_heading(const struct job *job, const struct finding *finding, struct buffer *line)
{
	const char *separator = ": ";

	buffer_format(line, "%s %s", finding->is_problem ? "PROBLEM" : "Note", finding->kind->name);
	if (finding->process) {
		if (finding->process->rank >= 0)
			buffer_format(line, ": %s", process_text(job, finding->process).text);
		else
			buffer_format(line, ": pid %d", finding->process->pid);
		separator = " on ";
	}
	if (finding->host && *finding->host->name)
		buffer_format(line, "%s%.64s", separator, finding->host->name);
	if (finding->nic && *finding->nic)
		buffer_format(line, ", %.64s", finding->nic);
	buffer_put(line, " (");
	if (finding->cause)
		buffer_format(line, "%s, ", cause_names[finding->cause]);
	buffer_put(line, finding_basis_names[finding->is_inferred]);
	if (finding->cost != NO_COST)
		buffer_format(line, ", cost %s", duration_text(finding->cost).text);
	buffer_char(line, ')');
}

/* The command is never wrapped, so that it can be copied. */
static void put_finding(const struct job *job, const struct finding_row *row, struct buffer *out)
{
	struct finding *finding = row->finding;
	struct buffer line = { 0 };
	struct ctf_value command;

	put_heading(job, finding, &line);
	put_wrapped(&line, "  ", out);
	buffer_format(&line, "  %s %s", buffer_text(&finding->summary),
		      buffer_text(&finding->evidence));
	if (finding->process_count > 1)
		put_covered_ranks(finding, &line);
	put_wrapped(&line, "  ", out);
	buffer_format(&line, "  Try: %s.", buffer_text(&finding->advice));
	put_wrapped(&line, "       ", out);
	buffer_put(out, "  See: ");
	command = table_get(&findings_table, table_column(&findings_table, "command"), row, &line);
	escape_for_terminal(command.text, command.len, out);
	buffer_put(out, "\n\n");
	buffer_free(&line);
}

/* If work is stuck or has failed, text has only the worst problem of lost time, and counts the
 * rest. */
static bool is_minor(const struct diagnosis *diagnosis, struct finding *const *at)
{
	return diagnosis->findings[0]->is_fatal && !(*at)->is_fatal && (*at)->cost != NO_COST &&
	       !((*at)->is_problem && at[-1]->is_fatal);
}

static void put_last_lines(const struct job *job, const struct diagnosis *diagnosis, size_t hidden,
			   size_t minor, struct buffer *out)
{
	struct buffer line = { 0 };
	size_t problems = 0;

	for_each(finding, diagnosis->findings, diagnosis->count)
		problems += (*finding)->is_problem;
	if (problems)
		buffer_format(&line, "%zu problem%s", problems, plural(problems, "s"));
	else if (job->process_count)
		buffer_put(&line, "No problem found");
	if (problems || job->process_count)
		buffer_format(&line, " in %zu process%s over %s.", job->process_count,
			      plural(job->process_count, "es"),
			      duration_text(diagnosis->duration).text);
	else
		buffer_put(&line, "There was nothing to examine.");
	if (minor)
		buffer_format(&line,
			      " For %zu more finding%s on lost time: --where 'cost_ns >= 0'.",
			      minor, plural(minor, "s"));
	if (hidden)
		buffer_format(&line, " --where hides %zu finding%s.", hidden, plural(hidden, "s"));
	for (size_t i = 0; i < names_count(&diagnosis->unchecked); i++)
		buffer_format(&line, "%s%s%s",
			      i ? "; " : " Not looked for: ", diagnosis->unchecked.each[i],
			      i + 1 == names_count(&diagnosis->unchecked) ? "." : "");
	put_wrapped(&line, "", out);
	buffer_free(&line);
}

static void print_text(const struct job *job, const struct diagnosis *diagnosis,
		       const struct filter *filter, const char *directory)
{
	size_t hidden = 0, minor = 0;
	struct buffer out = { 0 };

	for_each(finding, diagnosis->findings, diagnosis->count) {
		struct finding_row row = { *finding, directory };

		if (filter && !table_row_passes(&findings_table, filter, &row))
			hidden++;
		else if (!filter && is_minor(diagnosis, finding))
			minor++;
		else
			put_finding(job, &row, &out);
	}
	if (!filter)
		put_positions(job, diagnosis, &out);
	put_last_lines(job, diagnosis, hidden, minor, &out);
	buffer_flush(&out);
	buffer_free(&out);
}

static void print_rows(const struct diagnosis *diagnosis, const struct filter *filter,
		       const char *directory, enum format format, struct json *parent)
{
	struct table_printer *printer = table_printer_open(&findings_table, 0, format, parent);

	for_each(finding, diagnosis->findings, diagnosis->count) {
		struct finding_row row = { *finding, directory };

		if (!filter || table_row_passes(&findings_table, filter, &row))
			table_printer_add(printer, &row);
	}
	table_printer_close(printer);
}

static void print_json(const struct job *job, const struct diagnosis *diagnosis,
		       const struct filter *filter, const char *directory)
{
	struct buffer out = { 0 };
	struct json json = { .out = &out };

	json_begin_object(&json);
	put_software(&json, "software", job);
	json_member(&json, "processes", value_unsigned(job->process_count));
	json_member(&json, "duration_ns", value_signed(diagnosis->duration));
	json_key(&json, "unchecked");
	json_strings(&json, &diagnosis->unchecked);
	json_key(&json, "findings");
	print_rows(diagnosis, filter, directory, FORMAT_JSON, &json);
	json_key(&json, "positions");
	print_positions(diagnosis, &json);
	json_end_object(&json);
	json_print(&json);
}

void doctor_print(const struct job *job, const struct diagnosis *diagnosis,
		  const struct filter *filter, const char *directory, enum format format)
{
	char *quoted_directory = escape_directory(directory);

	if (format == FORMAT_TEXT)
		print_text(job, diagnosis, filter, quoted_directory);
	else if (format == FORMAT_JSON)
		print_json(job, diagnosis, filter, quoted_directory);
	else
		print_rows(diagnosis, filter, quoted_directory, format, NULL);
	free(quoted_directory);
}
