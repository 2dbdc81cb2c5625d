/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a size's phases only where those changed. Programs get every row. */

#include "config.h"

#include "output/commands/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "model/runtime/describe.h"
#include "output/format/json.h"
#include "output/tables/group_keys.h"

static const char *const verdicts[] = { "within spread", "slower",    "faster",
					"too few",	 "only in A", "only in B" };

static const char *protocol_of(const struct diff *diff, const struct diff_row *row)
{
	if (diff->from_counters)
		return NULL;
	return row->protocol == ALL_PROTOCOLS ? "all" : protocol_names[row->protocol];
}

static const char *measure_of(const struct diff *diff, const struct diff_row *row)
{
	static const char *const completions[COUNTED_KINDS] = { "completion",
								"send_completion",
								"recv_completion",
								"read_completion",
								"write_completion",
								"atomic_completion",
								"remote_write_completion" };

	if (diff->from_counters)
		return completions[row->kind];
	return row->phase == PHASES ? "latency" : phase_names[row->phase];
}

static void print_text(const struct diff *diff)
{
	static const struct column columns[] = {
		{ "size", COLUMN_TEXT },	  { "protocol", COLUMN_TEXT },
		{ "median of", COLUMN_TEXT },	  { "count A", COLUMN_PLAIN },
		{ "count B", COLUMN_PLAIN },	  { "A_ns", COLUMN_DURATION },
		{ "B_ns", COLUMN_DURATION },	  { "change", COLUMN_SIZE },
		{ "spread_ns", COLUMN_DURATION }, { "verdict", COLUMN_TEXT },
	};
	struct table *table = table_open(FORMAT_TEXT, columns, COUNT_OF(columns));

	for_each(row, diff->each, diff->count) {
		struct size_class_text size = size_class_text(row->size);
		bool is_phase = row->phase != PHASES;
		char percent[32];

		if (is_phase && row->size != ALL_SIZES && row->verdict != VERDICT_SLOWER &&
		    row->verdict != VERDICT_FASTER)
			continue;
		snprintf(percent, sizeof(percent), "%+.0f%%", diff_row_percent(row));
		table_row(table,
			  (struct ctf_value[]){
				  value_of_text(is_phase	       ? "" :
						row->size == ALL_SIZES ? "all" :
									 size.text),
				  value_of_text(is_phase ? "" : protocol_of(diff, row)),
				  value_of_text(measure_of(diff, row)),
				  value_unsigned(row->counts[0]), value_unsigned(row->counts[1]),
				  value_of_time(row->medians[0]), value_of_time(row->medians[1]),
				  value_if(!isnan(diff_row_percent(row)), value_of_text(percent)),
				  value_of_time(row->spread),
				  value_of_text(verdicts[row->verdict]) });
	}
	table_close(table);
	if (diff->from_counters)
		puts("These are counters: each time is an operation's, from its call until its completion is read.");
	puts("The spread is the steadier run's middle half, plus the uncertainty of the two medians.");
}

static void print_rows(const struct diff *diff, enum format format)
{
	static const struct column columns[] = {
		{ "min_bytes", COLUMN_PLAIN },	    { "max_bytes", COLUMN_PLAIN },
		{ "protocol", COLUMN_TEXT },	    { "measure", COLUMN_TEXT },
		{ "a_count", COLUMN_PLAIN },	    { "b_count", COLUMN_PLAIN },
		{ "a_p50_ns", COLUMN_DURATION },    { "b_p50_ns", COLUMN_DURATION },
		{ "change_percent", COLUMN_PLAIN }, { "spread_ns", COLUMN_DURATION },
		{ "verdict", COLUMN_TEXT },	    { "regression", COLUMN_PLAIN },
	};
	struct table *table = table_open(format, columns, COUNT_OF(columns));

	for_each(row, diff->each, diff->count) {
		bool has_size = row->size != ALL_SIZES && row->size != NO_SIZE;
		struct ctf_value percent = { .kind = VALUE_REAL,
					     .real = round(10 * diff_row_percent(row)) / 10 };

		table_row(table,
			  (struct ctf_value[]){
				  value_if(has_size, value_unsigned(group_least_size(
							     BY_SIZE_AND_PROTOCOL, row->size))),
				  value_if(has_size, value_unsigned(row->size)),
				  value_of_text(protocol_of(diff, row)),
				  value_of_text(measure_of(diff, row)),
				  value_unsigned(row->counts[0]), value_unsigned(row->counts[1]),
				  value_of_time(row->medians[0]), value_of_time(row->medians[1]),
				  value_if(!isnan(percent.real), percent),
				  value_of_time(row->spread), value_of_text(verdicts[row->verdict]),
				  value_signed(row->regresses) });
	}
	table_close(table);
}

static void print_json(const struct diff *diff, const struct job *const jobs[2])
{
	static const struct {
		const char *software, *messages, *unjoined, *broken;
	} keys[2] = {
		{ "a_software", "a_messages", "a_unjoined_sends", "a_broken_ops" },
		{ "b_software", "b_messages", "b_unjoined_sends", "b_broken_ops" },
	};
	struct buffer out = { 0 };

	buffer_char(&out, '{');
	for (int run = 0; run < 2; run++) {
		json_key(&out, keys[run].software);
		buffer_put(&out, software_as_json(jobs[run]));
		json_member(&out, keys[run].messages, value_unsigned(diff->messages[run]));
		json_member(&out, keys[run].unjoined,
			    value_if(!diff->from_counters, value_unsigned(diff->unjoined[run])));
		json_member(&out, keys[run].broken, value_unsigned(diff->broken[run]));
	}
	json_member(&out, "regressions", value_unsigned(diff->regressions));
	json_before_table(&out, "changes");
	print_rows(diff, FORMAT_JSON);
	puts("}");
	buffer_free(&out);
}

static void tell_of_runs(const struct diff *diff, const struct job *const jobs[2], FILE *out)
{
	const char *remarks[2] = { device_remark(jobs[0]), device_remark(jobs[1]) };
	bool is_shared = remarks[0] && remarks[1] && !strcmp(remarks[0], remarks[1]);

	for (int run = 0; run < 2; run++) {
		const char *name = run ? "B" : "A";

		if (diff->from_counters && diff->broken[run])
			fprintf(out, "%s: %" PRIu64 " operations failed or never ended.\n", name,
				diff->broken[run]);
		else if (diff->broken[run] || diff->unjoined[run])
			fprintf(out,
				"%s: %" PRIu64 " operations failed or never ended, and %" PRIu64
				" sends are unjoined.\n",
				name, diff->broken[run], diff->unjoined[run]);
		if (remarks[run] && (run || !is_shared))
			fprintf(out, "%s: %s\n", is_shared ? "A and B" : name, remarks[run]);
	}
}

void diff_print(const struct diff *diff, const struct job *const jobs[2], enum format format)
{
	if (format == FORMAT_JSON)
		return print_json(diff, jobs);
	if (format == FORMAT_TEXT)
		print_text(diff);
	else
		print_rows(diff, format);
	tell_of_runs(diff, jobs, format == FORMAT_TEXT ? stdout : stderr);
}
