/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model's counters that adds each delta to its groups. */

#include "config.h"

#include "analysis/totals.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/runtime/standing.h"
#include "model/sink/pack.h"

static const struct endpoint *if_known(const struct endpoint *endpoint)
{
	return endpoint && endpoint->number != PEER_UNSPEC ? endpoint : NULL;
}

static uint64_t process_key_of(const struct endpoint *endpoint)
{
	return endpoint ? process_key(process_of(endpoint)) : 0;
}

static void total_merge(struct op_total *sum, const struct op_total *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->errors += part->errors;
	sum->unsized += part->unsized;
	histogram_merge(&sum->times, &part->times);
}

static void total_groups_add(struct total_groups *groups, const struct op_total *part)
{
	const struct endpoint *endpoint = part->endpoint;
	enum grouping by = groups->by;
	uint64_t a = 0, b = 0;
	struct op_total *total;

	if (by == BY_RANK || by == BY_PEER)
		a = process_key_of(endpoint);
	else if (by == BY_HOST || by == BY_NIC)
		a = endpoint ? host_of(endpoint)->number + 1 : 0;
	else
		b = group_largest_size(by, part->size);
	if (by == BY_PEER)
		b = process_key_of(part->peer);
	if (by == BY_NIC && endpoint)
		b = hash_text(0, endpoint->domain->nic, strlen(endpoint->domain->nic));
	a = a * COUNTED_KINDS + part->kind;
	total = hash_table_get(&groups->each, a, b);
	if (!total) {
		total = memory_resize(NULL, 1, sizeof(*total));
		*total = (struct op_total){ part->kind, group_largest_size(by, part->size),
					    endpoint, .peer = part->peer };
		hash_table_put(&groups->each, a, b, total);
	}
	total_merge(total, part);
}

static void free_total(void *total)
{
	histogram_free(&((struct op_total *)total)->times);
	free(total);
}

/* An unknown endpoint comes last. */
static int by_process(const struct endpoint *a, const struct endpoint *b)
{
	return a && b ? process_compare(process_of(a), process_of(b)) : !a - !b;
}

static int by_host_and_nic(const struct endpoint *a, const struct endpoint *b, enum grouping by)
{
	if (!a || !b)
		return !a - !b;
	return COMPARE(host_of(a)->number, host_of(b)->number) ?:
		       by == BY_NIC ? strverscmp(a->domain->nic, b->domain->nic) :
				      0;
}

static int by_key(const void *left, const void *right, void *arg)
{
	const struct op_total *a = *(struct op_total *const *)left,
			      *b = *(struct op_total *const *)right;
	enum grouping by = *(enum grouping *)arg;
	int kinds = COMPARE(a->kind, b->kind);

	if (by == BY_RANK || by == BY_PEER)
		return by_process(a->endpoint, b->endpoint) ?:
			       by_process(a->peer, b->peer) ?:
							      kinds;
	if (by == BY_HOST || by == BY_NIC)
		return by_host_and_nic(a->endpoint, b->endpoint, by) ?: kinds;
	return kinds ?: COMPARE(a->size, b->size);
}

static int slowest_first(const void *left, const void *right, void *arg)
{
	const struct op_total *a = *(struct op_total *const *)left,
			      *b = *(struct op_total *const *)right;

	return COMPARE(histogram_mean(&b->times), histogram_mean(&a->times)) ?:
		       by_key(left, right, arg);
}

static struct op_total **sorted(const struct total_groups *groups,
				int (*order)(const void *, const void *, void *))
{
	enum grouping by = groups->by;

	return hash_table_sorted(&groups->each, order, &by);
}

struct op_total **totals_groups(const struct totals *totals)
{
	return sorted(&totals->groups, by_key);
}

struct op_total **totals_slowest_peers(const struct totals *totals)
{
	struct op_total **each = sorted(&totals->pairs, slowest_first);

	each[MIN(totals->pairs.each.count, SLOWEST_PEERS_MAX)] = NULL;
	return each;
}

/* Runs after each host. A pair is counted on one host only, so its total is final by then. */
static void keep_slowest(void *part)
{
	struct totals *totals = part;
	struct op_total **slowest = totals_slowest_peers(totals);
	struct total_groups kept = { totals->job, .by = BY_PEER };

	for (struct op_total **each = slowest; *each; each++)
		total_groups_add(&kept, *each);
	hash_table_free(&totals->pairs.each, free_total);
	totals->pairs = kept;
	free(slowest);
}

static bool keeps(const struct totals *totals, const struct endpoint *endpoint)
{
	return !totals->keeps || totals->keeps(process_of(endpoint), totals->arg);
}

static struct op_total total_of(const struct traffic_delta *traffic)
{
	return (struct op_total){ .kind = traffic->kind,
				  .size = traffic->size,
				  .endpoint = if_known(traffic->endpoint),
				  .peer = traffic->peer,
				  .count = traffic->count,
				  .bytes = traffic->bytes,
				  .errors = traffic->errors,
				  .unsized = traffic->lacks_lengths ? traffic->count : 0,
				  .times = traffic->times };
}

static void on_traffic_by_size(void *part, const struct traffic_delta *traffic)
{
	struct totals *totals = part;
	struct op_total total = total_of(traffic);

	if (!keeps(totals, traffic->endpoint))
		return;
	total_merge(&totals->kinds[total.kind], &total);
	if (totals->groups.by != BY_PEER)
		total_groups_add(&totals->groups, &total);
}

/* A receive's time includes the wait for its sender's call, so it does not make a peer slow. */
static void on_traffic_by_peer(void *part, const struct traffic_delta *traffic)
{
	struct totals *totals = part;
	struct op_total total = total_of(traffic);

	if (!keeps(totals, traffic->endpoint))
		return;
	if (totals->groups.by == BY_PEER)
		total_groups_add(&totals->groups, &total);
	if (total.endpoint && total.peer && total.times.count && !counted_is_arrival(total.kind) &&
	    counted_role(total.endpoint, total.kind, total.count, total.bytes) == ROLE_DATA)
		total_groups_add(&totals->pairs, &total);
}

static uint64_t number_of(const struct endpoint *endpoint)
{
	return endpoint ? endpoint->number : PEER_UNSPEC;
}

/*
 * An unfinished receive is often normal, so any other unfinished operation is the better example.
 */
static void keep_earlier(struct op *kept, const struct op *op)
{
	int order = (op->end == NO_TIME ? (op->kind == OP_RECV) - (kept->kind == OP_RECV) : 0) ?:
			    COMPARE((uint64_t)op->begin, (uint64_t)kept->begin)		       ?:
			    COMPARE(number_of(op->endpoint), number_of(kept->endpoint))	       ?:
			    COMPARE(number_of(op->peer), number_of(kept->peer));

	if (op->endpoint && op->endpoint->number != PEER_UNSPEC && (!kept->endpoint || order < 0))
		*kept = *op;
}

static void on_errors(void *part, const struct error_delta *errors)
{
	struct totals *totals = part;

	if (!keeps(totals, errors->endpoint))
		return;
	*(errors->is_refusal ? &totals->counts.refused : &totals->counts.failed) += errors->count;
	keep_earlier(&totals->failed, &(struct op){ .endpoint = errors->endpoint,
						    .peer = errors->peer,
						    .bytes = NO_SIZE,
						    .begin = errors->span.begin,
						    .end = errors->span.begin,
						    .status = errors->status,
						    .vendor = errors->vendor,
						    .kind = errors->kind });
}

static void extend_covered(struct totals *totals, struct span span)
{
	totals->covered.begin = MIN(totals->covered.begin, span.begin);
	totals->covered.end = MAX(totals->covered.end, span.end);
}

static void on_final_sample(void *part, const struct final_sample *sample)
{
	struct totals *totals = part;
	struct totals_counts *counts = &totals->counts;

	if (!keeps(totals, sample->endpoint))
		return;
	counts->samples += sample->sample_count;
	counts->posted_recvs += sample->posted_recvs;
	counts->endpoints += !sample->is_of_cq;
	counts->cut_short += !sample->is_of_cq && (!sample->is_last || sample->is_partial);
	counts->stale += sample->has_stale_peers;
	if (sample->sample_count)
		extend_covered(totals, sample->covered);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		struct pending_summary pending = awaited_ops(sample, kind);

		counts->eagain_spins += sample->eagain[kind].count;
		counts->eagain_calls += sample->eagain[kind].calls;
		counts->eagain_ns += sample->eagain[kind].duration;
		counts->pending[kind] += pending.count;
		counts->standing += sample->pending[kind].count - pending.count;
		keep_earlier(&totals->unfinished, &pending.oldest);
	}
}

static void merge_sums(struct totals *totals, const struct totals *other)
{
	for (unsigned int kind = 0; kind < COUNTED_KINDS; kind++)
		total_merge(&totals->kinds[kind], &other->kinds[kind]);
	for (size_t i = 0; i < sizeof(totals->counts) / sizeof(uint64_t); i++)
		((uint64_t *)&totals->counts)[i] += ((const uint64_t *)&other->counts)[i];
	extend_covered(totals, other->covered);
	keep_earlier(&totals->failed, &other->failed);
	keep_earlier(&totals->unfinished, &other->unfinished);
}

static void total_groups_merge(struct total_groups *groups, const struct total_groups *other)
{
	const struct op_total *total;

	for (size_t at = 0; (total = hash_table_next(&other->each, &at));)
		total_groups_add(groups, total);
}

static void pack_total(struct packer *packer, void *item, void *arg)
{
	struct total_groups *groups = arg;
	struct op_total *total = item;

	pack_endpoint(packer, groups->job, &total->endpoint);
	pack_endpoint(packer, groups->job, &total->peer);
	histogram_pack_pointers(packer, &total->times);
	if (is_unpacking(packer))
		total_groups_add(groups, total);
}

static void pack_totals(struct packer *packer, void *arg)
{
	struct totals *totals = arg, other = *totals;

	pack_value(packer, other);
	for_each(kind, other.kinds, COUNTED_KINDS)
		histogram_pack_pointers(packer, &kind->times);
	pack_op_pointers(packer, totals->job, &other.failed);
	pack_op_pointers(packer, totals->job, &other.unfinished);
	if (is_unpacking(packer))
		merge_sums(totals, &other);
	pack_hash_table(packer, &totals->groups.each, sizeof(struct op_total), pack_total,
			&totals->groups);
	pack_hash_table(packer, &totals->pairs.each, sizeof(struct op_total), pack_total,
			&totals->pairs);
	keep_slowest(totals);
}

void totals_make(struct totals *totals, struct model *model, enum grouping by)
{
	static const struct counter_sink sink = { on_traffic_by_size, on_traffic_by_peer, on_errors,
						  on_final_sample, keep_slowest };
	unsigned int threads = model->reading->threads;
	struct totals *parts = memory_resize(NULL, threads, sizeof(*parts));

	totals->job = &model->job;
	totals->groups = (struct total_groups){ &model->job, .by = by };
	totals->pairs = (struct total_groups){ &model->job, .by = BY_PEER };
	totals->covered = (struct span){ INT64_MAX, NO_TIME };
	totals->lacks_start = model->reading->begin > INT64_MIN;
	totals->lacks_end = model->reading->end < INT64_MAX;
	for_each(part, parts, threads)
		*part = *totals;
	model_run_counters(model, &sink, parts, sizeof(*parts), threads);
	for_each(part, parts, threads) {
		merge_sums(totals, part);
		total_groups_merge(&totals->groups, &part->groups);
		total_groups_merge(&totals->pairs, &part->pairs);
		totals_free(part);
	}
	comm_reduce(model->job.trace->comm, NULL, pack_totals, totals);
	if (totals->covered.end == NO_TIME)
		totals->covered.begin = NO_TIME;
	free(parts);
}

void totals_free(struct totals *totals)
{
	for_each(kind, totals->kinds, COUNTED_KINDS)
		histogram_free(&kind->times);
	hash_table_free(&totals->groups.each, free_total);
	hash_table_free(&totals->pairs.each, free_total);
}

uint64_t totals_unsampled(const struct totals *totals)
{
	uint64_t count = 0;

	for_each(endpoint, totals->job->endpoints, totals->job->endpoint_count)
		count += keeps(totals, *endpoint);
	return count - MIN(count, totals->counts.endpoints);
}

uint64_t totals_messages(const struct totals *totals)
{
	return totals->kinds[OP_RECV].count + totals->kinds[COUNTED_REMOTE_WRITE].count;
}

/*
 * If a CQ's format has no length, the sends' bytes stand in, provided that every send has arrived.
 */
uint64_t totals_bytes(const struct totals *totals)
{
	const struct op_total *received = &totals->kinds[OP_RECV], *sent = &totals->kinds[OP_SEND],
			      *written = &totals->kinds[COUNTED_REMOTE_WRITE];

	if (written->unsized || (received->unsized && received->count != sent->count))
		return NO_SIZE;
	return (received->unsized ? sent : received)->bytes + written->bytes;
}
