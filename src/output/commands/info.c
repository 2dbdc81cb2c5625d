/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hosts and names come in the order of their counts. */

#include "config.h"

#include "output/commands/info.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/omission_text.h"
#include "base/clock.h"
#include "base/compare.h"
#include "base/time_of_day.h"
#include "output/format/escape.h"
#include "output/format/event_text.h"
#include "output/format/json.h"
#include "output/tables/cells.h"

/* Text names only so many hosts. */
#define HOSTS_SHOWN 8

struct count {
	const char *name;
	uint64_t count;
};

static int most_first(const void *left, const void *right)
{
	const struct count *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

static struct count *sorted(const struct names *names, const uint64_t *counts)
{
	struct count *list = memory_resize(NULL, names_count(names), sizeof(*list));

	for (size_t i = 0; i < names_count(names); i++)
		list[i] = (struct count){ names->each[i], counts[i] };
	qsort(list, names_count(names), sizeof(*list), most_first);
	return list;
}

static void print_names(const struct event_counts *counts, enum format format)
{
	static const struct column columns[] = { { "name", COLUMN_PLAIN },
						 { "events", COLUMN_PLAIN } };
	struct count *list = sorted(&counts->names, counts->by_name);
	struct table *table = table_open(format, columns, 2);

	for (size_t i = 0; i < names_count(&counts->names); i++)
		table_row(table, (struct ctf_value[]){ value_of_text(list[i].name),
						       value_unsigned(list[i].count) });
	table_close(table);
	free(list);
}

static void put_span(const struct event_counts *counts, struct buffer *out)
{
	time_t second = counts->first / (int64_t)SECOND;
	struct tm day = { 0 };

	if (counts->first == CTF_NO_TIME) {
		buffer_put(out, "unknown");
		return;
	}
	localtime_r(&second, &day);
	buffer_format(out, "%s, from %d-%02d-%02d ",
		      duration_text((uint64_t)counts->last - counts->first).text,
		      1900 + day.tm_year, 1 + day.tm_mon, day.tm_mday);
	time_of_day_put(counts->first, out);
	buffer_put(out, " to ");
	time_of_day_put(counts->last, out);
}

static void put_omissions(const struct omissions *omissions, struct buffer *out)
{
	struct names phrases = { 0 };

	omissions_list_unintended(omissions, &phrases);
	for (size_t i = 0; i < names_count(&phrases); i++)
		buffer_format(out, "\n%-11s%s", i ? "" : "left out", phrases.each[i]);
	names_free(&phrases);
}

static void print_text(const struct event_counts *counts, const struct ctf_reading *reading,
		       const struct omissions *omissions)
{
	size_t hosts = names_count(&counts->hosts);
	struct count *list = sorted(&counts->hosts, counts->by_host);
	struct buffer out = { 0 };

	buffer_put(&out, "hosts      ");
	for (size_t i = 0; i < hosts && i < HOSTS_SHOWN; i++) {
		const char *name = *list[i].name ? list[i].name : "unknown";

		buffer_put(&out, i ? ", " : "");
		escape_for_terminal(name, strlen(name), &out);
	}
	if (hosts > HOSTS_SHOWN)
		buffer_format(&out, " and %zu more", hosts - HOSTS_SHOWN);
	if (counts->processes.count)
		buffer_format(&out, "\nprocesses  %zu", counts->processes.count);
	else
		buffer_format(&out, "%s\nprocesses  %s", hosts ? "" : "none",
			      hosts ? "unknown: no event has a vpid context" : "none");
	buffer_put(&out, "\nspan       ");
	put_span(counts, &out);
	buffer_format(&out,
		      "\nsize       %s in %" PRIu64 " stream%s\nevents     %" PRIu64
		      "\nlost       %" PRIu64 " events",
		      text_size(counts->bytes).text, counts->streams, plural(counts->streams, "s"),
		      counts->events, (uint64_t)reading->lost_events);
	if (reading->lost_packets)
		buffer_format(&out, ", and %" PRIu64 " packets of an unknown number",
			      (uint64_t)reading->lost_packets);
	put_omissions(omissions, &out);
	buffer_put(&out, "\n\n");
	buffer_flush(&out);
	buffer_free(&out);
	free(list);
	print_names(counts, FORMAT_TEXT);
}

static void put_counts(const char *key, const struct names *names, const uint64_t *counts,
		       struct buffer *out)
{
	struct count *list = sorted(names, counts);

	json_line(out, key);
	buffer_char(out, '{');
	for_each(each, list, names_count(names))
		json_member(out, each->name, value_unsigned(each->count));
	buffer_char(out, '}');
	free(list);
}

static void print_json(const struct event_counts *counts, const struct ctf_reading *reading,
		       const struct omissions *omissions)
{
	struct buffer out = { 0 };

	buffer_char(&out, '{');
	json_member(&out, "events", value_unsigned(counts->events));
	json_member(&out, "lost_events", value_unsigned(reading->lost_events));
	json_member(&out, "lost_ctf_packets", value_unsigned(reading->lost_packets));
	json_member(&out, "limited_hosts", value_unsigned(omissions->limited_hosts));
	json_member(&out, "whole_until_ns",
		    value_if(omissions->limited_hosts, value_signed(omissions->whole_until)));
	json_member(&out, "untraced_processes", value_unsigned(omissions->untraced_processes));
	json_member(&out, "warnings", value_unsigned(reading->trace->warnings));
	json_member(&out, "bytes", value_unsigned(counts->bytes));
	json_member(&out, "streams", value_unsigned(counts->streams));
	json_member(&out, "begin_ns", value_of_time(counts->first));
	json_member(&out, "end_ns", value_of_time(counts->last));
	json_member(&out, "processes",
		    value_if(counts->processes.count || !counts->events,
			     value_unsigned(counts->processes.count)));
	put_counts("by_host", &counts->hosts, counts->by_host, &out);
	put_counts("by_name", &counts->names, counts->by_name, &out);
	buffer_put(&out, "}\n");
	buffer_flush(&out);
	buffer_free(&out);
}

void info_print(const struct event_counts *counts, const struct ctf_reading *reading,
		const struct omissions *omissions, enum format format)
{
	if (format == FORMAT_TEXT)
		print_text(counts, reading, omissions);
	else if (format == FORMAT_JSON)
		print_json(counts, reading, omissions);
	else
		print_names(counts, FORMAT_CSV);
}
