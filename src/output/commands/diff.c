/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text has the phases of a size only where those changed. CSV and JSON have every row. */

#include "config.h"

#include "output/commands/diff.h"

#include <inttypes.h>
#include <stdio.h>

#include "output/commands/device.h"
#include "output/tables/cells.h"
#include "output/tables/diff.h"

static bool is_shown_in_text(const struct diff_row *row)
{
	return row->phase == PHASES || row->size == ALL_SIZES || row->verdict == VERDICT_SLOWER ||
	       row->verdict == VERDICT_FASTER;
}

static void print_rows(const struct diff *diff, enum format format, struct json *parent)
{
	struct table_printer *printer = table_printer_open(&changes_table, 0, format, parent);

	for_each(row, diff->each, diff->count)
		if (format != FORMAT_TEXT || is_shown_in_text(row))
			table_printer_add(printer, &(struct change_row){ diff, row });
	table_printer_close(printer);
}

static void print_legend(const struct diff *diff)
{
	if (diff->from_counters)
		puts("These are counters: each time is an operation's, from its call until its completion is read.");
	puts("The spread is the steadier run's middle half, plus the uncertainty of the two medians.");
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
	struct json json = { .out = &out };

	json_begin_object(&json);
	for (int run = 0; run < 2; run++) {
		put_software(&json, keys[run].software, jobs[run]);
		json_member(&json, keys[run].messages, value_unsigned(diff->messages[run]));
		json_member(&json, keys[run].unjoined,
			    value_if(!diff->from_counters, value_unsigned(diff->unjoined[run])));
		json_member(&json, keys[run].broken, value_unsigned(diff->broken[run]));
	}
	json_member(&json, "regressions", value_unsigned(diff->regressions));
	json_key_on_new_line(&json, "changes");
	print_rows(diff, FORMAT_JSON, &json);
	json_end_object(&json);
	json_print(&json);
}

static void print_remarks(const struct diff *diff, const struct job *const jobs[2], FILE *out)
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
	print_rows(diff, format, NULL);
	if (format == FORMAT_TEXT)
		print_legend(diff);
	print_remarks(diff, jobs, format == FORMAT_TEXT ? stdout : stderr);
}
