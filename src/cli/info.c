/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace info */

#include "config.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/census.h"
#include "cli/reading.h"
#include "output/escape.h"
#include "output/pretty.h"

/* Text names only so many hosts. */
#define HOSTS_SHOWN 8

struct count {
	const char *name;
	uint64_t count;
};

static int most_first(const void *left, const void *right)
{
	const struct count *a = left, *b = right;

	return (a->count < b->count) - (a->count > b->count) ?: strcmp(a->name, b->name);
}

static struct count *sorted(const struct names *names, const uint64_t *counts)
{
	struct count *list = memory_resize(NULL, names_count(names), sizeof(*list));

	for (size_t i = 0; i < names_count(names); i++)
		list[i] = (struct count){ names->each[i], counts[i] };
	qsort(list, names_count(names), sizeof(*list), most_first);
	return list;
}

static void print_names(const struct census *census, enum format format)
{
	static const struct column columns[] = { { "name", COLUMN_PLAIN },
						 { "events", COLUMN_PLAIN } };
	struct count *list = sorted(&census->names, census->by_name);
	struct table *table = table_open(format, columns, 2);

	for (size_t i = 0; i < names_count(&census->names); i++)
		table_row(table, (struct ctf_value[]){ value_of_text(list[i].name),
						       value_unsigned(list[i].count) });
	table_close(table);
	free(list);
}

static void put_span(const struct census *census, struct buffer *out)
{
	time_t second = census->first / 1000000000;
	struct tm day = { 0 };

	if (census->first == CTF_NO_TIME) {
		buffer_put(out, "unknown");
		return;
	}
	localtime_r(&second, &day);
	buffer_format(out, "%s, from %d-%02d-%02d ",
		      duration_text((uint64_t)census->last - census->first).text,
		      1900 + day.tm_year, 1 + day.tm_mon, day.tm_mday);
	pretty_time(census->first, out);
	buffer_put(out, " to ");
	pretty_time(census->last, out);
}

static void print_text(const struct reader *reader, const struct census *census)
{
	size_t hosts = names_count(&census->hosts);
	struct count *list = sorted(&census->hosts, census->by_host);
	struct buffer out = { 0 };

	buffer_put(&out, "hosts      ");
	for (size_t i = 0; i < hosts && i < HOSTS_SHOWN; i++) {
		const char *name = *list[i].name ? list[i].name : "unknown";

		buffer_put(&out, i ? ", " : "");
		escape_for_terminal(name, strlen(name), &out);
	}
	if (hosts > HOSTS_SHOWN)
		buffer_format(&out, " and %zu more", hosts - HOSTS_SHOWN);
	if (census->processes.count)
		buffer_format(&out, "\nprocesses  %zu", census->processes.count);
	else
		buffer_format(&out, "%s\nprocesses  %s", hosts ? "" : "none",
			      hosts ? "unknown: no event has a vpid context" : "none");
	buffer_put(&out, "\nspan       ");
	put_span(census, &out);
	buffer_format(&out,
		      "\nsize       %s in %" PRIu64 " stream%s\nevents     %" PRIu64
		      "\nlost       %" PRIu64 " events",
		      text_size(census->bytes).text, census->streams, plural(census->streams, "s"),
		      census->events, (uint64_t)reader->reading.lost_events);
	if (reader->reading.lost_packets)
		buffer_format(&out, ", and %" PRIu64 " packets of an unknown number",
			      (uint64_t)reader->reading.lost_packets);
	buffer_put(&out, "\n\n");
	buffer_flush(&out);
	buffer_free(&out);
	free(list);
	print_names(census, FORMAT_TEXT);
}

static void put_counts(const char *key, const struct names *names, const uint64_t *counts,
		       struct buffer *out)
{
	struct count *list = sorted(names, counts);

	buffer_format(out, ",\n\"%s\":{", key);
	for (size_t i = 0; i < names_count(names); i++) {
		buffer_put(out, i ? "," : "");
		escape_for_json(list[i].name, strlen(list[i].name), out);
		buffer_format(out, ":%" PRIu64, list[i].count);
	}
	buffer_char(out, '}');
	free(list);
}

static void print_json(const struct reader *reader, const struct census *census)
{
	struct buffer out = { 0 };

	buffer_format(&out,
		      "{\"events\":%" PRIu64 ",\"lost_events\":%" PRIu64
		      ",\"lost_ctf_packets\":%" PRIu64 ",\"warnings\":%u,\"bytes\":%" PRIu64
		      ",\"streams\":%" PRIu64 ",",
		      census->events, (uint64_t)reader->reading.lost_events,
		      (uint64_t)reader->reading.lost_packets, (unsigned int)reader->trace->warnings,
		      census->bytes, census->streams);
	if (census->first == CTF_NO_TIME)
		buffer_put(&out, "\"begin_ns\":null,\"end_ns\":null,");
	else
		buffer_format(&out, "\"begin_ns\":%" PRId64 ",\"end_ns\":%" PRId64 ",",
			      census->first, census->last);
	if (census->processes.count || !census->events)
		buffer_format(&out, "\"processes\":%zu", census->processes.count);
	else
		buffer_put(&out, "\"processes\":null");
	put_counts("by_host", &census->hosts, census->by_host, &out);
	put_counts("by_name", &census->names, census->by_name, &out);
	buffer_put(&out, "}\n");
	buffer_flush(&out);
	buffer_free(&out);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct reader reader;
	const struct flag flags[] = { FORMAT_FLAG(reader), READING_FLAGS(reader), { 0 } };
	struct census census;

	reader_open(&reader, command, command_parse_mixed(command, flags, argc, argv), true);
	reader_start(&reader, false);
	census_take(&census, &reader.reading, reader.filter);
	reader_stop();
	if (reader.format == FORMAT_TEXT)
		print_text(&reader, &census);
	else if (reader.format == FORMAT_JSON)
		print_json(&reader, &census);
	else
		print_names(&census, FORMAT_CSV);
	census_free(&census);
	return reader_close(&reader, reader.format != FORMAT_CSV);
}

const struct command info_command = {
	.name = "info",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "count a trace's hosts, processes and events",
	.description =
		"Reads every event of the CTF traces under the folder TRACE, which is the newest\n"
		"here by default, and says what they hold and what was lost.",
	.example = "efa-trace info ~/trace",
	.run = run,
};
