/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a heading and the sums. Programs get totals and the latest error's codes. */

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

/* The heading, the line below it, the columns' names, the note on what is cut, and the cursor. */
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

/* The first of the same, with names that fit a terminal. */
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

static void show_row(struct table *table, const struct rate *rate, bool for_people)
{
	static const struct source nobody;
	const struct source *source = rate->source ?: &nobody;
	const struct figures *figures = &source->figures;
	const struct kind_figures *kind = &figures->kinds[rate->kind];
	struct buffer nic = { 0 }, command = { 0 }, node = { 0 };
	bool is_process = rate->source && !source->earlier;
	struct ctf_value who = value_if(figures->rank >= 0, figures->rank);

	put_plain(figures->nic, &nic);
	put_plain(figures->command, &command);
	put_plain(source->node, &node);
	if (for_people && !is_process)
		who = value_of_text(rate->source ? buffer_text(&node) : "all");
	table_row(table, (const struct ctf_value[COUNT_OF(columns)]){
				 who,
				 value_if(is_process, figures->pid),
				 value_of_text(is_process ? buffer_text(&nic) : NULL),
				 value_of_text(kind_names[rate->kind]),
				 value_unsigned(llround(rate->ops_per_s)),
				 value_unsigned(llround(rate->bytes_per_s)),
				 value_if(rate->timed, rate->p50),
				 value_if(rate->timed, rate->p99),
				 value_unsigned(rate->pending),
				 value_if(rate->pending, rate->oldest),
				 value_unsigned(llround(100 * rate->again)),
				 value_if(source_unpolled(source), source_unpolled(source)),
				 value_unsigned(rate->errors),
				 value_if(kind->failed_at, kind->status),
				 value_if(kind->failed_at, kind->vendor),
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

/* Nodes have clocks of their own, so errors are compared by how long ago they were. */
static void put_latest_error(const struct sample *sample, struct buffer *out)
{
	const struct kind_figures *latest = NULL;
	const struct source *of = NULL;
	uint64_t least = UINT64_MAX;

	for_each(source, sample->each, sample->count) {
		for_each(kind, source->figures.kinds, EFA_TP_COUNTERS_KINDS) {
			uint64_t ago =
				source->time - MIN(kind->failed_at, source->time) + source->age;

			if (kind->failed_at && ago < least) {
				least = ago;
				latest = kind;
				of = source;
			}
		}
	}
	if (!of)
		return;
	buffer_format(out, "latest error: %s ", kind_names[latest - of->figures.kinds]);
	if (of->earlier) {
		buffer_put(out, "on ");
		put_plain(of->node, out);
	} else {
		buffer_format(out, "of pid %" PRId32, of->figures.pid);
	}
	buffer_format(out, ", status %" PRId32 ", vendor %" PRId32 ", %s ago", latest->status,
		      latest->vendor, duration_text(least).text);
}

static void put_heading(const struct sample *sample, const struct directory *directory,
			struct buffer *out)
{
	uint64_t here = 0, elsewhere = 0, age = 0;
	bool software = false;

	for_each(source, sample->each, sample->count) {
		here += !source->earlier &&
			(source == sample->each || source->figures.pid != source[-1].figures.pid);
		elsewhere += source->processes;
		age = MAX(age, source->age);
		software |= !strncmp(source->figures.nic, SOFTWARE_PREFIX, strlen(SOFTWARE_PREFIX));
	}
	put_plain(directory->shown, out);
	buffer_put(out, ": ");
	if (sample->count && *sample->each->figures.command) {
		put_plain(sample->each->figures.command, out);
		buffer_put(out, software ? " (software device), " : ", ");
	}
	buffer_format(out, "%" PRIu64 " process%s here", here, plural(here, "es"));
	if (sample->elsewhere)
		buffer_format(out, " and %" PRIu64 " on %u other node%s, as of up to %s ago",
			      elsewhere, sample->elsewhere, plural(sample->elsewhere, "s"),
			      duration_text(age).text);
	buffer_char(out, '\n');
	put_latest_error(sample, out);
	buffer_char(out, '\n');
}

/* How many rows of processes there is room for. */
static size_t room_for(const struct rates *rates)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		return rates->count;
	return MIN(rates->count, size.ws_row - MIN(size.ws_row, OTHER_LINES + rates->sum_count));
}

static void show_text(const struct rates *rates, const struct sample *sample,
		      const struct directory *directory)
{
	size_t shown = room_for(rates);
	struct buffer out = { 0 };
	struct table *table;

	if (isatty(STDOUT_FILENO))
		buffer_put(&out, HOME_AND_CLEAR);
	put_heading(sample, directory, &out);
	buffer_flush(&out);
	table = table_open(FORMAT_TEXT, text_columns, COUNT_OF(text_columns));
	for_each(sum, rates->sums, rates->sum_count)
		show_row(table, sum, true);
	for_each(rate, rates->each, shown)
		show_row(table, rate, true);
	table_close(table);
	if (shown < rates->count) {
		buffer_format(&out, "and %zu more; --sort brings others to the top\n",
			      rates->count - shown);
		buffer_flush(&out);
	}
	buffer_free(&out);
}

void screen_show(const struct rates *rates, const struct sample *sample,
		 const struct directory *directory, enum format format)
{
	struct table *table;

	if (format == FORMAT_TEXT) {
		show_text(rates, sample, directory);
	} else {
		table = table_open(format, columns, COUNT_OF(columns));
		for_each(rate, rates->each, rates->count)
			show_row(table, rate, false);
		table_close(table);
	}
	if (format == FORMAT_JSON)
		putchar('\n');
	fflush(stdout);
}
