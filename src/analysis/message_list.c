/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each thread has a list of its own, which grows to twice the limit before it is trimmed. */

#include "config.h"

#include "analysis/message_list.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/sink/pack.h"

/* The message with the greater key comes first. An unknown value gives NO_TIME. */
static int64_t sort_key_of(const struct message *message, enum message_order order)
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

/* A message with an unknown value comes last, even in reverse order. */
static int in_order(const void *left, const void *right, void *arg)
{
	const struct message_list *list = arg;
	const struct message *a = left, *b = right;
	int64_t first = sort_key_of(a, list->order), second = sort_key_of(b, list->order);
	int sign = list->reversed && first != NO_TIME && second != NO_TIME ? -1 : 1;

	return sign * (COMPARE(second, first)) ?: COMPARE(a->id, b->id);
}

static void trim(struct message_list *list)
{
	if (list->count)
		qsort_r(list->each, list->count, sizeof(*list->each), in_order, list);
	if (list->count > list->limit) {
		list->count = list->limit;
		list->last = list->each[list->count];
		list->has_last = true;
	}
}

static void add(struct message_list *list, const struct message *message)
{
	if (list->has_last && in_order(message, &list->last, list) >= 0)
		return;
	if (list->count == list->capacity) {
		list->capacity = list->capacity + list->capacity / 2 + 16;
		list->each = memory_resize(list->each, list->capacity, sizeof(*message));
	}
	list->each[list->count++] = *message;
	if (list->count / 2 > list->limit)
		trim(list);
}

void message_list_add(void *part, const struct message *message)
{
	struct message_list *list = part;

	if (selection_keeps(list->selection, message)) {
		list->total++;
		add(list, message);
	}
}

void message_list_merge(struct message_list *list, struct message_list *parts, size_t count)
{
	*list = *parts;
	for_each(part, parts + 1, count - 1) {
		list->total += part->total;
		for (size_t i = 0; i < part->count; i++)
			add(list, &part->each[i]);
		free(part->each);
	}
	trim(list);
}

static void pack_list(struct packer *packer, void *arg)
{
	struct message_list *list = arg;

	pack_sum(packer, &list->total);
	for (size_t i = 0, count = pack_number(packer, list->count); i < count; i++) {
		struct message message =
			is_unpacking(packer) ? (struct message){ 0 } : list->each[i];

		pack_value(packer, message);
		pack_message_pointers(packer, list->job, &message);
		if (is_unpacking(packer))
			add(list, &message);
	}
	if (is_unpacking(packer))
		trim(list);
}

void message_list_collect(struct message_list *list, struct model *model)
{
	unsigned int threads = model->reading->threads;
	struct message_list *parts = memory_resize(NULL, threads, sizeof(*parts));

	list->job = &model->job;
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = *list;
	model_run(model,
		  &(struct sink_list){ &(struct sink){ .message = message_list_add }, parts,
				       .part_size = sizeof(*parts) },
		  threads);
	message_list_merge(list, parts, threads);
	comm_reduce(model->job.trace->comm, NULL, pack_list, list);
	free(parts);
}
