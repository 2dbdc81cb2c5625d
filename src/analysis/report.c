/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that keeps sums and histograms, and no single message. */

#include "config.h"

#include "analysis/report.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/sink/pack.h"

static struct process_pair *pair_of(struct report *report, const struct process *from,
				    const struct process *to)
{
	struct process_pair *pair = hash_table_get(&report->pairs, (uintptr_t)from, (uintptr_t)to);

	if (!pair) {
		pair = memory_zalloc(1, sizeof(*pair));
		pair->from = from;
		pair->to = to;
		hash_table_put(&report->pairs, (uintptr_t)from, (uintptr_t)to, pair);
	}
	return pair;
}

void process_pair_add(struct process_pair *sum, const struct process_pair *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->sum += part->sum;
	sum->max = MAX(sum->max, part->max);
}

static void count_clocks(struct report *report, const struct message *message)
{
	report->counts.between_hosts++;
	report->counts.within_clock_error += message_is_within_clock_error(message);
	if (message->clock_error == CLOCK_UNKNOWN)
		report->counts.unknown_clock_error++;
	else
		histogram_add(&report->clock_errors, message->clock_error);
}

static void on_message(void *part, const struct message *message)
{
	struct report *report = part;
	int64_t latency = message->recv_end - message->send_begin;

	if (!selection_keeps(report->selection, message))
		return;
	groups_add(&report->groups, message);
	if (report->requested_groups.by != BY_SIZE_AND_PROTOCOL)
		groups_add(&report->requested_groups, message);
	/* The setup of a connection waits for the peer to start, which makes no pair slow. */
	if (!message->src->runtime || message_role(message) == ROLE_DATA)
		process_pair_add(
			pair_of(report, process_of(message->src), process_of(message->dst)),
			&(struct process_pair){ .count = 1,
						message->bytes == NO_SIZE ? 0 : message->bytes,
						latency,
						latency });
	report->counts.exact += message->exact;
	report->counts.arrivals += message->packet_arrived != NO_TIME;
	report->counts.unexpected += message_phase(message, PHASE_UNMATCHED) > 0;
	report->counts.unpolled_ns += message->unpolled;
	if (host_of(message->src) != host_of(message->dst))
		count_clocks(report, message);
	report->first = MIN(report->first, message->send_begin);
	report->last = MAX(report->last, message->recv_end);
}

static int64_t time_of(const struct op *op)
{
	return op->end == NO_TIME ? op->begin : op->end;
}

/*
 * An unfinished receive is often normal, so any other unfinished operation is the better example.
 */
static bool is_earlier(const struct op_example *a, const struct op_example *b)
{
	if (a->op.end == NO_TIME && (a->op.kind == OP_RECV) != (b->op.kind == OP_RECV))
		return b->op.kind == OP_RECV;
	if (time_of(&a->op) != time_of(&b->op))
		return time_of(&a->op) < time_of(&b->op);
	if (a->endpoint != b->endpoint)
		return a->endpoint < b->endpoint;
	if (a->op.number != b->op.number)
		return a->op.number < b->op.number;
	return a->process.host->number < b->process.host->number;
}

static void keep_earlier(struct op_example *kept, const struct op_example *other)
{
	if (other->is_set && (!kept->is_set || is_earlier(other, kept)))
		*kept = *other;
}

static void on_op(void *part, const struct op *op)
{
	struct report *report = part;
	struct report_counts *counts = &report->counts;
	bool failed = op_has_failed(op);
	bool is_standing = op->end == NO_TIME && op_role(op) == ROLE_STANDING;
	bool unfinished = op->end == NO_TIME && !op->maybe_ended && !is_standing;

	counts->ops[op->kind]++;
	counts->failed += failed;
	counts->unfinished[op->kind] += unfinished;
	counts->maybe_ended += op->end == NO_TIME && op->maybe_ended && !is_standing;
	counts->standing += is_standing;
	if (failed || unfinished)
		keep_earlier(failed ? &report->failed : &report->unfinished,
			     &(struct op_example){ true, *op, *process_of(op->endpoint),
						   op->endpoint->id });
}

static void on_unjoined(void *part, const struct unjoined_op *unjoined)
{
	((struct report *)part)->counts.unjoined[unjoined->kind == OP_RECV][unjoined->cause]++;
}

static void on_region(void *part, const struct region *region)
{
	struct report_counts *counts = &((struct report *)part)->counts;

	counts->regions++;
	counts->region_bytes += region->bytes;
	counts->region_ns += region->begin == NO_TIME ? 0 : region->duration;
}

static void merge(struct report *report, struct report *other)
{
	const struct process_pair *pair;

	groups_merge(&report->groups, &other->groups);
	groups_merge(&report->requested_groups, &other->requested_groups);
	for (size_t at = 0; (pair = hash_table_next(&other->pairs, &at));)
		process_pair_add(pair_of(report, pair->from, pair->to), pair);
	for (size_t i = 0; i < sizeof(report->counts) / sizeof(uint64_t); i++)
		((uint64_t *)&report->counts)[i] += ((const uint64_t *)&other->counts)[i];
	keep_earlier(&report->failed, &other->failed);
	keep_earlier(&report->unfinished, &other->unfinished);
	histogram_merge(&report->clock_errors, &other->clock_errors);
	report->first = MIN(report->first, other->first);
	report->last = MAX(report->last, other->last);
}

/* One rank has all messages of a pair, so the job's slowest pairs are among each rank's slowest. */
static void pack_pairs(struct packer *packer, struct report *report)
{
	size_t count = SLOWEST_PAIRS_MAX;
	const struct process_pair **slowest = report_slowest_pairs(report, &count);

	count = pack_number(packer, count);
	for (size_t i = 0; i < count; i++) {
		struct process_pair pair =
			is_unpacking(packer) ? (struct process_pair){ 0 } : *slowest[i];

		pack_value(packer, pair);
		pack_process(packer, report->job, &pair.from);
		pack_process(packer, report->job, &pair.to);
		if (is_unpacking(packer))
			process_pair_add(pair_of(report, pair.from, pair.to), &pair);
	}
	free(slowest);
}

static void pack_example(struct packer *packer, struct job *job, struct op_example *kept)
{
	struct arena *temporary = packer->arena;
	struct op_example example = *kept;

	pack_value(packer, example);
	if (!example.is_set)
		return;
	packer->arena = &job->arena;
	pack_process_pointers(packer, job, &example.process);
	packer->arena = temporary;
	pack_endpoint(packer, job, &example.op.peer);
	keep_earlier(kept, &example);
}

static void pack_report(struct packer *packer, void *arg)
{
	struct report *report = arg;
	int64_t first = (int64_t)pack_number(packer, report->first),
		last = (int64_t)pack_number(packer, report->last);

	report->first = MIN(report->first, first);
	report->last = MAX(report->last, last);
	groups_pack(packer, &report->groups);
	groups_pack(packer, &report->requested_groups);
	pack_pairs(packer, report);
	for (size_t i = 0; i < sizeof(report->counts) / sizeof(uint64_t); i++)
		pack_sum(packer, &((uint64_t *)&report->counts)[i]);
	pack_example(packer, report->job, &report->failed);
	pack_example(packer, report->job, &report->unfinished);
	histogram_pack(packer, &report->clock_errors);
}

void report_make(struct report *report, struct model *model, const struct selection *selection,
		 enum grouping by, const struct sink_list *others)
{
	static const struct sink sink = {
		.op = on_op, .message = on_message, .unjoined = on_unjoined, .region = on_region
	};
	unsigned int threads = model->reading->threads;
	struct report *parts = memory_resize(NULL, threads, sizeof(*parts));

	*report = (struct report){ &model->job,
				   selection,
				   .groups = { &model->job, .by = BY_SIZE_AND_PROTOCOL },
				   .requested_groups = { &model->job, .by = by },
				   .first = INT64_MAX,
				   .last = NO_TIME };
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = *report;
	model_run(model, &(struct sink_list){ &sink, parts, sizeof(*parts), others }, threads);
	for (unsigned int i = 0; i < threads; i++) {
		merge(report, &parts[i]);
		report_free(&parts[i]);
	}
	comm_reduce(model->job.trace->comm, NULL, pack_report, report);
	if (report->last == NO_TIME)
		report->first = NO_TIME;
	free(parts);
}

void report_free(struct report *report)
{
	groups_free(&report->groups);
	groups_free(&report->requested_groups);
	hash_table_free(&report->pairs, free);
	histogram_free(&report->clock_errors);
}

struct group report_sum(const struct report *report)
{
	const struct group *group;
	struct group all = { 0 };

	for (size_t at = 0; (group = hash_table_next(&report->groups.each, &at));)
		group_merge(&all, group);
	return all;
}

uint64_t report_unjoined(const struct report *report, bool receives)
{
	uint64_t count = 0;

	for_each(unjoined, report->counts.unjoined[receives], UNJOINED_CAUSES)
		count += *unjoined;
	return count;
}

static int slowest_first(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct process_pair *a = *(const struct process_pair *const *)left,
				  *b = *(const struct process_pair *const *)right;
	__int128 first = a->sum / a->count, second = b->sum / b->count;

	return COMPARE(second, first)			 ?:
		       process_compare(a->from, b->from) ?:
							   process_compare(a->to, b->to);
}

const struct process_pair **report_slowest_pairs(const struct report *report, size_t *count)
{
	*count = MIN(*count, report->pairs.count);
	return hash_table_sorted(&report->pairs, slowest_first, NULL);
}
