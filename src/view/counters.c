/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The totals of counters: by size, by pair of ranks, and by NIC over time. */

#include "config.h"

#include <stdlib.h>

#include "view/page.h"

/* What went from one row of the matrix to one column, as those who began it have counted. */
struct cell {
	uint64_t count, bytes, timed;
	double sum;
	int64_t max;
};

struct part {
	const struct page *page;
	const struct places *places;
	/* The matrix has the readings within this time. */
	struct span range;
	struct cell *cells;
	/* Bytes, by NIC. */
	struct series sent, received;
	char padding[CACHE_LINE];
};

static void cell_add(struct cell *sum, const struct cell *part)
{
	*sum = (struct cell){ sum->count + part->count, sum->bytes + part->bytes,
			      sum->timed + part->timed, sum->sum + part->sum,
			      MAX(sum->max, part->max) };
}

static bool is_chosen(const struct page *page, const struct endpoint *endpoint)
{
	return endpoint && page_has_process(page, process_of(endpoint));
}

static size_t block_of(const struct part *part, const struct endpoint *endpoint)
{
	return part->places->lanes[endpoint ? process_of(endpoint)->number : 0] /
	       matrix_block(&part->page->model->job);
}

static void take_peer(void *arg, const struct traffic_delta *transfers)
{
	struct part *part = arg;
	const struct page *page = part->page;
	const struct timings *timings = &transfers->timings;
	bool is_read = transfers->kind == OP_READ;
	const struct endpoint *from = is_read ? transfers->peer : transfers->endpoint,
			      *to = is_read ? transfers->endpoint : transfers->peer;
	int64_t begin = page_time(page, transfers->span.begin),
		end = page_time(page, transfers->span.end);
	int32_t source = card_of(part->places, from), target = card_of(part->places, to);

	if (counted_is_arrival(transfers->kind) || !(is_chosen(page, from) || is_chosen(page, to)))
		return;
	if (transfers->span.end >= part->range.begin && transfers->span.end <= part->range.end)
		cell_add(&part->cells[block_of(part, from) * MATRIX_ROOM + block_of(part, to)],
			 &(struct cell){ transfers->count, transfers->bytes, timings->count,
					 (double)timings->sum, timings->count ? timings->max : 0 });
	if (may_use_shm(from, to) || !transfers->bytes || !page_overlaps(page, begin, end))
		return;
	/* A snapshot's first event may be later than the start of what it counts. */
	if (part->range.begin == INT64_MIN)
		begin = MAX(begin, 0);
	if (source >= 0)
		series_spread(&part->sent, source, begin, end, (double)transfers->bytes);
	if (target >= 0)
		series_spread(&part->received, target, begin, end, (double)transfers->bytes);
}

static void put_matrix(const struct cell *cells, bool has_ends, struct buffer *out)
{
	table_begin(out, "totalMatrix", "from to count bytes timed sum max");
	for_each(cell, cells, MATRIX_ROOM * MATRIX_ROOM)
		if (cell->count)
			ROW(out, value_unsigned((cell - cells) / MATRIX_ROOM),
			    value_unsigned((cell - cells) % MATRIX_ROOM),
			    value_unsigned(cell->count), value_unsigned(cell->bytes),
			    value_unsigned(cell->timed), { VALUE_REAL, .real = cell->sum },
			    value_if(has_ends && cell->timed, value_signed(cell->max)));
	table_end(out);
}

/* A reading after the page's time still tells of the time before it. */
static void put_traffic(struct page *page, const struct places *places, bool has_ends)
{
	static const struct counter_sink sink = { .by_peer = take_peer };
	unsigned int threads = page->model->reading->threads;
	struct part *parts = memory_resize(NULL, threads, sizeof(*parts));
	struct span range = view_widen(page->view);

	for_each(part, parts, threads)
		*part = (struct part){ page,
				       places,
				       range,
				       memory_zalloc(MATRIX_ROOM * MATRIX_ROOM,
						     sizeof(struct cell)),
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
	put_matrix(parts->cells, has_ends, &page->data);
	series_put(&parts->sent, "totalSent", &page->data);
	series_put(&parts->received, "totalReceived", &page->data);
	free(parts->cells);
	free(parts);
}

static void put_sizes(const struct totals *totals, struct buffer *out)
{
	struct total **groups = totals_groups(totals);

	table_begin(out, "totalSizes", "kind size count bytes timed mean p50 p99 max");
	for (struct total **each = groups; *each; each++) {
		const struct total *total = *each;
		const struct timings *timings = &total->timings;
		bool is_timed = timings->count;

		ROW(out, value_of_text(counted_kind_name(total->kind)), value_of_size(total->size),
		    value_unsigned(total->count),
		    value_if(!total->unsized, value_unsigned(total->bytes)),
		    value_unsigned(timings->count),
		    value_of_time(is_timed ? timings_mean(timings) : NO_TIME),
		    value_of_time(is_timed ? timings_percentile(timings, 50) : NO_TIME),
		    value_of_time(is_timed ? timings_percentile(timings, 99) : NO_TIME),
		    value_of_time(is_timed && !totals->lacks_start ? timings->max : NO_TIME));
	}
	table_end(out);
	free(groups);
}

static void put_figures(const struct page *page, const struct totals *totals, struct buffer *out)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t pending = 0;

	for_each(count, counts->pending, OP_KINDS)
		pending += *count;
	buffer_put(out, "\"totals\":{");
	key_put(out, "isAll", value_signed(job_has_only_counters(&page->model->job)));
	key_put(out, "isCutShort", value_signed(counts->cut_short > 0));
	key_put(out, "readings", value_unsigned(counts->readings));
	key_put(out, "messages", value_unsigned(totals_messages(totals)));
	key_put(out, "bytes", value_of_size(totals_bytes(totals)));
	key_put(out, "errors", value_unsigned(counts->failed + counts->refused));
	key_put(out, "unfinished", value_if(!totals_are_ranged(totals), value_unsigned(pending)));
	list_end(out, '}');
}

static bool keeps(const struct process *process, const void *page)
{
	return page_has_process(page, process);
}

void counters_put(struct page *page, const struct places *places, struct totals *totals)
{
	*totals = (struct totals){ .keeps = keeps, .arg = page };
	totals_make(totals, page->model, BY_SIZE);
	put_figures(page, totals, &page->data);
	put_sizes(totals, &page->data);
	put_traffic(page, places, !totals->lacks_start);
}
