/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Warnings about an incomplete result go to stderr. */

#include "config.h"

#include "output/commands/latency.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/pending_events.h"
#include "output/tables/cells.h"
#include "output/tables/latency.h"

#define BAR "########################################"

static int by_name(const void *left, const void *right, void *groups)
{
	char **names = ((struct names *)groups)->each;

	return strverscmp(names[*(const size_t *)left], names[*(const size_t *)right]);
}

static void print_groups(struct latency *latency, const struct table *table, enum format format,
			 struct json *parent)
{
	struct table_printer *printer = table_printer_open(table, 0, format, parent);
	size_t count = names_count(&latency->groups),
	       *order = memory_resize(NULL, count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), by_name, &latency->groups);
	for_each(index, order, count) {
		struct latency_group_row row = { latency->groups.each[*index],
						 &latency->by_group[*index] };

		if (row.times->count)
			table_printer_add(printer, &row);
	}
	table_printer_close(printer);
	free(order);
}

/* In text, the heading of the first column is the field that --by names. */
static void print_groups_as_text(struct latency *latency, const char *by)
{
	struct table table = latency_groups_table;
	struct column *columns = memory_copy(table.columns, table.count * sizeof(*columns));

	columns[0].heading = by;
	table.columns = columns;
	print_groups(latency, &table, FORMAT_TEXT, NULL);
	free(columns);
}

static void print_slowest(const struct latency *latency, const struct latency_request *request,
			  struct json *parent)
{
	struct table_printer *printer =
		table_printer_open(&slow_pairs_table, request->by != NULL, request->format, parent);

	for_each(pair, latency->slowest, latency->slow_count)
		table_printer_add(printer, &(struct slow_pair_row){ latency, pair });
	table_printer_close(printer);
}

static void print_total(const struct latency *latency, const struct latency_request *request)
{
	struct table_printer *printer =
		table_printer_open(&latency_total_table, 0, request->format, NULL);

	table_printer_add(printer, &(struct latency_total_row){ latency, request->reading });
	table_printer_close(printer);
}

/* Bin 0 has all times below 1 ns, and bin n has those from 2^(n - 1) ns. */
static int bin_of(const struct histogram *histogram, size_t row)
{
	double start = histogram_row_start(histogram, row);

	return start < 1 ? 0 : start >= 0x1p62 ? 63 : 64 - __builtin_clzll((uint64_t)start);
}

/* Draws a bar for each power of two. The histogram must not be empty. */
static void print_bars(const struct histogram *histogram)
{
	uint64_t bins[64] = { 0 }, most = 1;

	for (size_t row = 0; row < histogram->row_count; row++) {
		int bin = bin_of(histogram, row);

		bins[bin] += histogram_row_total(histogram, row);
		most = MAX(most, bins[bin]);
	}
	for (int bin = bin_of(histogram, 0); bin <= bin_of(histogram, histogram->row_count - 1);
	     bin++) {
		/* The width is rounded up, so that a single outlier shows. */
		int width = (bins[bin] * strlen(BAR) + most - 1) / most;

		printf("from %8s  %10" PRIu64 "%s%.*s\n",
		       duration_text((int64_t)ldexp(0.5, bin)).text, bins[bin], width ? "  " : "",
		       width, BAR);
	}
}

static bool has_over(const struct latency_request *request)
{
	return request->query->over != LATENCY_ANY;
}

static void print_text(struct latency *latency, const struct latency_request *request)
{
	print_total(latency, request);
	printf("\nunmatched: %" PRIu64 " of %s, and %" PRIu64 " of %s\n", latency->unmatched[FROM],
	       request->names[FROM], latency->unmatched[TO], request->names[TO]);
	if (!latency->all.count)
		return;
	printf("A reused key pairs with the %s event that waits. Percentiles are within 0.4%%.\n\n",
	       request->query->oldest_first ? "oldest" : "latest");
	print_bars(&latency->all);
	if (request->by) {
		putchar('\n');
		print_groups_as_text(latency, request->by);
	}
	if (has_over(request))
		printf("\n%" PRIu64 " took over %s%s\n", latency->over_count,
		       duration_text(request->query->over).text,
		       latency->over_count > latency->slow_count ? "; the slowest, up to --limit:" :
		       latency->over_count			 ? ":" :
								   ".");
	else
		puts("\nThe slowest:");
	if (latency->slow_count)
		print_slowest(latency, request, NULL);
}

static void print_json(struct latency *latency, const struct latency_request *request)
{
	struct buffer out = { 0 };
	struct json json = { .out = &out };

	json_begin_object(&json);
	row_put_json_members(&latency_total_table,
			     &(struct latency_total_row){ latency, request->reading }, &json);
	if (has_over(request))
		json_member(&json, "over", value_unsigned(latency->over_count));
	json_member(&json, "percentile_error", value_of_real(HISTOGRAM_ERROR));
	json_key_on_new_line(&json, "groups");
	print_groups(latency, &latency_groups_table, FORMAT_JSON, &json);
	json_key_on_new_line(&json, "slowest");
	print_slowest(latency, request, &json);
	json_end_object(&json);
	json_print(&json);
}

void latency_print(struct latency *latency, const struct latency_request *request)
{
	if (request->format == FORMAT_TEXT)
		print_text(latency, request);
	else if (request->format == FORMAT_JSON)
		print_json(latency, request);
	else if (has_over(request))
		print_slowest(latency, request, NULL);
	else if (request->by)
		print_groups(latency, &latency_groups_table, FORMAT_CSV, NULL);
	else
		print_total(latency, request);
	if (request->format == FORMAT_CSV && has_over(request) &&
	    latency->over_count > latency->slow_count)
		warnx("these are the slowest %zu of %" PRIu64 ": --limit gives more",
		      latency->slow_count, latency->over_count);
	if (latency->evicted)
		warnx("%" PRIu64
		      " events were counted as unmatched because %d later ones were waiting too",
		      latency->evicted, PENDING_EVENTS_MAX / 2);
}
