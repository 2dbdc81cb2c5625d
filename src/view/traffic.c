/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The page gets a lane for each process, the NICs, and operations, messages and packets as detail.
 */

#include "config.h"

#include "view/traffic.h"

#include <stdlib.h>

#include "output/tables/fabric.h"
#include "output/tables/messages.h"
#include "view/counters.h"
#include "view/overview.h"

struct traffic_pass {
	struct page *page;
	struct job_layout layout;
	/* The IDs of the slowest messages. */
	struct map chosen;
	struct detail_table *ops, *messages, *packets;
};

struct traffic_part {
	const struct traffic_pass *traffic;
	/* `activity` counts the operations that began, by lane. The others count bytes, by NIC. */
	struct series activity, sent, received;
	struct detail_row row;
	char padding[CACHE_LINE];
};

static struct ctf_value lane_of(const struct traffic_pass *traffic, const struct endpoint *endpoint)
{
	return value_of_number(
		endpoint ? (int64_t)traffic->layout.lanes[process_of(endpoint)->number] : -1);
}

static bool is_chosen(const struct traffic_pass *traffic, uint64_t message)
{
	return map_find(&traffic->chosen, message) < traffic->chosen.count;
}

/*
 * Thousands of receives may stay posted for a whole job, so only the two ends of a receive count.
 */
static unsigned int tier_of_op(const struct traffic_pass *traffic, const struct op *op,
			       int64_t begin, int64_t end)
{
	unsigned int first, last;

	if (op->kind != OP_RECV)
		return is_chosen(traffic, op_message_id(&traffic->page->model->job, op)) ?
			       TIER_CHOSEN :
			       detail_table_tier(traffic->ops, begin, end);
	first = detail_table_tier(traffic->ops, begin, begin);
	last = op->end == NO_TIME ? first : detail_table_tier(traffic->ops, end, end);
	return MIN(first, last);
}

/* In the order of LACKS in page/views/timeline.js. */
enum lack {
	LACKS_NOTHING,
	LACKS_END,
	LACKS_END_BY_LOSS,
	LACKS_BEGINNING,
};

static enum lack lack_of(const struct op *op)
{
	if (op->begin == NO_TIME)
		return LACKS_BEGINNING;
	if (op->end != NO_TIME)
		return LACKS_NOTHING;
	return op->maybe_ended ? LACKS_END_BY_LOSS : LACKS_END;
}

static void on_op(void *arg, const struct op *op)
{
	struct traffic_part *part = arg;
	const struct traffic_pass *traffic = part->traffic;
	const struct page *page = traffic->page;
	int64_t begin = page_time(page, op->begin == NO_TIME ? op->end : op->begin);
	int64_t end = op->end == NO_TIME ? page->span : page_time(page, op->end);
	bool has_moved = op->kind != OP_RECV && op->end != NO_TIME && op->status <= 0 &&
			 op->bytes != NO_SIZE && !may_use_shm(op->endpoint, op->peer);
	int32_t source = has_moved ? nic_of(&traffic->layout,
					    op->kind == OP_READ ? op->peer : op->endpoint) :
				     -1;
	int32_t target = has_moved ? nic_of(&traffic->layout,
					    op->kind == OP_READ ? op->endpoint : op->peer) :
				     -1;
	struct op_row op_row = { page->model, op };
	struct json *row;
	unsigned int tier;

	/*
	 * With only counters, there would be just a few of the operations that were left pending.
	 */
	if (!page_overlaps(page, begin, end) || job_has_only_counters(&page->model->job))
		return;
	if (!page_has_process(page, process_of(op->endpoint)) &&
	    (op->kind == OP_RECV || !op->peer || !page_has_process(page, process_of(op->peer))))
		return;
	series_add(&part->activity, lane_of(traffic, op->endpoint).integer, begin, 1);
	if (source >= 0)
		series_spread(&part->sent, source, begin, end, (double)op->bytes);
	if (target >= 0)
		series_spread(&part->received, target, begin, end, (double)op->bytes);
	tier = tier_of_op(traffic, op, begin, end);
	if (!detail_table_wants(traffic->ops, tier))
		return;
	row = detail_row_begin(&part->row);
	CELLS(row, value_signed(begin), value_signed(end - begin), value_signed(lack_of(op)),
	      lane_of(traffic, op->endpoint), lane_of(traffic, op->peer), value_unsigned(op->kind));
	page_put_columns(row, &ops_table, "bytes", &op_row);
	CELLS(row, value_of_text(op->flags & FLAG_TAGGED ? tag_text(op->tag, op_tag_info(op)).text :
							   NULL));
	CELLS(row, value_if(op_has_failed(op), value_signed(op->status)));
	page_put_columns(row, &ops_table, "message_id", &op_row);
	CELLS(row, value_of_number(source), value_of_number(target));
	detail_table_add(traffic->ops, tier, &part->row);
}

static void on_message(void *arg, const struct message *message)
{
	struct traffic_part *part = arg;
	const struct traffic_pass *traffic = part->traffic;
	int64_t begin = page_time(traffic->page, message->send_begin),
		latency = message->recv_end - message->send_begin;
	unsigned int tier = is_chosen(traffic, message->id) ?
				    TIER_CHOSEN :
				    detail_table_tier(traffic->messages, begin, begin + latency);
	struct message_row message_row = { message, &traffic->page->model->job };
	struct json *row;

	if (!detail_table_wants(traffic->messages, tier) ||
	    !page_overlaps(traffic->page, begin, begin + latency) ||
	    !selection_keeps(&traffic->page->selection, message))
		return;
	row = detail_row_begin(&part->row);
	CELLS(row, value_signed(begin));
	page_put_columns(row, &messages_table, "latency_ns id", &message_row);
	CELLS(row, lane_of(traffic, message->src), lane_of(traffic, message->dst));
	page_put_columns(row, &messages_table, "bytes protocol tag_text", &message_row);
	CELLS(row, value_signed(message->exact));
	page_put_columns(row, &messages_table, "queued_ns wire_ns unmatched_ns transfer_ns",
			 &message_row);
	CELLS(row, value_signed(message->unpolled));
	page_put_columns(row, &messages_table, "clock_error_ns", &message_row);
	detail_table_add(traffic->messages, tier, &part->row);
}

static void on_packet(void *arg, const struct packet *packet)
{
	struct traffic_part *part = arg;
	const struct traffic_pass *traffic = part->traffic;
	int64_t time = page_time(traffic->page, packet->time);
	unsigned int tier = is_chosen(traffic, packet->message) ?
				    TIER_CHOSEN :
				    detail_table_tier(traffic->packets, time, time);
	struct json *row;

	if (packet->message == NO_MESSAGE || !detail_table_wants(traffic->packets, tier) ||
	    (tier != TIER_CHOSEN && !page_overlaps(traffic->page, time, time)) ||
	    !(page_has_process(traffic->page, process_of(packet->endpoint)) ||
	      (packet->peer && page_has_process(traffic->page, process_of(packet->peer)))))
		return;
	row = detail_row_begin(&part->row);
	CELLS(row, value_signed(time), value_unsigned(packet->message),
	      lane_of(traffic, packet->endpoint), value_signed(packet->sent));
	page_put_columns(row, &packets_table, "type bytes vendor", packet);
	detail_table_add(traffic->packets, tier, &part->row);
}

static void put_lanes(struct traffic_pass *traffic)
{
	struct page *page = traffic->page;
	const struct job *job = &page->model->job;
	const struct process **order =
		arena_alloc(&page->arena, (job->process_count + 1) * sizeof(void *));

	for (size_t i = 0; i < job->process_count; i++)
		order[i] = job->processes[i];
	processes_sort(order, job->process_count);
	traffic->layout.lanes =
		arena_alloc(&page->arena, (job->process_count + 1) * sizeof(uint32_t));
	traffic->layout.lanes[0] = job->process_count;
	page_table_begin(&page->data, "lanes", "name rank host pid command isChosen");
	for_each(process, order, job->process_count) {
		traffic->layout.lanes[(*process)->number] = process - order;
		ROW(&page->data, value_of_text(process_text(job, *process).text),
		    value_of_number((*process)->rank), value_of_label((*process)->host->name),
		    value_of_number((*process)->pid), value_of_label((*process)->command),
		    value_signed(page_has_process(page, *process)));
	}
	ROW(&page->data, value_of_text("unknown"), { 0 }, value_of_text(""), { 0 }, { 0 },
	    value_signed(0));
	page_table_end(&page->data);
}

static void put_nics(struct traffic_pass *traffic)
{
	struct page *page = traffic->page;
	const struct job *job = &page->model->job;
	struct map nics = { 0 };

	traffic->layout.nics =
		arena_alloc(&page->arena, (job->endpoint_count + 1) * sizeof(int32_t));
	page_table_begin(&page->data, "nics", "host nic");
	for_each(each, job->endpoints, job->endpoint_count) {
		const struct endpoint *endpoint = *each;
		const char *nic = endpoint->domain->nic;
		size_t known = nics.count;

		traffic->layout.nics[endpoint->number] =
			*nic ? (int32_t)map_add(&nics, hash_text(host_of(endpoint)->number, nic,
								 strlen(nic))) :
			       -1;
		if (nics.count > known)
			ROW(&page->data, value_of_label(host_of(endpoint)->name),
			    value_of_label(nic));
	}
	page_table_end(&page->data);
	map_free(&nics);
}

static void put_matrix(const struct traffic_pass *traffic, const struct report *report)
{
	size_t block = matrix_block(&traffic->page->model->job), side = MATRIX_ROOM;
	struct process_pair *cells = memory_zalloc(side * side, sizeof(*cells));
	struct json *out = &traffic->page->data;
	const struct process_pair *pair;

	for (size_t at = 0; (pair = hash_table_next(&report->pairs, &at));)
		process_pair_add(&cells[traffic->layout.lanes[pair->from->number] / block * side +
					traffic->layout.lanes[pair->to->number] / block],
				 pair);
	json_member(out, "block", value_unsigned(block));
	page_table_begin(out, "matrix", "from to count bytes sum max");
	for_each(cell, cells, side * side)
		if (cell->count)
			ROW(out, value_unsigned((cell - cells) / side),
			    value_unsigned((cell - cells) % side), value_unsigned(cell->count),
			    value_unsigned(cell->bytes), value_of_real((double)cell->sum),
			    value_signed(cell->max));
	page_table_end(out);
	free(cells);
}

/*
 * The report covers what begins in the page's time, but the detail has all that overlaps it. So a
 * range of time takes two passes.
 */
static void gather(struct page *page, struct traffic_part *parts, struct report *report)
{
	static const struct sink sink = { .op = on_op, on_packet, on_message };
	const struct sink_list rows = { &sink, parts, .part_size = sizeof(*parts) };
	bool is_ranged = ctf_reading_is_ranged(page->view->reading);
	struct model *model = page->model;

	if (is_ranged) {
		struct span range = view_widen(page->view);

		model_run(model, &rows, model->reading->threads);
		view_narrow(page->view, range);
	}
	report_make(report, model, &page->selection, BY_SIZE, is_ranged ? NULL : &rows);
}

void traffic_put(struct page *page)
{
	unsigned int threads = page->model->reading->threads;
	struct traffic_pass traffic = {
		page,
		.ops = page_add_detail_table(
			page, "ops",
			"time duration lack lane peer kind bytes tag status message source target"),
		page_add_detail_table(
			page, "messages",
			"time duration id from to bytes protocol tag isExact queued wire unmatched transfer unpolled clockError"),
		page_add_detail_table(page, "packets",
				      "time message lane isSent type bytes vendor"),
	};
	struct series none = series_over(page->span);
	struct traffic_part all = { &traffic, .activity = none, none, none },
			    *parts = memory_resize(NULL, threads, sizeof(*parts));
	struct json *out = &page->data;
	bool has_totals = job_has_counters(&page->model->job);
	struct totals totals = { 0 };
	struct report report;

	json_key(out, "job");
	json_begin_object(out);
	json_key(out, "slowest");
	json_begin_array(out);
	for_each(message, page->slowest.each, page->slowest.count) {
		map_add(&traffic.chosen, message->id);
		CELLS(out, value_unsigned(message->id));
	}
	json_end_array(out);
	put_lanes(&traffic);
	put_nics(&traffic);

	for_each(part, parts, threads)
		*part = all;
	gather(page, parts, &report);
	for_each(part, parts, threads) {
		series_merge(&all.activity, &part->activity);
		series_merge(&all.sent, &part->sent);
		series_merge(&all.received, &part->received);
		buffer_free(&part->row.text);
	}
	series_put(&all.activity, "activity", out);
	series_put(&all.sent, "sent", out);
	series_put(&all.received, "received", out);
	put_matrix(&traffic, &report);
	if (has_totals)
		counters_put(page, &traffic.layout, &totals);
	overview_put(page, &report, has_totals ? &totals : NULL, traffic.layout.lanes);
	json_end_object(out);
	totals_free(&totals);
	report_free(&report);
	map_free(&traffic.chosen);
	free(parts);
}
