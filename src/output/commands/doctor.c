/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each finding becomes a row of cells, from which text, CSV and JSON are all made. */

#include "config.h"

#include "output/commands/doctor.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/runtime/describe.h"
#include "output/format/escape.h"
#include "output/format/json.h"
#include "output/tables/cells.h"

/* Text is wrapped to this many columns. */
#define WIDTH 100
/* Text lists at most this many ranges of the ranks that a finding covers. */
#define RANGES_SHOWN 6

/* The keys are released names, which docs/doctor.md lists. */
enum finding_key {
	KEY_KIND,
	KEY_RANK,
	KEY_SEVERITY,
	KEY_BASIS,
	KEY_CAUSE,
	KEY_HOST,
	KEY_NIC,
	KEY_PID,
	KEY_PEER_RANK,
	KEY_CAUSE_RANK,
	KEY_PROCESSES,
	KEY_RANKS,
	KEY_COST,
	KEY_TIME,
	KEY_SUMMARY,
	KEY_EVIDENCE,
	KEY_ADVICE,
	KEY_COMMAND,
	KEYS,
};

/* clang-format off */
static const struct column columns[KEYS] = {
	{ "kind", COLUMN_TEXT }, { "rank", COLUMN_PLAIN }, { "severity", COLUMN_TEXT }, { "basis", COLUMN_TEXT },
	{ "cause", COLUMN_TEXT }, { "host", COLUMN_TEXT }, { "nic", COLUMN_TEXT }, { "pid", COLUMN_PLAIN },
	{ "peer_rank", COLUMN_PLAIN }, { "cause_rank", COLUMN_PLAIN }, { "processes", COLUMN_PLAIN }, { "ranks", COLUMN_JSON },
	{ "cost_ns", COLUMN_DURATION }, { "time_ns", COLUMN_TIME }, { "summary", COLUMN_TEXT },
	{ "evidence", COLUMN_TEXT }, { "advice", COLUMN_TEXT }, { "command", COLUMN_TEXT },
};
/* clang-format on */

static const char *const severities[] = { "note", "problem" };
static const char *const bases[] = { "measured", "inferred" };

struct finding_row {
	struct ctf_value cells[KEYS];
	/* They hold the text of the cells with these names. */
	struct buffer ranks, advice, command;
};

bool diagnosis_bind(struct filter *filter, struct errmsg *errmsg)
{
	struct filter_column keys[KEYS];

	for (enum finding_key key = 0; key < KEYS; key++)
		keys[key] = (struct filter_column){ columns[key].name,
						    .is_text = columns[key].kind == COLUMN_TEXT ||
							       key == KEY_RANKS };
	keys[KEY_KIND].labels = finding_kind_names;
	keys[KEY_KIND].label_count = finding_kind_name_count;
	keys[KEY_CAUSE].labels = cause_names;
	keys[KEY_CAUSE].label_count = CAUSES;
	keys[KEY_SEVERITY].labels = severities;
	keys[KEY_BASIS].labels = bases;
	keys[KEY_SEVERITY].label_count = keys[KEY_BASIS].label_count = 2;
	return filter_bind_columns(filter, keys, KEYS, errmsg);
}

void finding_command(struct finding *finding, const char *directory, struct buffer *out)
{
	buffer_format(out, "efa-trace %s %s%s%s", finding->command, directory,
		      finding->arguments.len ? " " : "", buffer_text(&finding->arguments));
}

static void fill_row(struct finding_row *row, struct finding *finding, const char *directory)
{
	struct ctf_value *cells = row->cells;
	const char *advice = buffer_text(&finding->advice);
	int32_t latest = -1;

	row->ranks.len = row->advice.len = row->command.len = 0;
	buffer_char(&row->ranks, '[');
	for_each(process, finding->processes, finding->process_count) {
		if ((*process)->rank > latest)
			buffer_format(&row->ranks, latest < 0 ? "%d" : ",%d", (*process)->rank);
		latest = MAX(latest, (*process)->rank);
	}
	buffer_char(&row->ranks, ']');
	buffer_format(&row->advice, "%c%s.", toupper(*advice), advice + 1);
	finding_command(finding, directory, &row->command);

	cells[KEY_KIND] = value_of_text(finding->kind->name);
	cells[KEY_RANK] = value_of_rank(finding->process);
	cells[KEY_SEVERITY] = value_of_text(severities[finding->is_problem]);
	cells[KEY_BASIS] = value_of_text(bases[finding->is_inferred]);
	cells[KEY_CAUSE] = value_of_text(cause_names[finding->cause]);
	cells[KEY_HOST] = value_of_name(finding->host ? finding->host->name : "");
	cells[KEY_NIC] = value_of_name(finding->nic ?: "");
	cells[KEY_PID] = value_of_number(finding->process ? finding->process->pid : -1);
	cells[KEY_PEER_RANK] = value_of_rank(finding->peer);
	cells[KEY_CAUSE_RANK] = value_of_rank(finding->root);
	cells[KEY_PROCESSES] = value_unsigned(finding->process_count);
	cells[KEY_RANKS] = value_of_text(buffer_text(&row->ranks));
	cells[KEY_COST] = value_of_number(finding->cost);
	cells[KEY_TIME] = value_of_time(finding->time);
	cells[KEY_SUMMARY] = value_of_text(buffer_text(&finding->summary));
	cells[KEY_EVIDENCE] = value_of_text(buffer_text(&finding->evidence));
	cells[KEY_ADVICE] = value_of_text(buffer_text(&row->advice));
	cells[KEY_COMMAND] = value_of_text(buffer_text(&row->command));
}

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
	size_t count = finding->process_count, at = 0;

	buffer_format(out, " This covers %zu %s", count, each[0]->rank < 0 ? "processes" : "ranks");
	for (unsigned int ranges = 0; at < count && each[at]->rank >= 0 && ranges < RANGES_SHOWN;
	     ranges++) {
		int32_t first = each[at]->rank, last = first;

		while (at < count && each[at]->rank >= 0 && each[at]->rank - last <= 1)
			last = each[at++]->rank;
		buffer_format(out, last > first ? "%s%d-%d" : "%s%d", ranges ? ", " : ": ", first,
			      last);
	}
	buffer_put(out, at && at < count ? " and more." : ".");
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
	buffer_put(line, bases[finding->is_inferred]);
	if (finding->cost != NO_COST)
		buffer_format(line, ", cost %s", duration_text(finding->cost).text);
	buffer_char(line, ')');
}

/* The command is never wrapped, so that it can be copied. */
static void put_finding(const struct job *job, struct finding *finding,
			const struct finding_row *row, struct buffer *out)
{
	struct buffer line = { 0 };

	put_heading(job, finding, &line);
	put_wrapped(&line, "  ", out);
	buffer_format(&line, "  %s %s", row->cells[KEY_SUMMARY].text,
		      row->cells[KEY_EVIDENCE].text);
	if (finding->process_count > 1)
		put_covered_ranks(finding, &line);
	put_wrapped(&line, "  ", out);
	buffer_format(&line, "  Try: %s.", buffer_text(&finding->advice));
	put_wrapped(&line, "       ", out);
	buffer_put(out, "  See: ");
	escape_for_terminal(row->command.data, row->command.len, out);
	buffer_put(out, "\n\n");
	buffer_free(&line);
}

/* If work is stuck or has failed, text only counts the notes on lost time. */
static bool is_minor_note(const struct diagnosis *diagnosis, const struct finding *finding)
{
	return diagnosis->findings[0]->is_fatal && !finding->is_problem && finding->cost != NO_COST;
}

static void put_last_lines(const struct job *job, const struct diagnosis *diagnosis, size_t hidden,
			   size_t minor_notes, struct buffer *out)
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
	if (minor_notes)
		buffer_format(&line,
			      " For %zu note%s on lost time: --where 'severity == \"note\"'.",
			      minor_notes, plural(minor_notes, "s"));
	if (hidden)
		buffer_format(&line, " --where hides %zu finding%s.", hidden, plural(hidden, "s"));
	for (size_t i = 0; i < names_count(&diagnosis->unchecked); i++)
		buffer_format(&line, "%s%s%s",
			      i ? "; " : " Not looked for: ", diagnosis->unchecked.each[i],
			      i + 1 == names_count(&diagnosis->unchecked) ? "." : "");
	put_wrapped(&line, "", out);
	buffer_free(&line);
}

static void open_json(const struct job *job, const struct diagnosis *diagnosis, struct buffer *out)
{
	buffer_format(out, "{\"software\":%s", software_as_json(job));
	json_member(out, "processes", value_unsigned(job->process_count));
	json_member(out, "duration_ns", value_signed(diagnosis->duration));
	json_key(out, "unchecked");
	json_texts(out, &diagnosis->unchecked);
	json_key(out, "findings");
	buffer_flush(out);
}

void doctor_print(const struct job *job, const struct diagnosis *diagnosis,
		  const struct filter *filter, const char *directory, enum format format)
{
	char *quoted_directory = escape_directory(directory);
	struct buffer out = { 0 };
	struct table *table = NULL;
	struct finding_row row = { 0 };
	size_t hidden = 0, minor_notes = 0;

	if (format == FORMAT_JSON)
		open_json(job, diagnosis, &out);
	if (format != FORMAT_TEXT)
		table = table_open(format, columns, KEYS);
	for_each(finding, diagnosis->findings, diagnosis->count) {
		fill_row(&row, *finding, quoted_directory);
		if (filter && !filter_passes_row(filter, row.cells))
			hidden++;
		else if (table)
			table_row(table, row.cells);
		else if (!filter && is_minor_note(diagnosis, *finding))
			minor_notes++;
		else
			put_finding(job, *finding, &row, &out);
	}
	if (table)
		table_close(table);
	else
		put_last_lines(job, diagnosis, hidden, minor_notes, &out);
	buffer_put(&out, format == FORMAT_JSON ? "}\n" : "");
	buffer_flush(&out);
	buffer_free(&out);
	buffer_free(&row.ranks);
	buffer_free(&row.advice);
	buffer_free(&row.command);
	free(quoted_directory);
}
