/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hosts and event names are listed with the most events first. */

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
#include "output/tables/cells.h"
#include "output/tables/metadata.h"

/* Text names at most this many hosts. */
#define HOSTS_SHOWN 8

static int most_first(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

static struct count_row *sorted(const struct names *names, const uint64_t *counts)
{
	struct count_row *list = memory_resize(NULL, names_count(names), sizeof(*list));

	for (size_t i = 0; i < names_count(names); i++)
		list[i] = (struct count_row){ names->each[i], counts[i] };
	qsort(list, names_count(names), sizeof(*list), most_first);
	return list;
}

static void print_names(const struct event_counts *counts, enum format format)
{
	struct count_row *list = sorted(&counts->names, counts->by_name);
	struct table_printer *printer = table_printer_open(&event_names_table, 0, format, NULL);

	for_each(row, list, names_count(&counts->names))
		table_printer_add(printer, row);
	table_printer_close(printer);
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
	struct count_row *list = sorted(&counts->hosts, counts->by_host);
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
		       struct json *json)
{
	struct count_row *list = sorted(names, counts);

	json_key_on_new_line(json, key);
	json_begin_object(json);
	for_each(each, list, names_count(names))
		json_member(json, each->name, value_unsigned(each->count));
	json_end_object(json);
	free(list);
}

static void print_json(const struct event_counts *counts, const struct ctf_reading *reading,
		       const struct omissions *omissions)
{
	struct buffer out = { 0 };
	struct json json = { .out = &out };

	json_begin_object(&json);
	json_member(&json, "events", value_unsigned(counts->events));
	json_member(&json, "lost_events", value_unsigned(reading->lost_events));
	json_member(&json, "lost_ctf_packets", value_unsigned(reading->lost_packets));
	json_member(&json, "limited_hosts", value_unsigned(omissions->limited_hosts));
	json_member(&json, "whole_until_ns",
		    value_if(omissions->limited_hosts, value_signed(omissions->whole_until)));
	json_member(&json, "untraced_processes", value_unsigned(omissions->untraced_processes));
	json_member(&json, "warnings", value_unsigned(reading->trace->warnings));
	json_member(&json, "bytes", value_unsigned(counts->bytes));
	json_member(&json, "streams", value_unsigned(counts->streams));
	json_member(&json, "begin_ns", value_of_time(counts->first));
	json_member(&json, "end_ns", value_of_time(counts->last));
	json_member(&json, "processes",
		    value_if(counts->processes.count || !counts->events,
			     value_unsigned(counts->processes.count)));
	put_counts("by_host", &counts->hosts, counts->by_host, &json);
	put_counts("by_name", &counts->names, counts->by_name, &json);
	json_end_object(&json);
	json_print(&json);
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
