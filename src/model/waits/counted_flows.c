/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Counters have the credits and the writes to each peer, but not how many writes form a transfer.
 * That number follows if all transfers have one size. Otherwise only the times of the last credit
 * and the last write show whether a credit is unused.
 */

#include "config.h"

#include "model/waits/counted_flows.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/runtime/standing.h"
#include "model/topology/pack.h"

#define STRIPES_MAX 4
/* More credits than a receiver can have unused. */
#define CREDITS_MAX 4096
/* A process that polls this long after its last completion has a request outstanding. */
#define IDLE_POLL_NS 200000000
/* A peer with less than this fraction of the sends has only set up a connection. */
#define DATA_SENDER_DIVISOR 4

/* What an endpoint did to one peer. The row without a peer has the endpoint's own members. */
struct counted_row {
	const struct endpoint *endpoint, *peer;
	uint64_t credits, writes, write_bytes, sends;
	/* The sample's interval that has the latest of those operations. */
	struct span latest;
	/* Its credits are sends, and cannot be told from some that are none. */
	bool has_other_sends;
	/* No two of them were further apart. */
	int64_t gap_max;
	/* Of the endpoint. */
	int64_t first_completion, last_completion, last_poll;
	uint64_t peer_count, pending_recvs;
	int64_t oldest_recv;
	bool may_stripe;
};

/* The rows of one pair of processes. */
struct counted_pair {
	struct flow flow;
	uint64_t credits, writes, write_bytes, sends, rails;
	/* A lower bound on the time of the last credit, and an upper bound on the last data's. */
	int64_t credited_at, sent_at;
	bool may_stripe, is_polled, has_other_sends;
};

/* What all pairs show about one process. */
struct counted_process {
	int64_t sent_at;
	bool has_unused_credits;
};

static struct counted_row *get_row(struct counted_flows *flows, const struct endpoint *endpoint,
				   const struct endpoint *peer)
{
	uint32_t number = peer ? peer->number : PEER_UNSPEC;
	struct counted_row *row = hash_table_get(&flows->rows, endpoint->number, number);

	if (!row) {
		row = memory_zalloc(1, sizeof(*row));
		*row = (struct counted_row){ endpoint, .peer = peer };
		hash_table_put(&flows->rows, endpoint->number, number, row);
		if (peer)
			get_row(flows, endpoint, NULL)->peer_count++;
	}
	return row;
}

void counted_flows_add(struct counted_flows *flows, const struct traffic_delta *traffic)
{
	const struct runtime *runtime = endpoint_runtime(traffic->endpoint);
	enum op_kind kind = traffic->kind;
	enum op_role role = counted_role(traffic->endpoint, kind, traffic->count, traffic->bytes);
	struct counted_row *row;

	if (!runtime->credits || (kind != OP_SEND && kind != OP_WRITE) || !traffic->count ||
	    role == ROLE_CONTROL)
		return;
	row = get_row(flows, traffic->endpoint, traffic->peer);
	if (!traffic->peer) {
		row->may_stripe |= kind == OP_WRITE && traffic->size != NO_SIZE &&
				   traffic->size > runtime->stripe_floor;
		return;
	}
	row->gap_max =
		MAX(row->gap_max, traffic->span.end - (row->latest.begin ?: traffic->span.begin));
	row->latest = traffic->span;
	if (role == ROLE_CREDIT) {
		row->credits += runtime->count_credits(kind, traffic->count, traffic->bytes);
		row->has_other_sends |= kind == OP_SEND && traffic->bytes % traffic->count;
	} else if (kind == OP_WRITE) {
		row->writes += traffic->count;
		row->write_bytes += traffic->bytes;
	} else {
		row->sends += traffic->count;
	}
}

void counted_flows_add_final(struct counted_flows *flows, const struct final_sample *sample)
{
	struct pending_summary recvs = awaited_ops(sample, OP_RECV);
	struct counted_row *row;

	if (!endpoint_runtime(sample->endpoint)->credits || sample->is_of_cq)
		return;
	row = get_row(flows, sample->endpoint, NULL);
	row->first_completion = sample->first_completion;
	row->last_completion = sample->last_completion;
	row->last_poll = sample->last_poll;
	row->pending_recvs = recvs.count;
	row->oldest_recv = recvs.oldest.begin;
}

static void put_row(struct counted_flows *flows, struct counted_row *row)
{
	free(hash_table_put(&flows->rows, row->endpoint->number,
			    row->peer ? row->peer->number : PEER_UNSPEC, row));
}

void counted_flows_merge(struct counted_flows *flows, struct counted_flows *part)
{
	struct counted_row *row;

	for (size_t at = 0; (row = hash_table_next(&part->rows, &at));)
		put_row(flows, row);
	hash_table_free(&part->rows, NULL);
}

struct row_pack_args {
	const struct job *job;
	struct counted_flows *flows;
};

static void pack_row(struct packer *packer, void *item, void *arg)
{
	const struct row_pack_args *args = arg;
	struct counted_row *row = item;

	pack_endpoint(packer, args->job, &row->endpoint);
	pack_endpoint(packer, args->job, &row->peer);
	if (is_unpacking(packer))
		put_row(args->flows, memory_copy(row, sizeof(*row)));
}

void counted_flows_pack(struct packer *packer, const struct job *job, struct counted_flows *flows)
{
	pack_hash_table(packer, &flows->rows, sizeof(struct counted_row), pack_row,
			&(struct row_pack_args){ job, flows });
}

static const struct counted_row *own_row(const struct counted_flows *flows,
					 const struct endpoint *endpoint)
{
	static const struct counted_row none = { .last_completion = NO_TIME, .last_poll = NO_TIME };

	return hash_table_get(&flows->rows, endpoint->number, PEER_UNSPEC) ?: &none;
}

static struct counted_pair *get_pair(struct hash_table *pairs, const struct endpoint *src,
				     const struct endpoint *dst)
{
	bool is_tagged = endpoint_runtime(dst)->credits == CREDITS_TAGGED;
	uint64_t receiver = is_tagged ? UINT64_C(1) << 32 | dst->number : process_of(dst)->number;
	struct counted_pair *pair = hash_table_get(pairs, receiver, process_of(src)->number);

	if (!pair) {
		pair = memory_zalloc(1, sizeof(*pair));
		pair->flow = (struct flow){ src, dst, is_tagged ? ALL_TAGS : 0, is_tagged,
					    .needs_polling = true };
		hash_table_put(pairs, receiver, process_of(src)->number, pair);
	}
	return pair;
}

static void add_to_pair(const struct counted_flows *flows, struct hash_table *pairs,
			const struct counted_row *row)
{
	const struct counted_row *own = own_row(flows, row->endpoint);
	int64_t last = MAX(MIN(own->last_completion, row->latest.end), row->latest.begin);
	struct counted_pair *pair;

	if (row->credits) {
		pair = get_pair(pairs, row->peer, row->endpoint);
		pair->credits += row->credits;
		pair->has_other_sends |= row->has_other_sends;
		pair->credited_at =
			MAX(pair->credited_at, own->peer_count == 1 ? last : row->latest.begin);
		pair->is_polled |= own->last_poll > last + IDLE_POLL_NS;
	} else {
		pair = get_pair(pairs, row->endpoint, row->peer);
		pair->writes += row->writes;
		pair->write_bytes += row->write_bytes;
		pair->sends += row->sends;
		pair->rails += row->writes > 0;
		pair->may_stripe |= own->may_stripe;
		pair->sent_at = MAX(pair->sent_at, last);
	}
	pair->flow.since = MAX(pair->flow.since, last);
	pair->flow.last_transfer = pair->sent_at ?: NO_TIME;
	pair->flow.longest_gap_max = MAX(pair->flow.longest_gap_max,
					 MIN(row->gap_max, last - MAX(own->first_completion, 0)));
}

/* Returns the least number of stripes with which each write had its credit, or 0 if none fits. */
static uint64_t least_stripes(const struct counted_pair *pair)
{
	for (uint64_t stripes = 1; stripes <= MIN(pair->rails, STRIPES_MAX); stripes++)
		if (pair->writes / stripes <= pair->credits)
			return stripes;
	return 0;
}

static bool may_be_striped(const struct counted_pair *pair)
{
	return pair->may_stripe && pair->rails > 1;
}

/* Returns the stripes of each transfer if all striped pairs have one size, and otherwise 0. */
static uint64_t common_stripes(struct counted_pair *const *pairs, size_t count)
{
	uint64_t stripes = 1, len = 0;
	bool has_balanced = false;

	for_each(each, pairs, count) {
		const struct counted_pair *pair = *each;

		if (!may_be_striped(pair))
			continue;
		len = len ?: pair->write_bytes / pair->writes;
		if (!least_stripes(pair) || pair->write_bytes != len * pair->writes)
			return 0;
		stripes = MAX(stripes, least_stripes(pair));
	}
	for_each(each, pairs, count) {
		const struct counted_pair *pair = *each;

		if (!may_be_striped(pair))
			continue;
		if (pair->writes % stripes || pair->credits - pair->writes / stripes > CREDITS_MAX)
			return 0;
		has_balanced |= pair->credits - pair->writes / stripes <= pair->credits / 2;
	}
	return has_balanced ? stripes : 0;
}

static void count_sent_credits(struct counted_pair *pair, uint64_t stripes)
{
	struct flow *flow = &pair->flow;

	stripes = may_be_striped(pair) ? stripes : 1;
	flow->transfers = pair->sends + pair->writes / (stripes ?: pair->rails);
	flow->is_estimate = !stripes;
	if (stripes)
		flow->credits = (int64_t)(pair->credits - flow->transfers);
	else
		flow->credits = pair->credited_at > pair->sent_at || pair->is_polled;
}

static int by_receiver(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct counted_pair *a = *(struct counted_pair *const *)left,
				  *b = *(struct counted_pair *const *)right;

	if (a->flow.is_tagged != b->flow.is_tagged)
		return COMPARE(a->flow.is_tagged, b->flow.is_tagged);
	if (a->flow.is_tagged)
		return COMPARE(a->flow.dst->number, b->flow.dst->number) ?:
			       COMPARE(b->sends, a->sends)		 ?:
			       COMPARE(a->flow.src->number, b->flow.src->number);
	return COMPARE(process_of(a->flow.dst)->number, process_of(b->flow.dst)->number) ?:
		       COMPARE(process_of(a->flow.src)->number, process_of(b->flow.src)->number);
}

/*
 * A tagged receive names no source, so its sender is known only if the endpoint has just one. The
 * array has each endpoint's busiest sender first.
 */
static bool count_tagged_credits(const struct counted_flows *flows, struct counted_pair *const *at,
				 bool is_first, bool is_last)
{
	struct flow *flow = &at[0]->flow;
	const struct counted_row *own = own_row(flows, flow->dst);

	if ((!is_first && at[-1]->flow.dst == flow->dst) ||
	    (!is_last && at[1]->flow.dst == flow->dst &&
	     at[1]->sends >= at[0]->sends / DATA_SENDER_DIVISOR))
		return false;
	flow->transfers = at[0]->sends;
	flow->credits = (int64_t)own->pending_recvs;
	flow->since = MAX(own->last_completion, own->oldest_recv);
	return true;
}

struct flow *counted_flows_list(const struct counted_flows *flows, const struct job *job,
				struct arena *arena, size_t *count)
{
	struct counted_process *processes =
		memory_zalloc(job->process_count + 1, sizeof(*processes));
	struct hash_table table = { 0 };
	const struct counted_row *row;
	struct counted_pair **pairs;
	struct flow *list = NULL;
	uint64_t stripes;

	for (size_t at = 0; (row = hash_table_next(&flows->rows, &at));)
		if (row->peer)
			add_to_pair(flows, &table, row);
	pairs = hash_table_sorted(&table, by_receiver, NULL);
	stripes = common_stripes(pairs, table.count);
	for_each(each, pairs, table.count) {
		struct flow *flow = &(*each)->flow;
		struct counted_process *sender = &processes[process_of(flow->src)->number];

		if (!flow->is_tagged && (*each)->credits && !(*each)->has_other_sends)
			count_sent_credits(*each, stripes);
		else if (!flow->is_tagged || !count_tagged_credits(flows, each, each == pairs,
								   each + 1 == pairs + table.count))
			continue;
		sender->sent_at = MAX(sender->sent_at, (*each)->sent_at);
		processes[process_of(flow->dst)->number].has_unused_credits |= flow->credits > 0;
	}
	*count = 0;
	for_each(each, pairs, table.count) {
		struct flow *flow = &(*each)->flow;

		flow->is_overdue = !processes[process_of(flow->src)->number].has_unused_credits ||
				   processes[process_of(flow->dst)->number].sent_at >=
					   (*each)->sent_at + STEP_GAP_NS;
		if (flow->credits || flow->transfers)
			*arena_push(arena, list, *count) = *flow;
	}
	free(pairs);
	hash_table_free(&table, free);
	free(processes);
	return list;
}

void counted_flows_free(struct counted_flows *flows)
{
	hash_table_free(&flows->rows, free);
}
