/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page gets the totals by size, by pair of ranks, and by NIC over time. */

#include "config.h"

#include "view/counters.h"

#include <stdlib.h>

#include "output/tables/totals.h"

/* The operations from one row of the matrix to one column, as counted where they began. */
struct matrix_cell {
	uint64_t count, bytes, timed;
	double sum;
	int64_t max;
};

struct peer_traffic_part {
	const struct page *page;
	const struct job_layout *layout;
	/* The matrix has the samples within this range of time. */
	struct span range;
	struct matrix_cell *cells;
	/* Bytes, by NIC. */
	struct series sent, received;
	char padding[CACHE_LINE];
};

static void cell_add(struct matrix_cell *sum, const struct matrix_cell *part)
{
	*sum = (struct matrix_cell){ sum->count + part->count, sum->bytes + part->bytes,
				     sum->timed + part->timed, sum->sum + part->sum,
				     MAX(sum->max, part->max) };
}

static bool is_chosen(const struct page *page, const struct endpoint *endpoint)
{
	return endpoint && page_has_process(page, process_of(endpoint));
}

static size_t block_of(const struct peer_traffic_part *part, const struct endpoint *endpoint)
{
	return part->layout->lanes[endpoint ? process_of(endpoint)->number : 0] /
	       matrix_block(&part->page->model->job);
}

static void on_traffic_by_peer(void *arg, const struct traffic_delta *traffic)
{
	struct peer_traffic_part *part = arg;
	const struct page *page = part->page;
	const struct histogram *times = &traffic->times;
	bool is_read = traffic->kind == OP_READ;
	const struct endpoint *from = is_read ? traffic->peer : traffic->endpoint,
			      *to = is_read ? traffic->endpoint : traffic->peer;
	int64_t begin = page_time(page, traffic->span.begin),
		end = page_time(page, traffic->span.end);
	int32_t source = nic_of(part->layout, from), target = nic_of(part->layout, to);

	if (counted_is_arrival(traffic->kind) || !(is_chosen(page, from) || is_chosen(page, to)))
		return;
	if (traffic->span.end >= part->range.begin && traffic->span.end <= part->range.end)
		cell_add(&part->cells[block_of(part, from) * MATRIX_ROOM + block_of(part, to)],
			 &(struct matrix_cell){ traffic->count, traffic->bytes, times->count,
						(double)times->sum,
						times->count ? times->max : 0 });
	if (may_use_shm(from, to) || !traffic->bytes || !page_overlaps(page, begin, end))
		return;
	/* A snapshot's first event may be later than the start of what it counts. */
	if (part->range.begin == INT64_MIN)
		begin = MAX(begin, 0);
	if (source >= 0)
		series_spread(&part->sent, source, begin, end, (double)traffic->bytes);
	if (target >= 0)
		series_spread(&part->received, target, begin, end, (double)traffic->bytes);
}

static void put_matrix(const struct matrix_cell *cells, bool has_extremes, struct json *out)
{
	page_table_begin(out, "totalMatrix", "from to count bytes timed sum max");
	for_each(cell, cells, MATRIX_ROOM * MATRIX_ROOM)
		if (cell->count)
			ROW(out, value_unsigned((cell - cells) / MATRIX_ROOM),
			    value_unsigned((cell - cells) % MATRIX_ROOM),
			    value_unsigned(cell->count), value_unsigned(cell->bytes),
			    value_unsigned(cell->timed), value_of_real(cell->sum),
			    value_if(has_extremes && cell->timed, value_signed(cell->max)));
	page_table_end(out);
}

/* A sample after the page's end also covers time before it, so the whole trace is read. */
static void put_traffic(struct page *page, const struct job_layout *layout, bool has_extremes)
{
	static const struct counter_sink sink = { .by_peer = on_traffic_by_peer };
	unsigned int threads = page->model->reading->threads;
	struct peer_traffic_part *parts = memory_resize(NULL, threads, sizeof(*parts));
	struct span range = view_widen(page->view);

	for_each(part, parts, threads)
		*part = (struct peer_traffic_part){ page,
						    layout,
						    range,
						    memory_zalloc(MATRIX_ROOM * MATRIX_ROOM,
								  sizeof(struct matrix_cell)),
						    series_over(page->span),
						    .received = series_over(page->span) };
	model_run_counters(page->model, &sink, parts, sizeof(*parts), threads);
	view_narrow(page->view, range);
	for_each(part, parts + 1, threads - 1) {
		for (size_t i = 0; i < MATRIX_ROOM * MATRIX_ROOM; i++)
			cell_add(&parts->cells[i], &part->cells[i]);
		series_merge(&parts->sent, &part->sent);
		series_merge(&parts->received, &part->received);
		free(part->cells);
	}
	put_matrix(parts->cells, has_extremes, &page->data);
	series_put(&parts->sent, "totalSent", &page->data);
	series_put(&parts->received, "totalReceived", &page->data);
	free(parts->cells);
	free(parts);
}

static void put_sizes(const struct totals *totals, struct json *out)
{
	struct op_total **groups = totals_groups(totals);

	page_table_begin(out, "totalSizes", "kind size count bytes timed mean p50 p99 max");
	for (struct op_total **each = groups; *each; each++) {
		json_begin_array(out);
		page_put_columns(out, &totals_table,
				 "kind max_bytes count bytes timed completion_mean_ns "
				 "completion_p50_ns completion_p99_ns completion_max_ns",
				 &(struct total_row){ totals, BY_SIZE, *each });
		json_end_array(out);
	}
	page_table_end(out);
	free(groups);
}

static void put_figures(const struct page *page, const struct totals *totals, struct json *out)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t pending = 0;

	for_each(count, counts->pending, OP_KINDS)
		pending += *count;
	json_key(out, "totals");
	json_begin_object(out);
	json_member(out, "isAll", value_signed(job_has_only_counters(&page->model->job)));
	json_member(out, "isCutShort", value_signed(counts->cut_short > 0));
	json_member(out, "readings", value_unsigned(counts->samples));
	json_member(out, "messages", value_unsigned(totals_messages(totals)));
	json_member(out, "bytes", value_of_size(totals_bytes(totals)));
	json_member(out, "errors", value_unsigned(counts->failed + counts->refused));
	json_member(out, "unfinished",
		    value_if(!totals_are_ranged(totals), value_unsigned(pending)));
	json_end_object(out);
}

static bool keeps(const struct process *process, const void *page)
{
	return page_has_process(page, process);
}

void counters_put(struct page *page, const struct job_layout *layout, struct totals *totals)
{
	*totals = (struct totals){ .keeps = keeps, .arg = page };
	totals_make(totals, page->model, BY_SIZE);
	put_figures(page, totals, &page->data);
	put_sizes(totals, &page->data);
	put_traffic(page, layout, !totals->lacks_start);
}
