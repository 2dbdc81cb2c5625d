/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text has a heading and rows of sums. CSV and JSON have totals and the latest error's codes. */

#include "config.h"

#include "top/screen.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "top/columns.h"

#define HOME_AND_CLEAR "\033[H\033[J"

/*
 * The heading, the line below it, the column names, the "and N more" line, and the cursor's line.
 */
#define OTHER_LINES 5

/* Each node has its own clock, so errors are compared by how long ago they were. */
static void put_latest_error(const struct job_sample *sample, struct buffer *out)
{
	const struct kind_stats *latest = NULL;
	const struct stats_source *error_source = NULL;
	uint64_t least = UINT64_MAX;

	for_each(source, sample->sources, sample->count) {
		for_each(kind, source->stats.kinds, EFA_TP_COUNTERS_KINDS) {
			uint64_t ago =
				source->time - MIN(kind->error_time, source->time) + source->age;

			if (kind->error_time && ago < least) {
				least = ago;
				latest = kind;
				error_source = source;
			}
		}
	}
	if (!error_source)
		return;
	buffer_format(out, "latest error: %s ", kind_names[latest - error_source->stats.kinds]);
	if (error_source->previous) {
		buffer_put(out, "on ");
		put_printable(error_source->node, out);
	} else {
		buffer_format(out, "of pid %" PRId32, error_source->stats.pid);
	}
	buffer_format(out, ", status %" PRId32 ", vendor %" PRId32 ", %s ago", latest->error_status,
		      latest->error_vendor, duration_text(least).text);
}

static void put_heading(const struct job_sample *sample, const struct trace_dir *directory,
			struct buffer *out)
{
	uint64_t local = 0, remote = 0, age = 0;

	for_each(source, sample->sources, sample->count) {
		local += !source->previous &&
			 (source == sample->sources || source->stats.pid != source[-1].stats.pid);
		remote += source->process_count;
		age = MAX(age, source->age);
	}
	put_printable(directory->display_path, out);
	buffer_put(out, ": ");
	if (sample->count && *sample->sources->stats.command) {
		put_printable(sample->sources->stats.command, out);
		buffer_put(out, sample->is_software ? " (software device), " : ", ");
	}
	buffer_format(out, "%" PRIu64 " process%s here", local, plural(local, "es"));
	if (sample->remote_recorders)
		buffer_format(out, " and %" PRIu64 " on %u other node%s, as of up to %s ago",
			      remote, sample->remote_recorders,
			      plural(sample->remote_recorders, "s"), duration_text(age).text);
	buffer_char(out, '\n');
	put_latest_error(sample, out);
	buffer_char(out, '\n');
}

/* Returns how many of the sources' rows fit on the terminal. */
static size_t rows_that_fit(const struct rates *rates)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		return rates->count;
	return MIN(rates->count, size.ws_row - MIN(size.ws_row, OTHER_LINES + rates->sum_count));
}

static void show_text(const struct rates *rates, const struct job_sample *sample,
		      const struct trace_dir *directory)
{
	size_t shown = rows_that_fit(rates);
	struct table table = top_table;
	struct buffer out = { 0 };
	struct table_printer *printer;

	table.text_layout = top_text_layouts[sample->by];
	if (isatty(STDOUT_FILENO))
		buffer_put(&out, HOME_AND_CLEAR);
	put_heading(sample, directory, &out);
	buffer_flush(&out);
	printer = table_printer_open(&table, 0, FORMAT_TEXT, NULL);
	for_each(sum, rates->sums, rates->sum_count)
		table_printer_add(printer, sum);
	for_each(rate, rates->rows, shown)
		table_printer_add(printer, rate);
	table_printer_close(printer);
	if (shown < rates->count) {
		buffer_format(&out, "and %zu more; --sort brings others to the top\n",
			      rates->count - shown);
		buffer_flush(&out);
	}
	buffer_free(&out);
}

void screen_show(const struct rates *rates, const struct job_sample *sample,
		 const struct trace_dir *directory, enum format format)
{
	struct table_printer *printer;

	if (format == FORMAT_TEXT) {
		show_text(rates, sample, directory);
	} else {
		printer = table_printer_open(&top_table, 0, format, NULL);
		for_each(rate, rates->rows, rates->count)
			table_printer_add(printer, rate);
		table_printer_close(printer);
	}
	fflush(stdout);
}
