/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* People get a heading and the sums. Programs get totals and the latest error's codes. */

#include "config.h"

#include "top/screen.h"

#include <inttypes.h>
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

#define count_of(array) (sizeof(array) / sizeof((array)[0]))

static struct ctf_value value_if(bool known, int64_t value)
{
	return known ? value_signed(value) : value_of_text(NULL);
}

static void show_row(struct table *table, const struct rate *rate)
{
	static const struct source nobody;
	const struct source *source = rate->source ?: &nobody;
	const struct figures *figures = &source->figures;
	const struct kind_figures *kind = &figures->kinds[rate->kind];
	struct buffer nic = { 0 }, command = { 0 };

	put_plain(figures->nic, &nic);
	put_plain(figures->command, &command);
	table_row(table, (const struct ctf_value[count_of(columns)]){
				 rate->source ? value_if(figures->rank >= 0, figures->rank) :
						value_of_text("all"),
				 value_if(rate->source, figures->pid),
				 value_of_text(rate->source ? buffer_text(&nic) : NULL),
				 value_of_text(kind_names[rate->kind]),
				 value_unsigned(rate->ops_per_s + 0.5),
				 value_unsigned(rate->bytes_per_s + 0.5),
				 value_if(rate->timed, rate->p50),
				 value_if(rate->timed, rate->p99),
				 value_unsigned(rate->pending),
				 value_if(rate->pending, rate->oldest),
				 value_unsigned(100 * rate->again + 0.5),
				 value_if(source_unpolled(source), source_unpolled(source)),
				 value_unsigned(rate->errors),
				 value_if(kind->failed_at, kind->status),
				 value_if(kind->failed_at, kind->vendor),
				 value_unsigned(rate->count),
				 value_unsigned(rate->bytes),
				 value_of_text(buffer_text(&command)),
			 });
	buffer_free(&nic);
	buffer_free(&command);
}

static void put_latest_error(const struct sample *sample, struct buffer *out)
{
	const struct kind_figures *latest = NULL;
	const struct source *of = NULL;

	for_each(source, sample->each, sample->count) {
		for_each(kind, source->figures.kinds, EFA_TP_TALLY_KINDS) {
			if (kind->failed_at > (latest ? latest->failed_at : 0)) {
				latest = kind;
				of = source;
			}
		}
	}
	if (latest)
		buffer_format(out,
			      "latest error: %s of pid %" PRId32 ", status %" PRId32
			      ", vendor %" PRId32 ", %s ago",
			      kind_names[latest - of->figures.kinds], of->figures.pid,
			      latest->status, latest->vendor,
			      duration_text(of->time - MIN(latest->failed_at, of->time)).text);
	buffer_char(out, '\n');
}

static void put_heading(const struct sample *sample, const struct folder *folder,
			struct buffer *out)
{
	size_t processes = 0;
	bool software = false;

	for_each(source, sample->each, sample->count) {
		processes +=
			source == sample->each || source->figures.pid != source[-1].figures.pid;
		software |= !strncmp(source->figures.nic, SOFTWARE_PREFIX, strlen(SOFTWARE_PREFIX));
	}
	put_plain(folder->shown, out);
	buffer_format(out, ": %zu process%s", processes, plural(processes, "es"));
	if (processes) {
		buffer_put(out, " of ");
		put_plain(sample->each->figures.command, out);
	}
	buffer_format(out, " on this node%s", software ? " (software device)" : "");
	if (sample->elsewhere)
		buffer_format(out, "; %u other node%s not shown", sample->elsewhere,
			      plural(sample->elsewhere, "s"));
	buffer_char(out, '\n');
	put_latest_error(sample, out);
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
		      const struct folder *folder)
{
	size_t shown = room_for(rates);
	struct buffer out = { 0 };
	struct table *table;

	if (isatty(STDOUT_FILENO))
		buffer_put(&out, HOME_AND_CLEAR);
	put_heading(sample, folder, &out);
	buffer_flush(&out);
	table = table_open(FORMAT_TEXT, text_columns, count_of(text_columns));
	for_each(sum, rates->sums, rates->sum_count)
		show_row(table, sum);
	for_each(rate, rates->each, shown)
		show_row(table, rate);
	table_close(table);
	if (shown < rates->count) {
		buffer_format(&out, "and %zu more; --sort brings others to the top\n",
			      rates->count - shown);
		buffer_flush(&out);
	}
	buffer_free(&out);
}

void screen_show(const struct rates *rates, const struct sample *sample,
		 const struct folder *folder, enum format format)
{
	struct table *table;

	if (format == FORMAT_TEXT) {
		show_text(rates, sample, folder);
	} else {
		table = table_open(format, columns, count_of(columns));
		for_each(rate, rates->each, rates->count)
			show_row(table, rate);
		table_close(table);
	}
	if (format == FORMAT_JSON)
		putchar('\n');
	fflush(stdout);
}
