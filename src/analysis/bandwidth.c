/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All operations of a row are on one host, so only one thread at a time changes the row. */

#include "config.h"

#include "analysis/bandwidth.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/topology/pack.h"

static struct bandwidth_row *get_row(struct bandwidth *bandwidth, enum grouping by,
				     const struct endpoint *endpoint, const struct endpoint *peer)
{
	struct hash_table *rows = &bandwidth->hosts[host_of(endpoint)->number].rows[by];
	const char *nic = endpoint->domain->nic;
	uint64_t a = by == BY_NIC  ? hash_text(0, nic, strlen(nic)) :
		     by == BY_HOST ? 0 :
				     process_of(endpoint)->number;
	uint64_t b = by == BY_PEER && peer ? process_of(peer)->number : 0;
	struct bandwidth_row *row = hash_table_get(rows, a, b);

	if (!row) {
		row = memory_zalloc(1, sizeof(*row));
		*row = (struct bandwidth_row){ endpoint, by == BY_PEER ? peer : NULL,
					       .span = { TIME_MAX, NO_TIME },
					       .completions = { TIME_MAX, NO_TIME } };
		hash_table_put(rows, a, b, row);
	}
	return row;
}

/* Sets `rows` to those that an operation belongs in, and returns their number. */
static size_t find_rows(struct bandwidth *bandwidth, const struct endpoint *endpoint,
			const struct endpoint *peer, struct bandwidth_row *rows[3])
{
	struct bandwidth_row **known = bandwidth->rows_of[endpoint->number];

	if (!known[0]) {
		known[0] = get_row(bandwidth, BY_RANK, endpoint, NULL);
		known[1] = get_row(bandwidth, BY_NIC, endpoint, NULL);
	}
	rows[0] = known[0];
	rows[1] = known[1];
	if (bandwidth->by != BY_PEER && bandwidth->by != BY_HOST)
		return 2;
	rows[2] = get_row(bandwidth, bandwidth->by, endpoint, peer);
	return 3;
}

static void extend(struct span *span, struct span other)
{
	*span = (struct span){ MIN(span->begin, other.begin), MAX(span->end, other.end) };
}

static void add_data(struct bandwidth_row *row, enum op_kind kind, uint64_t ops, uint64_t bytes,
		     struct span span)
{
	row->ops += ops;
	row->bytes += bytes;
	row->read_bytes += kind == OP_READ ? bytes : 0;
	row->write_bytes += kind == OP_WRITE ? bytes : 0;
	extend(&row->span, span);
}

static void add_busy_time(struct bandwidth_row *row, struct span span)
{
	for (; row->busy_count && row->busy[row->busy_count - 1].end >= span.begin;
	     row->busy_count--) {
		struct span last = row->busy[row->busy_count - 1];

		row->busy_ns -= last.end - last.begin;
		span = (struct span){ MIN(span.begin, last.begin), MAX(span.end, last.end) };
	}
	/* The two oldest become one entry of their total length. */
	if (row->busy_count == BUSY_SPANS_MAX) {
		row->busy[1].begin -= row->busy[0].end - row->busy[0].begin;
		memmove(row->busy, row->busy + 1, --row->busy_count * sizeof(span));
	}
	row->busy[row->busy_count++] = span;
	row->busy_ns += span.end - span.begin;
}

static void on_op(void *arg, const struct op *op)
{
	struct bandwidth_part *part = arg;
	struct span span = { op->begin == NO_TIME ? op->end : op->begin, op->end };
	struct bandwidth_row *rows[3];
	size_t count;

	if (op->kind == OP_RECV || op->end == NO_TIME || op->status > 0 || op->bytes == NO_SIZE ||
	    op->endpoint->number == PEER_UNSPEC || !op_moves_data(op))
		return;
	count = find_rows(part->bandwidth, op->endpoint, op->peer, rows);
	for_each(row, rows, count) {
		add_data(*row, op->kind, 1, op_data_bytes(op), span);
		add_busy_time(*row, span);
	}
}

static void on_transfer(void *arg, const struct transfer *transfer)
{
	struct bandwidth_part *part = arg;

	part->transfers++;
	part->striped += transfer->stripes > 1;
}

struct sink_list bandwidth_open(struct bandwidth *bandwidth, const struct model *model,
				enum grouping by)
{
	static const struct sink sink = { .op = on_op, .transfer = on_transfer };

	*bandwidth = (struct bandwidth){
		.model = model,
		.by = by,
		.hosts = memory_zalloc(model->job.host_count, sizeof(*bandwidth->hosts)),
		.rows_of = memory_zalloc(model->job.endpoint_count, sizeof(*bandwidth->rows_of)),
		.parts = memory_zalloc(model->reading->threads, sizeof(*bandwidth->parts)),
	};
	for_each(part, bandwidth->parts, model->reading->threads)
		part->bandwidth = bandwidth;
	return (struct sink_list){ &sink, bandwidth->parts,
				   .part_size = sizeof(*bandwidth->parts) };
}

struct row_pack_args {
	struct bandwidth *bandwidth;
	enum grouping by;
};

static void pack_row(struct packer *packer, void *item, void *arg)
{
	const struct row_pack_args *args = arg;
	const struct job *job = &args->bandwidth->model->job;
	struct bandwidth_row *row = item;

	pack_endpoint(packer, job, &row->endpoint);
	pack_endpoint(packer, job, &row->peer);
	if (is_unpacking(packer))
		*get_row(args->bandwidth, args->by, row->endpoint, row->peer) = *row;
}

static void pack_bandwidth(struct packer *packer, void *arg)
{
	struct bandwidth *bandwidth = arg;
	const struct job *job = &bandwidth->model->job;
	struct comm_subtree subtree = comm_pack_subtree(packer, job->trace->comm);

	pack_sum(packer, &bandwidth->transfers);
	pack_sum(packer, &bandwidth->striped);
	for_each(host, job->hosts, job->host_count)
		for (enum grouping by = BY_RANK;
		     by <= BY_NIC && comm_subtree_has(subtree, host->reader_rank); by++)
			pack_hash_table(packer, &bandwidth->hosts[host->number].rows[by],
					sizeof(struct bandwidth_row), pack_row,
					&(struct row_pack_args){ bandwidth, by });
}

/* The start-up is known only if the trace has the job from its first endpoint on. */
static int64_t job_start(const struct bandwidth *bandwidth)
{
	const struct model *model = bandwidth->model;
	const struct job *job = &model->job;
	int64_t start = TIME_MAX;

	if (job->is_upstream || model->reading->begin > INT64_MIN ||
	    (!bandwidth->is_counted && job->is_snapshot))
		return NO_TIME;
	for_each(each, job->endpoints, job->endpoint_count) {
		const struct endpoint *endpoint = *each;

		if (!bandwidth->is_counted && !endpoint->traced_from_start &&
		    !endpoint->maybe_traced_from_start)
			return NO_TIME;
		start = MIN(start, clock_align(&model->clocks.each[host_of(endpoint)->number],
					       endpoint->enable_time));
	}
	return start;
}

void bandwidth_finish(struct bandwidth *bandwidth)
{
	struct bandwidth_row *all = &bandwidth->all;
	int64_t start = job_start(bandwidth), last_start = NO_TIME;
	const struct bandwidth_row **rows;
	size_t count;

	for_each(part, bandwidth->parts, bandwidth->model->reading->threads) {
		bandwidth->transfers += part->transfers;
		bandwidth->striped += part->striped;
	}
	comm_reduce(bandwidth->model->job.trace->comm, NULL, pack_bandwidth, bandwidth);
	*all = (struct bandwidth_row){ .span = { TIME_MAX, NO_TIME }, .busy_ns = NO_TIME };
	rows = bandwidth_rows(bandwidth, BY_RANK, &count);
	for_each(row, rows, count) {
		add_data(all, OP_UNKNOWN, (*row)->ops, (*row)->bytes, (*row)->span);
		all->read_bytes += (*row)->read_bytes;
		all->write_bytes += (*row)->write_bytes;
		last_start = MAX(last_start, (*row)->span.begin);
	}
	free(rows);
	bandwidth->startup_ns =
		count && start != NO_TIME ? MAX(all->span.begin - start, 0) : NO_TIME;
	bandwidth->all_started_ns =
		count && start != NO_TIME ? MAX(last_start - start, 0) : NO_TIME;
}

/* A sample's interval bounds the time of its operations. */
static void on_traffic(void *arg, const struct traffic_delta *traffic)
{
	const struct bandwidth_part *part = arg;
	const struct endpoint *endpoint = traffic->endpoint;
	enum op_kind kind = traffic->kind;
	uint64_t headers = kind == OP_SEND ? traffic->count * endpoint->header_size : 0;
	struct bandwidth_row *rows[3];
	size_t count;

	if ((kind != OP_SEND && kind != OP_READ && kind != OP_WRITE) || !traffic->count ||
	    endpoint->number == PEER_UNSPEC ||
	    counted_role(endpoint, kind, traffic->count, traffic->bytes) != ROLE_DATA)
		return;
	count = find_rows(part->bandwidth, endpoint, traffic->peer, rows);
	for_each(row, rows, count) {
		add_data(*row, kind, traffic->count, traffic->bytes - MIN(headers, traffic->bytes),
			 traffic->span);
		(*row)->busy_ns = NO_TIME;
	}
}

/* The first and the last completion are known exactly, but only for each endpoint as a whole. */
static void on_final_sample(void *arg, const struct final_sample *sample)
{
	const struct bandwidth_part *part = arg;
	struct bandwidth *bandwidth = part->bandwidth;
	struct span known = { sample->first_completion, sample->last_completion };

	if (sample->endpoint->number == PEER_UNSPEC || sample->is_of_cq ||
	    !bandwidth->rows_of[sample->endpoint->number][0])
		return;
	if (sample->first_completion == NO_TIME || sample->last_inject != NO_TIME)
		known = (struct span){ 0, TIME_MAX };
	for_each(row, bandwidth->rows_of[sample->endpoint->number], 2)
		extend(&(*row)->completions, known);
}

static void narrow_spans(const struct bandwidth *bandwidth, const struct hash_table *rows,
			 enum grouping by)
{
	struct bandwidth_row *row;

	for (size_t at = 0; (row = hash_table_next(rows, &at));) {
		struct span known =
			by == BY_PEER ? bandwidth->rows_of[row->endpoint->number][0]->completions :
					row->completions;
		struct span both = { MAX(row->span.begin, known.begin),
				     MIN(row->span.end, known.end) };

		if (both.end > both.begin)
			row->span = both;
	}
}

void bandwidth_count(struct bandwidth *bandwidth, struct model *model)
{
	static const struct counter_sink sink = { .by_peer = on_traffic,
						  .final_sample = on_final_sample };

	bandwidth->is_counted = true;
	model_run_counters(model, &sink, bandwidth->parts, sizeof(*bandwidth->parts),
			   model->reading->threads);
	for_each(host, bandwidth->hosts, model->job.host_count)
		for (enum grouping by = BY_RANK; by <= BY_NIC; by++)
			narrow_spans(bandwidth, &host->rows[by], by);
	bandwidth_finish(bandwidth);
}

static int by_key(const void *left, const void *right, void *arg)
{
	const struct bandwidth_row *a = *(const struct bandwidth_row *const *)left,
				   *b = *(const struct bandwidth_row *const *)right;
	enum grouping by = *(enum grouping *)arg;

	if (by == BY_HOST || by == BY_NIC)
		return COMPARE(host_of(a->endpoint)->number, host_of(b->endpoint)->number) ?:
			       strverscmp(a->endpoint->domain->nic, b->endpoint->domain->nic);
	return process_compare(process_of(a->endpoint), process_of(b->endpoint)) ?:
		       a->peer && b->peer ?
		       process_compare(process_of(a->peer), process_of(b->peer)) :
		       !a->peer - !b->peer;
}

const struct bandwidth_row **bandwidth_rows(const struct bandwidth *bandwidth, enum grouping by,
					    size_t *count)
{
	size_t host_count = bandwidth->model->job.host_count, total = 0;
	const struct bandwidth_row **rows;

	for_each(host, bandwidth->hosts, host_count)
		total += host->rows[by].count;
	rows = memory_zalloc(total + 1, sizeof(void *));
	*count = 0;
	for_each(host, bandwidth->hosts, host_count)
		for (size_t at = 0; (rows[*count] = hash_table_next(&host->rows[by], &at));)
			++*count;
	qsort_r(rows, total, sizeof(void *), by_key, &by);
	return rows;
}

void bandwidth_free(struct bandwidth *bandwidth)
{
	for_each(host, bandwidth->hosts, bandwidth->model->job.host_count)
		for_each(rows, host->rows, COUNT_OF(host->rows))
			hash_table_free(rows, free);
	free(bandwidth->hosts);
	free(bandwidth->rows_of);
	free(bandwidth->parts);
}
