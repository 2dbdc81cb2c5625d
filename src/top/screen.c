/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text has a heading and rows of sums. CSV and JSON have totals and the latest error's codes. */

#include "config.h"

#include "top/screen.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define HOME_AND_CLEAR "\033[H\033[J"
#define SOFTWARE_PREFIX "efa_soft_"

/*
 * The heading, the line below it, the column names, the "and N more" line, and the cursor's line.
 */
#define OTHER_LINES 5

static const struct column columns[] = {
	{ "rank", COLUMN_PLAIN },
	{ "pid", COLUMN_PLAIN },
	{ "nic", COLUMN_TEXT },
	{ "kind", COLUMN_TEXT },
	{ "ops_per_s", COLUMN_PLAIN },
	{ "bytes_per_s", COLUMN_SIZE },
	{ "p50_ns", COLUMN_DURATION },
	{ "p99_ns", COLUMN_DURATION },
	{ "pending", COLUMN_PLAIN },
	{ "oldest_ns", COLUMN_DURATION },
	{ "again_percent", COLUMN_PLAIN },
	{ "unpolled_ns", COLUMN_DURATION },
	{ "errors", COLUMN_PLAIN },
	{ "status", COLUMN_PLAIN },
	{ "vendor", COLUMN_PLAIN },
	{ "count", COLUMN_PLAIN },
	{ "bytes", COLUMN_SIZE },
	{ "command", COLUMN_TEXT },
	{ "node", COLUMN_TEXT },
	{ "age_ns", COLUMN_DURATION },
};

/* The first of `columns`, with shorter names that fit a terminal. */
static const struct column text_columns[] = {
	{ "rank", COLUMN_PLAIN },      { "pid", COLUMN_PLAIN },
	{ "nic", COLUMN_TEXT },	       { "kind", COLUMN_TEXT },
	{ "ops/s", COLUMN_PLAIN },     { "bytes/s", COLUMN_SIZE },
	{ "p50_ns", COLUMN_DURATION }, { "p99_ns", COLUMN_DURATION },
	{ "pending", COLUMN_PLAIN },   { "oldest_ns", COLUMN_DURATION },
	{ "again%", COLUMN_PLAIN },    { "unpolled_ns", COLUMN_DURATION },
	{ "errors", COLUMN_PLAIN },
};

static struct ctf_value value_if(bool known, int64_t value)
{
	return known ? value_signed(value) : value_of_text(NULL);
}

static void show_row(struct table *table, const struct rate *rate, bool is_text)
{
	static const struct stats_source no_source;
	const struct stats_source *source = rate->source ?: &no_source;
	const struct live_stats *stats = &source->stats;
	const struct kind_stats *kind = &stats->kinds[rate->kind];
	struct buffer nic = { 0 }, command = { 0 }, node = { 0 };
	bool is_process = rate->source && !source->previous;
	struct ctf_value who = value_if(stats->rank >= 0, stats->rank);

	put_printable(stats->nic, &nic);
	put_printable(stats->command, &command);
	put_printable(source->node, &node);
	if (is_text && !is_process)
		who = value_of_text(rate->source ? buffer_text(&node) : "all");
	table_row(table,
		  (const struct ctf_value[COUNT_OF(columns)]){
			  who,
			  value_if(is_process, stats->pid),
			  value_of_text(is_process ? buffer_text(&nic) : NULL),
			  value_of_text(kind_names[rate->kind]),
			  value_unsigned(llround(rate->ops_per_s)),
			  value_unsigned(llround(rate->bytes_per_s)),
			  value_if(rate->latency_count, rate->p50),
			  value_if(rate->latency_count, rate->p99),
			  value_unsigned(rate->pending),
			  value_if(rate->pending, rate->oldest_pending_age),
			  value_unsigned(llround(100 * rate->eagain_share)),
			  value_if(source_time_since_poll(source), source_time_since_poll(source)),
			  value_unsigned(rate->errors),
			  value_if(kind->error_time, kind->error_status),
			  value_if(kind->error_time, kind->error_vendor),
			  value_unsigned(rate->count),
			  value_unsigned(rate->bytes),
			  value_of_text(buffer_text(&command)),
			  value_of_text(buffer_text(&node)),
			  value_unsigned(source->age),
		  });
	buffer_free(&nic);
	buffer_free(&command);
	buffer_free(&node);
}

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
	bool software = false;

	for_each(source, sample->sources, sample->count) {
		local += !source->previous &&
			 (source == sample->sources || source->stats.pid != source[-1].stats.pid);
		remote += source->process_count;
		age = MAX(age, source->age);
		software |= !strncmp(source->stats.nic, SOFTWARE_PREFIX, strlen(SOFTWARE_PREFIX));
	}
	put_printable(directory->display_path, out);
	buffer_put(out, ": ");
	if (sample->count && *sample->sources->stats.command) {
		put_printable(sample->sources->stats.command, out);
		buffer_put(out, software ? " (software device), " : ", ");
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
	struct buffer out = { 0 };
	struct table *table;

	if (isatty(STDOUT_FILENO))
		buffer_put(&out, HOME_AND_CLEAR);
	put_heading(sample, directory, &out);
	buffer_flush(&out);
	table = table_open(FORMAT_TEXT, text_columns, COUNT_OF(text_columns));
	for_each(sum, rates->sums, rates->sum_count)
		show_row(table, sum, true);
	for_each(rate, rates->rows, shown)
		show_row(table, rate, true);
	table_close(table);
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
	struct table *table;

	if (format == FORMAT_TEXT) {
		show_text(rates, sample, directory);
	} else {
		table = table_open(format, columns, COUNT_OF(columns));
		for_each(rate, rates->rows, rates->count)
			show_row(table, rate, false);
		table_close(table);
	}
	if (format == FORMAT_JSON)
		putchar('\n');
	fflush(stdout);
}
