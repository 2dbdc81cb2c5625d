/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each thread keeps its own first, in a list that fills to twice its length between two cuts. */

#include "config.h"

#include "analysis/ranking.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/sink/pack.h"

/* The greater comes first. */
static int64_t weight_of(const struct message *message, enum order order)
{
	switch (order) {
	case ORDER_LATENCY:
		return message->recv_end - message->send_begin;
	case ORDER_BYTES:
		return message->bytes == NO_SIZE ? NO_TIME : (int64_t)(message->bytes & INT64_MAX);
	case ORDER_SEND:
		return -message->send_begin;
	case ORDER_ID:
		return -(int64_t)(message->id & INT64_MAX);
	default:
		return message_phase(message, (enum phase)order);
	}
}

/* What is unknown comes last either way. */
static int in_order(const void *left, const void *right, void *arg)
{
	const struct ranking *ranking = arg;
	const struct message *a = left, *b = right;
	int64_t first = weight_of(a, ranking->order), second = weight_of(b, ranking->order);
	int sign = ranking->reversed && first != NO_TIME && second != NO_TIME ? -1 : 1;

	return sign * (COMPARE(second, first)) ?: COMPARE(a->id, b->id);
}

static void cut(struct ranking *ranking)
{
	if (ranking->count)
		qsort_r(ranking->each, ranking->count, sizeof(*ranking->each), in_order, ranking);
	if (ranking->count > ranking->limit) {
		ranking->count = ranking->limit;
		ranking->last = ranking->each[ranking->count];
		ranking->has_last = true;
	}
}

static void add(struct ranking *ranking, const struct message *message)
{
	if (ranking->has_last && in_order(message, &ranking->last, ranking) >= 0)
		return;
	if (ranking->count == ranking->room) {
		ranking->room = ranking->room + ranking->room / 2 + 16;
		ranking->each = memory_resize(ranking->each, ranking->room, sizeof(*message));
	}
	ranking->each[ranking->count++] = *message;
	if (ranking->count / 2 > ranking->limit)
		cut(ranking);
}

void ranking_take(void *part, const struct message *message)
{
	struct ranking *ranking = part;

	if (selection_keeps(ranking->selection, message)) {
		ranking->total++;
		add(ranking, message);
	}
}

void ranking_gather(struct ranking *ranking, struct ranking *parts, size_t count)
{
	*ranking = *parts;
	for_each(part, parts + 1, count - 1) {
		ranking->total += part->total;
		for (size_t i = 0; i < part->count; i++)
			add(ranking, &part->each[i]);
		free(part->each);
	}
	cut(ranking);
}

struct pack_context {
	const struct job *job;
	struct ranking *ranking;
};

static void pack_ranking(struct packer *packer, void *arg)
{
	const struct pack_context *context = arg;
	struct ranking *ranking = context->ranking;

	pack_sum(packer, &ranking->total);
	for (size_t i = 0, count = pack_number(packer, ranking->count); i < count; i++) {
		struct message message =
			is_unpacking(packer) ? (struct message){ 0 } : ranking->each[i];

		pack_value(packer, message);
		pack_message_pointers(packer, context->job, &message);
		if (is_unpacking(packer))
			add(ranking, &message);
	}
	if (is_unpacking(packer))
		cut(ranking);
}

void ranking_make(struct ranking *ranking, struct model *model)
{
	unsigned int threads = model->reading->threads;
	struct ranking *parts = memory_resize(NULL, threads, sizeof(*parts));

	for (unsigned int i = 0; i < threads; i++)
		parts[i] = *ranking;
	model_run(model,
		  &(struct sink_list){ &(struct sink){ .message = ranking_take }, parts,
				       .part_size = sizeof(*parts) },
		  threads);
	ranking_gather(ranking, parts, threads);
	comm_reduce(model->job.trace->comm, NULL, pack_ranking,
		    &(struct pack_context){ &model->job, ranking });
	free(parts);
}
