/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * All events with one key meet at one rank, in the order in which a single reader would have them.
 * In each round, every rank reads ahead a little. It then sends the events that are earlier than
 * the horizon, which is the time that all ranks have reached.
 */

#include "config.h"

#include "analysis/pairing_exchange.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/heap.h"
#include "ctf/merge.h"

/* How many bytes a rank queues in one round. */
#define READ_AHEAD_BYTES (1 << 20)

#define END_OF_TIME INT64_MAX

/*
 * An event on its way to a rank, as one side of a pair. Its group and its key follow as strings,
 * and then padding.
 */
struct routed_event {
	/* The latest timestamp that its reader had seen. The events are merged by this. */
	int64_t order_time;
	/* These are as in struct pairing_entry. */
	int64_t time;
	struct fingerprint key;
	uint32_t unknown_conjuncts;
	/* Its size in bytes, with the strings and the padding. */
	uint32_t size;
	/* Its trace class's place in the order that breaks ties between equal times. */
	uint32_t precedence;
	/* FROM or TO. */
	uint8_t side;
	bool has_key, has_group;
	/* It is the last that its reader has sent to this rank in this round. */
	bool is_last;
};

struct pairing_exchange {
	struct pairing *pairing;
	const struct comm *comm;
	struct ctf_merge *merge;
	/* The event that has been read but not yet queued, or NULL at the end. */
	const struct ctf_event *next;
	/* The latest time that this rank has read, and the least such time of all ranks. */
	int64_t read_until, horizon;
	/* By trace class index: see routed_event.precedence. */
	uint32_t *precedence;
	/* By rank: all events that are queued for it, and the part that is sent in this round. */
	struct buffer *queues, *out;
	/* What this rank has received in this round. */
	struct buffer in;
	size_t queued_bytes;
	/* By precedence: the next received event. The addresses break ties in the heap. */
	const struct routed_event **heads;
	struct heap heap;
};

static int by_trace_class(const void *left, const void *right)
{
	const struct ctf_trace_class *a = *(struct ctf_trace_class *const *)left,
				     *b = *(struct ctf_trace_class *const *)right;

	return ctf_trace_class_compare(a, b) ?: COMPARE(a->index, b->index);
}

static uint32_t *find_precedence(const struct ctf_trace *trace)
{
	struct ctf_trace_class **trace_classes =
		memory_resize(NULL, trace->trace_class_count, sizeof(void *));
	uint32_t *precedence = memory_resize(NULL, trace->trace_class_count, sizeof(*precedence));

	memcpy(trace_classes, trace->trace_classes, trace->trace_class_count * sizeof(void *));
	qsort(trace_classes, trace->trace_class_count, sizeof(void *), by_trace_class);
	for (size_t i = 0; i < trace->trace_class_count; i++)
		precedence[trace_classes[i]->index] = i;
	free(trace_classes);
	return precedence;
}

static struct routed_event *item_at(const struct buffer *queue, size_t offset)
{
	return (struct routed_event *)(void *)(queue->data + offset);
}

static void put_text(struct buffer *queue, const char *text)
{
	buffer_add(queue, text, strlen(text) + 1);
}

static void enqueue_side(struct pairing_exchange *exchange, const struct pairing_entry *entry,
			 int side)
{
	const struct comm *comm = exchange->comm;
	struct pairing *pairing = exchange->pairing;
	bool has_key = entry->has_key[side];
	struct fingerprint key = has_key ? entry->keys[side] : (struct fingerprint){ 0 };
	struct buffer *queue =
		&exchange->queues[has_key ? (key.words[1] >> 32) * comm->size >> 32 : comm->rank];
	size_t start = queue->len;

	buffer_reserve(queue, sizeof(struct routed_event));
	*item_at(queue, start) = (struct routed_event){
		exchange->read_until,
		entry->time,
		key,
		.unknown_conjuncts = entry->unknown_conjuncts,
		.precedence =
			exchange->precedence[entry->event->class->stream_class->trace_class->index],
		side,
		has_key,
		.has_group = entry->has_group
	};
	queue->len += sizeof(struct routed_event);
	put_text(queue, pairing->query->by ? pairing_group_text(pairing, entry) : "");
	put_text(queue, side == TO ? pairing_key_text(pairing, entry) : "");
	buffer_reserve(queue, _Alignof(struct routed_event));
	queue->len = roundup(queue->len, _Alignof(struct routed_event));
	item_at(queue, start)->size = queue->len - start;
	exchange->queued_bytes += queue->len - start;
}

static void read_ahead(struct pairing_exchange *exchange)
{
	/* The rank that holds the horizon back must go on, however much it has queued. */
	size_t byte_limit =
		READ_AHEAD_BYTES +
		(exchange->read_until <= exchange->horizon ? exchange->queued_bytes : 0);
	struct pairing_entry entry;

	for (; exchange->next; exchange->next = ctf_merge_next(exchange->merge)) {
		exchange->read_until =
			MAX(exchange->read_until, MIN(exchange->next->time, END_OF_TIME - 1));
		if (exchange->queued_bytes >= byte_limit)
			return;
		pairing_read(exchange->pairing, exchange->next, &entry);
		for (int side = TO; side >= FROM; side--)
			if (entry.is[side])
				enqueue_side(exchange, &entry, side);
	}
	exchange->read_until = END_OF_TIME;
}

static void send_ready(struct pairing_exchange *exchange)
{
	unsigned int ranks = exchange->comm->size;

	for (unsigned int i = 0; i < ranks; i++) {
		const struct buffer *queue = &exchange->queues[i];
		struct routed_event *last = NULL;
		size_t len = 0;

		for (; len < queue->len && item_at(queue, len)->order_time < exchange->horizon;
		     len += last->size)
			last = item_at(queue, len);
		if (last)
			last->is_last = true;
		exchange->out[i] = (struct buffer){ queue->data, len, len };
	}
	exchange->comm->alltoall(exchange->out, &exchange->in);
	for (unsigned int i = 0; i < ranks; i++) {
		struct buffer *queue = &exchange->queues[i];
		size_t sent = exchange->out[i].len;

		if (sent)
			memmove(queue->data, queue->data + sent, queue->len -= sent);
		exchange->queued_bytes -= sent;
	}
}

static const struct routed_event *next_item(const struct routed_event *item)
{
	return (const void *)((const char *)item + item->size);
}

static struct heap_entry entry_for(struct pairing_exchange *exchange,
				   const struct routed_event *item)
{
	exchange->heads[item->precedence] = item;
	return (struct heap_entry){ item->order_time, &exchange->heads[item->precedence] };
}

static void pair_item(struct pairing *pairing, const struct routed_event *item)
{
	struct pairing_entry entry = { item->time, .has_group = item->has_group,
				       item->unknown_conjuncts, .group = (const char *)(item + 1) };

	entry.is[item->side] = true;
	entry.has_key[item->side] = item->has_key;
	entry.keys[item->side] = item->key;
	entry.key = entry.group + strlen(entry.group) + 1;
	pairing_add(pairing, &entry);
}

static void pair_received(struct pairing_exchange *exchange)
{
	struct heap *heap = &exchange->heap;
	bool is_first = true;

	for (size_t offset = 0; offset < exchange->in.len;) {
		const struct routed_event *item = item_at(&exchange->in, offset);

		if (is_first)
			heap->entries[heap->count++] = entry_for(exchange, item);
		is_first = item->is_last;
		offset += item->size;
	}
	heap_build(heap);
	while (heap->count) {
		const struct routed_event *item =
			*(const struct routed_event **)heap->entries->item;

		pair_item(exchange->pairing, item);
		if (item->is_last)
			heap_remove_first(heap);
		else
			heap_sift_down(heap, 0, entry_for(exchange, next_item(item)));
	}
}

void pairing_exchange_run(struct pairing *pairing, struct ctf_reading *reading)
{
	const struct ctf_trace *trace = reading->trace;
	unsigned int ranks = trace->comm->size;
	struct pairing_exchange exchange = {
		.pairing = pairing,
		.comm = trace->comm,
		.merge = ctf_merge_open(reading),
		.read_until = INT64_MIN,
		.horizon = INT64_MIN,
		.precedence = find_precedence(trace),
		.queues = memory_zalloc(ranks, sizeof(struct buffer)),
		.out = memory_zalloc(ranks, sizeof(struct buffer)),
		.heads = memory_zalloc(trace->trace_class_count, sizeof(void *)),
		.heap.entries = memory_zalloc(ranks, sizeof(struct heap_entry)),
	};

	exchange.next = ctf_merge_next(exchange.merge);
	while (exchange.horizon != END_OF_TIME) {
		read_ahead(&exchange);
		exchange.horizon = comm_min(exchange.comm, exchange.read_until);
		send_ready(&exchange);
		pair_received(&exchange);
	}
	ctf_merge_close(exchange.merge);
	for_each(queue, exchange.queues, ranks)
		buffer_free(queue);
	buffer_free(&exchange.in);
	free(exchange.precedence);
	free(exchange.queues);
	free(exchange.out);
	free(exchange.heads);
	free(exchange.heap.entries);
}
