/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The slowest messages and the findings also decide where the page has the most detail. */

#include "config.h"

#include "view/overview.h"

#include <stdlib.h>

#include "analysis/omission_text.h"
#include "model/runtime/describe.h"
#include "output/tables/findings.h"
#include "output/tables/report.h"

/*
 * The page always has the SLOWEST messages, and puts the first SLOWEST_IN_FOCUS of them in focus.
 */
#define SLOWEST 100
#define SLOWEST_IN_FOCUS 4

static bool page_has_message(const struct message *message, const void *page)
{
	return page_has_process(page, process_of(message->src)) ||
	       page_has_process(page, process_of(message->dst));
}

/* Leaves room for the page's start and end, which are added last. */
static void add_focus_time(struct page *page, int64_t time)
{
	struct focus_times *focus = &page->focus;

	if (time != NO_TIME && focus->count < FOCUS_TIMES_MAX - 2)
		focus->each[focus->count++] = MIN(MAX(page_time(page, time), 0), page->span);
}

void overview_examine(struct page *page)
{
	unsigned int threads = page->model->reading->threads;
	struct message_list *parts = memory_resize(NULL, threads, sizeof(*parts));
	struct message_list *slowest = &page->slowest;

	page->selection =
		(struct selection){ page->view->has_rank ? page_has_message : NULL, page };
	for_each(part, parts, threads)
		*part = (struct message_list){ &page->selection, ORDER_LATENCY, .limit = SLOWEST };
	doctor_examine(&page->diagnosis, page->model,
		       &(struct sink_list){ &(struct sink){ .message = message_list_add }, parts,
					    .part_size = sizeof(*parts) });
	message_list_merge(slowest, parts, threads);
	free(parts);

	for_each(message, slowest->each, MIN(slowest->count, SLOWEST_IN_FOCUS)) {
		add_focus_time(page, message->send_begin);
		add_focus_time(page, message->recv_end);
	}
	for_each(finding, page->diagnosis.findings, page->diagnosis.count)
		add_focus_time(page, (*finding)->time);
}

static void put_findings(struct page *page, const uint32_t *lanes)
{
	struct json *out = &page->data;

	page_table_begin(
		out, "findings",
		"kind isProblem isInferred cause lane host nic processes time cost summary evidence advice command");
	for_each(each, page->diagnosis.findings, page->diagnosis.count) {
		struct finding *finding = *each;
		struct finding_row row = { finding, page->directory_word };

		json_begin_array(out);
		page_put_columns(out, &findings_table, "kind", &row);
		CELLS(out, value_signed(finding->is_problem), value_signed(finding->is_inferred));
		page_put_columns(out, &findings_table, "cause", &row);
		CELLS(out,
		      value_of_number(finding->process ? (int64_t)lanes[finding->process->number] :
							 -1),
		      value_of_label(finding->host ? finding->host->name : NULL),
		      value_of_label(finding->nic), value_unsigned(finding->process_count),
		      value_if(finding->time != NO_TIME,
			       value_signed(page_time(page, finding->time))));
		page_put_columns(out, &findings_table, "cost_ns summary evidence", &row);
		CELLS(out, value_of_text(buffer_text(&finding->advice)));
		page_put_columns(out, &findings_table, "command", &row);
		json_end_array(out);
	}
	page_table_end(out);
	json_key(out, "unchecked");
	json_strings(out, &page->diagnosis.unchecked);
}

static void put_sizes(struct report *report, struct json *out)
{
	struct group **groups = groups_sorted(&report->requested_groups), all = report_sum(report);

	page_table_begin(out, "sizes", "size count bytes min p50 p99 max");
	for (struct group **each = groups; *each; each++) {
		json_begin_array(out);
		page_put_columns(out, &groups_table,
				 "max_bytes count bytes min_ns p50_ns p99_ns max_ns",
				 &(struct group_row){ report->job, BY_SIZE, *each });
		json_end_array(out);
	}
	page_table_end(out);
	json_member(out, "p50",
		    value_of_time(*groups ? histogram_percentile(&all.latency, 50) : NO_TIME));
	json_member(out, "p99",
		    value_of_time(*groups ? histogram_percentile(&all.latency, 99) : NO_TIME));
	page_table_begin(out, "phases", "count sum");
	for_each(phase, all.sums, PHASES)
		ROW(out, value_unsigned(phase->count), value_of_real((double)phase->sum));
	page_table_end(out);
	group_clear(&all);
	free(groups);
}

void overview_put(struct page *page, struct report *report, const struct totals *totals,
		  const uint32_t *lanes)
{
	struct json *out = &page->data;
	struct names not_seen = { 0 };

	json_member(out, "isSoftware", value_signed(page->model->job.is_software));
	json_member(out, "device", value_of_text(device_remark(&page->model->job)));
	json_member(out, "unjoined", value_unsigned(report_unjoined(report, false)));
	omissions_list_all(page->model, report, totals, &not_seen);
	json_key(out, "caveats");
	json_strings(out, &not_seen);
	names_free(&not_seen);
	put_findings(page, lanes);
	put_sizes(report, out);
}
