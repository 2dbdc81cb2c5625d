/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What is left out of a result is told on stderr. */

#include "config.h"

#include "output/commands/latency.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/pending_events.h"
#include "output/format/json.h"
#include "output/tables/durations.h"

static int by_name(const void *left, const void *right, void *groups)
{
	char **names = ((struct names *)groups)->each;

	return strverscmp(names[*(const size_t *)left], names[*(const size_t *)right]);
}

static void print_groups(struct latency *latency, enum format format, const char *heading)
{
	const struct column columns[] = { { heading, COLUMN_PLAIN }, DURATION_COLUMNS };
	struct table *table = table_open(format, columns, 1 + DURATION_CELLS);
	size_t count = names_count(&latency->groups),
	       *order = memory_resize(NULL, count, sizeof(*order));
	struct ctf_value cells[1 + DURATION_CELLS];

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), by_name, &latency->groups);
	for (size_t i = 0; i < count; i++) {
		cells[0] = value_of_text(latency->groups.each[order[i]]);
		duration_cells(&latency->by_group[order[i]], cells + 1);
		if (cells[1].integer)
			table_row(table, cells);
	}
	table_close(table);
	free(order);
}

static void print_slowest(const struct latency *latency, const struct latencies *answer)
{
	static const struct column columns[] = { { "latency_ns", COLUMN_DURATION },
						 { "from_ns", COLUMN_TIME },
						 { "key", COLUMN_PLAIN },
						 { "group", COLUMN_PLAIN } };
	struct table *table = table_open(answer->format, columns, answer->by ? 4 : 3);

	for (size_t i = 0; i < latency->slow_count; i++) {
		const struct slow_pair *pair = &latency->slowest[i];

		table_row(table,
			  (struct ctf_value[]){
				  value_signed(pair->duration), value_signed(pair->from),
				  value_of_text(pair->key),
				  value_of_text(answer->by ? latency->groups.each[pair->group] :
							     NULL) });
	}
	table_close(table);
}

static const struct column total_columns[] = {
	DURATION_COLUMNS,
	{ "unmatched_from", COLUMN_PLAIN },
	{ "unmatched_to", COLUMN_PLAIN },
	{ "lost_events", COLUMN_PLAIN },
	{ "lost_ctf_packets", COLUMN_PLAIN },
};

#define TOTAL_CELLS COUNT_OF(total_columns)

static void total_cells(const struct latency *latency, const struct ctf_reading *reading,
			struct ctf_value *cells)
{
	duration_cells(&latency->all, cells);
	cells += DURATION_CELLS;
	*cells++ = value_unsigned(latency->unmatched[FROM]);
	*cells++ = value_unsigned(latency->unmatched[TO]);
	*cells++ = value_unsigned(reading->lost_events);
	*cells = value_unsigned(reading->lost_packets);
}

static void print_total(const struct latency *latency, const struct latencies *answer,
			size_t columns)
{
	struct table *table = table_open(answer->format, total_columns, columns);
	struct ctf_value cells[TOTAL_CELLS];

	total_cells(latency, answer->reading, cells);
	table_row(table, cells);
	table_close(table);
}

static bool has_over(const struct latencies *answer)
{
	return answer->query->over != LATENCY_ANY;
}

static void print_text(struct latency *latency, const struct latencies *answer)
{
	print_total(latency, answer, DURATION_CELLS);
	printf("\nunmatched: %" PRIu64 " of %s, and %" PRIu64 " of %s\n", latency->unmatched[FROM],
	       answer->names[FROM], latency->unmatched[TO], answer->names[TO]);
	if (!latency->all.count)
		return;
	printf("A reused key pairs with the %s event that waits. Percentiles are within 0.4%%.\n\n",
	       answer->query->oldest_first ? "oldest" : "latest");
	durations_draw(&latency->all);
	if (answer->by) {
		putchar('\n');
		print_groups(latency, FORMAT_TEXT, answer->by);
	}
	if (has_over(answer))
		printf("\n%" PRIu64 " took over %s%s\n", latency->over_count,
		       duration_text(answer->query->over).text,
		       latency->over_count > latency->slow_count ? "; the slowest, up to --limit:" :
		       latency->over_count			 ? ":" :
								   ".");
	else
		puts("\nThe slowest:");
	if (latency->slow_count)
		print_slowest(latency, answer);
}

static void print_json(struct latency *latency, const struct latencies *answer)
{
	struct ctf_value cells[TOTAL_CELLS];
	struct buffer out = { 0 };

	total_cells(latency, answer->reading, cells);
	buffer_char(&out, '{');
	for (size_t i = 0; i < TOTAL_CELLS; i++)
		json_member(&out, total_columns[i].name, cells[i]);
	if (has_over(answer))
		json_member(&out, "over", value_unsigned(latency->over_count));
	json_member(&out, "percentile_error",
		    (struct ctf_value){ VALUE_REAL, .real = HISTOGRAM_ERROR });
	json_before_table(&out, "groups");
	print_groups(latency, FORMAT_JSON, "group");
	json_before_table(&out, "slowest");
	print_slowest(latency, answer);
	puts("}");
	buffer_free(&out);
}

void latency_print(struct latency *latency, const struct latencies *answer)
{
	if (answer->format == FORMAT_TEXT)
		print_text(latency, answer);
	else if (answer->format == FORMAT_JSON)
		print_json(latency, answer);
	else if (has_over(answer))
		print_slowest(latency, answer);
	else if (answer->by)
		print_groups(latency, FORMAT_CSV, "group");
	else
		print_total(latency, answer, TOTAL_CELLS);
	if (answer->format == FORMAT_CSV && has_over(answer) &&
	    latency->over_count > latency->slow_count)
		warnx("these are the slowest %zu of %" PRIu64 ": --limit gives more",
		      latency->slow_count, latency->over_count);
	if (latency->evicted)
		warnx("%" PRIu64
		      " events were counted as unmatched because %d later ones were waiting too",
		      latency->evicted, PENDING_EVENTS_MAX / 2);
}
