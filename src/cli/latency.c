/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace latency */

#include "config.h"

#include "analysis/latency.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/waiting.h"
#include "cli/reading.h"
#include "output/durations.h"
#include "output/json.h"
#include "output/pretty.h"

#define SLOWEST 5
#define SLOWEST_OVER 1000

struct options {
	struct reader reader;
	const char *names[2], *by_text;
	struct key key;
	struct arena arena;
	struct reference *by;
	bool oldest_first;
	uint64_t over;
	unsigned int limit;
};

static bool parse_by(const char *text, void *arg, struct problem *problem)
{
	struct options *options = arg;

	options->by_text = text;
	options->by = reference_parse(&options->arena, &text);
	return (options->by && !*text) ||
	       problem_set(problem, "give one field, such as len or vpid");
}

static bool parse_pair(const char *text, void *oldest_first, struct problem *problem)
{
	*(bool *)oldest_first = !strcmp(text, "oldest");
	return *(bool *)oldest_first || !strcmp(text, "latest") ||
	       problem_set(problem, "give latest or oldest");
}

/* Fills in `classes`, and wants just those. */
static bool bind_names(struct options *options, bool *classes[2], struct problem *problem)
{
	struct reader *reader = &options->reader;
	const struct ctf_trace *trace = reader->trace;

	for (int side = FROM; side <= TO; side++) {
		classes[side] = arena_take(&options->arena, trace->class_count);
		if (!classes_named(trace, options->names[side], classes[side], problem) ||
		    !key_bind(&options->key, side, trace, classes[side], problem))
			return false;
	}
	for (size_t i = 0; i < trace->class_count; i++)
		reader->wanted[i] &= classes[FROM][i] || classes[TO][i];
	if (!filter_parts_may_pass(reader->filter, trace, reader->wanted))
		return problem_set(
			problem,
			"--where has a condition that neither event has the fields for; `efa-trace query` can compare one event's with the other's");
	return !options->by ||
	       reference_bind(options->by, &options->arena, trace, reader->wanted, problem);
}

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

static void print_slowest(const struct latency *latency, const struct options *options)
{
	static const struct column columns[] = { { "latency_ns", COLUMN_DURATION },
						 { "from_ns", COLUMN_TIME },
						 { "key", COLUMN_PLAIN },
						 { "group", COLUMN_PLAIN } };
	struct table *table = table_open(options->reader.format, columns, options->by ? 4 : 3);

	for (size_t i = 0; i < latency->slow_count; i++) {
		const struct slow_pair *pair = &latency->slowest[i];

		table_row(table,
			  (struct ctf_value[]){
				  value_signed(pair->duration), value_signed(pair->from),
				  value_of_text(pair->key),
				  value_of_text(options->by ? latency->groups.each[pair->group] :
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

#define TOTAL_CELLS (sizeof(total_columns) / sizeof(total_columns[0]))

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

static void print_total(const struct latency *latency, const struct reader *reader, size_t columns)
{
	struct table *table = table_open(reader->format, total_columns, columns);
	struct ctf_value cells[TOTAL_CELLS];

	total_cells(latency, &reader->reading, cells);
	table_row(table, cells);
	table_close(table);
}

static bool has_over(const struct options *options)
{
	return options->over != UINT64_MAX;
}

static void print_text(struct latency *latency, const struct options *options)
{
	print_total(latency, &options->reader, DURATION_CELLS);
	printf("\nunmatched: %" PRIu64 " of %s, and %" PRIu64 " of %s\n", latency->unmatched[FROM],
	       options->names[FROM], latency->unmatched[TO], options->names[TO]);
	if (!latency->all.histogram.count)
		return;
	printf("A reused key pairs with the %s event that waits. Percentiles are within 0.4%%.\n\n",
	       options->oldest_first ? "oldest" : "latest");
	durations_draw(&latency->all);
	if (options->by) {
		putchar('\n');
		print_groups(latency, FORMAT_TEXT, options->by_text);
	}
	if (has_over(options))
		printf("\n%" PRIu64 " took over %s%s\n", latency->over_count,
		       duration_text(options->over).text,
		       latency->over_count > latency->slow_count ? "; the slowest, up to --limit:" :
		       latency->over_count			 ? ":" :
								   ".");
	else
		puts("\nThe slowest:");
	if (latency->slow_count)
		print_slowest(latency, options);
}

static void print_json(struct latency *latency, const struct options *options)
{
	struct ctf_value cells[TOTAL_CELLS];
	struct buffer out = { 0 };

	total_cells(latency, &options->reader.reading, cells);
	for (size_t i = 0; i < TOTAL_CELLS; i++) {
		buffer_format(&out, "%c\"%s\":", i ? ',' : '{', total_columns[i].name);
		json_put_scalar(&cells[i], &out);
	}
	if (has_over(options))
		buffer_format(&out, ",\"over\":%" PRIu64, latency->over_count);
	buffer_format(&out, ",\"percentile_error\":%g,\n\"groups\":", HISTOGRAM_ERROR);
	buffer_flush(&out);
	buffer_free(&out);
	print_groups(latency, FORMAT_JSON, "group");
	fputs(",\n\"slowest\":", stdout);
	print_slowest(latency, options);
	puts("}");
}

static void print(struct latency *latency, const struct options *options)
{
	if (options->reader.format == FORMAT_TEXT)
		print_text(latency, options);
	else if (options->reader.format == FORMAT_JSON)
		print_json(latency, options);
	else if (has_over(options))
		print_slowest(latency, options);
	else if (options->by)
		print_groups(latency, FORMAT_CSV, "group");
	else
		print_total(latency, &options->reader, TOTAL_CELLS);
	if (options->reader.format == FORMAT_CSV && has_over(options) &&
	    latency->over_count > latency->slow_count)
		warnx("these are the slowest %zu of %" PRIu64 ": --limit gives more",
		      latency->slow_count, latency->over_count);
	if (latency->given_up)
		warnx("%" PRIu64
		      " events were counted as unmatched because %d later ones were waiting too",
		      latency->given_up, WAITING_MAX / 2);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct options options = { .over = UINT64_MAX };
	struct reader *reader = &options.reader;
	const struct flag flags[] = {
		{ "from", "the event that starts the time", .value = "GLOB", value_text,
		  &options.names[FROM] },
		{ "to", "the event that ends it", .value = "GLOB", value_text, &options.names[TO] },
		{ "key", "what must be equal, such as vpid,wr_id; A=B if the names differ",
		  .value = "FIELDS", reader_parse_key, &options.key },
		{ "pair", "of events that wait with one key: latest (the default) or oldest",
		  .value = "WHICH", parse_pair, &options.oldest_first },
		{ "by", "also give the figures for each value of this field", .value = "FIELD",
		  parse_by, &options },
		{ "over", "list the pairs that took longer, such as 10us", .value = "TIME",
		  value_time, &options.over },
		{ "limit", "list up to so many (5, or 1000 with --over)", .value = "N", value_count,
		  &options.limit },
		FORMAT_FLAG(*reader),
		READING_FLAGS(*reader),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct problem problem;
	struct latency latency;
	bool *classes[2];

	if (!options.names[FROM] || !options.names[TO] || !options.key.count)
		command_usage_error(command, "latency needs --from, --to and --key");
	reader_open(reader, command, arguments, false);
	if (!bind_names(&options, classes, &problem))
		reader_fail(&problem);
	reader_need_times(reader);
	reader_start(reader, false);
	latency_measure(&latency, &reader->reading,
			&(struct latency_question){
				.classes = { classes[FROM], classes[TO] },
				.key = &options.key,
				.filter = reader->filter,
				.by = options.by,
				.oldest_first = options.oldest_first,
				.keep = options.limit		   ?:
						has_over(&options) ? SLOWEST_OVER :
								     SLOWEST,
				.over = has_over(&options) ? (int64_t)options.over : INT64_MIN,
				.describe = pretty_scalar,
			});
	reader_stop();
	print(&latency, &options);
	latency_free(&latency);
	key_free(&options.key);
	arena_free(&options.arena);
	return reader_close(reader, false);
}

const struct command latency_command = {
	.name = "latency",
	.arguments = "[TRACE] --from A --to B --key FIELDS [OPTION]...",
	.summary = "measure the time between two events with the same key",
	.description =
		"Pairs each event B with an earlier A that has the same key, and gives the\n"
		"distribution of the times between. A key is compared across all processes and\n"
		"hosts, so add vpid or hostname to one that is not unique. An event's time is when\n"
		"it was written, which for efa:op_send and its kin is when the call returned.",
	.example =
		"efa-trace latency ~/trace --from efa:op_recv --to efa:op_end --key ep,op --over 1ms",
	.run = run,
};
