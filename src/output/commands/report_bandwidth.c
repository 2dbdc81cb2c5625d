/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A rank's rate is over its time from first to last transfer. A NIC's is over its busy time. */

#include "config.h"

#include "output/commands/report_bandwidth.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/compare.h"
#include "model/runtime/describe.h"
#include "output/commands/report_groups.h"
#include "output/tables/bandwidth.h"

bool report_needs_transfers(const struct bandwidth *bandwidth)
{
	const struct job *job = &bandwidth->model->job;

	for_each(endpoint, job->endpoints, job->endpoint_count)
		if ((*endpoint)->runtime)
			return true;
	return bandwidth->all.read_bytes || bandwidth->all.write_bytes;
}

static void put_part(struct buffer *line, const char **separator, uint64_t bytes, const char *verb)
{
	if (!bytes)
		return;
	buffer_format(line, "%s%s %s", *separator, text_size(bytes).text, verb);
	*separator = ", ";
}

void report_put_transfers(const struct bandwidth *bandwidth, struct buffer *line)
{
	const struct bandwidth_row *all = &bandwidth->all;
	const char *separator = "";

	if (!all->ops)
		return buffer_put(line, "none");
	if (!bandwidth->is_counted) {
		buffer_format(line, "%" PRIu64, bandwidth->transfers);
		if (bandwidth->striped)
			buffer_format(line, " (%" PRIu64 " striped)", bandwidth->striped);
		separator = ", with ";
	}
	put_part(line, &separator, all->bytes - all->read_bytes - all->write_bytes, "sent");
	put_part(line, &separator, all->write_bytes, "written");
	put_part(line, &separator, all->read_bytes, "read");
	buffer_format(line, "%sover %s", line->len ? ", " : "",
		      duration_text(all->span.end - all->span.begin).text);
}

void report_put_startup(const struct bandwidth *bandwidth, struct buffer *line)
{
	if (bandwidth->startup_ns != NO_TIME)
		buffer_format(line,
			      "%s before the first transfer, and %s before the last rank's first",
			      duration_text(bandwidth->startup_ns).text,
			      duration_text(bandwidth->all_started_ns).text);
}

static double rate_of(const struct bandwidth_row *row, bool while_busy)
{
	return bandwidth_rate(row->bytes,
			      while_busy ? row->busy_ns : row->span.end - row->span.begin);
}

static int slowest_first(const void *left, const void *right, void *while_busy)
{
	const struct bandwidth_row *a = *(const struct bandwidth_row *const *)left,
				   *b = *(const struct bandwidth_row *const *)right;

	return COMPARE(rate_of(a, *(bool *)while_busy), rate_of(b, *(bool *)while_busy)) ?:
		       COMPARE(a->endpoint->number, b->endpoint->number)		 ?:
		       COMPARE(a->peer ? a->peer->number : 0, b->peer ? b->peer->number : 0);
}

/* Appends the median and the least rate. Returns the row with the least, or NULL if none has any.
 */
static const struct bandwidth_row *put_rates(const struct bandwidth *bandwidth, enum grouping by,
					     bool while_busy, struct buffer *line)
{
	size_t count, first = 0;
	const struct bandwidth_row **rows = bandwidth_rows(bandwidth, by, &count), *slowest;

	qsort_r(rows, count, sizeof(void *), slowest_first, &while_busy);
	while (first < count && rate_of(rows[first], while_busy) < 0)
		first++;
	slowest = rows[first];
	if (slowest)
		buffer_format(
			line, "%s/s for the median %s%s; %s/s for ",
			text_size((uint64_t)rate_of(rows[(first + count) / 2], while_busy)).text,
			by == BY_NIC ? "NIC" : "rank", while_busy ? " while busy" : "",
			text_size((uint64_t)rate_of(slowest, while_busy)).text);
	free(rows);
	return slowest;
}

void report_put_rank_rates(const struct bandwidth *bandwidth, struct buffer *line)
{
	const struct bandwidth_row *slowest = put_rates(bandwidth, BY_RANK, false, line);

	if (slowest)
		buffer_format(
			line, "the slowest, %s",
			process_text(&bandwidth->model->job, process_of(slowest->endpoint)).text);
}

void report_put_nic_rates(const struct bandwidth *bandwidth, struct buffer *line)
{
	const struct bandwidth_row *slowest =
		put_rates(bandwidth, BY_NIC, !bandwidth->is_counted, line);

	if (slowest)
		buffer_format(line, "the slowest, %.64s on %.64s", slowest->endpoint->domain->nic,
			      host_of(slowest->endpoint)->name);
}

void report_print_bandwidth(const struct bandwidth *bandwidth, enum format format, size_t limit,
			    struct json *parent)
{
	size_t count;
	const struct bandwidth_row **rows = bandwidth_rows(bandwidth, bandwidth->by, &count);
	struct table_printer *printer =
		table_printer_open(&bandwidth_table, bandwidth->by, format, parent);
	bool is_cut = format == FORMAT_TEXT && count > limit, while_busy = !bandwidth->is_counted;

	if (is_cut)
		qsort_r(rows, count, sizeof(void *), slowest_first, &while_busy);
	for_each(row, rows, is_cut ? limit : count)
		table_printer_add(printer,
				  &(struct bandwidth_table_row){ &bandwidth->model->job, *row });
	table_printer_close(printer);
	if (is_cut)
		report_say_if_cut(count, limit);
	free(rows);
}
