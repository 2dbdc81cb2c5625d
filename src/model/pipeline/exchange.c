/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Items stay in their producer's buffer, and each consumer scans all buffers for its own keys. An
 * item for another rank is sent only in the round in which it is consumed. So a producer's backlog
 * shows how far it is ahead of the others.
 */

#include "config.h"

#include "model/pipeline/exchange.h"

#include <stdlib.h>

#include "base/heap.h"
#include "base/memory.h"
#include "base/parallel.h"

/* How many items ahead a consumer prefetches. They were written on another core. */
#define PREFETCH_DISTANCE 16

struct producer {
	/* The items of earlier rounds, which consumers read; and those of this round. */
	struct buffer ready, fresh;
	char padding[CACHE_LINE];
};

/* A consumer's position in one producer's ready items. */
struct exchange_cursor {
	const char *item, *end;
};

struct consumer {
	/* Each has one element for each producer. */
	struct exchange_cursor *cursors;
	struct heap_entry *entries;
};

struct exchange {
	const struct exchange_class *class;
	const void *arg;
	const struct comm *comm;
	struct producer *producers;
	struct consumer *consumers;
	size_t producer_count, consumer_count;
	/* In this round, consumers take the items that are earlier. */
	int64_t horizon;
	/* By rank: the items for it, each after its producer's number; and views of those bytes. */
	struct packer *outgoing;
	struct buffer *send_buffers;
	struct buffer incoming;
};

static int64_t time_of(const char *item)
{
	return *(const int64_t *)(const void *)item;
}

struct exchange *exchange_open(const struct exchange_class *class, const void *arg,
			       const struct comm *comm, size_t producers, size_t consumers)
{
	struct exchange *exchange = memory_zalloc(1, sizeof(*exchange));

	*exchange = (struct exchange){
		.class = class,
		.arg = arg,
		.comm = comm,
		.producers = memory_zalloc(producers, sizeof(struct producer)),
		.consumers = memory_zalloc(consumers, sizeof(struct consumer)),
		.producer_count = producers,
		.consumer_count = consumers,
		.outgoing = memory_zalloc(comm->size, sizeof(struct packer)),
		.send_buffers = memory_zalloc(comm->size, sizeof(struct buffer)),
	};
	for_each(consumer, exchange->consumers, consumers) {
		consumer->cursors = memory_zalloc(producers, sizeof(*consumer->cursors));
		consumer->entries = memory_zalloc(producers, sizeof(*consumer->entries));
	}
	return exchange;
}

struct buffer *exchange_output(struct exchange *exchange, size_t producer)
{
	return &exchange->producers[producer].fresh;
}

size_t exchange_backlog(const struct exchange *exchange, size_t producer)
{
	return exchange->producers[producer].ready.len / exchange->class->item_size;
}

/* Moves the cursor on to the consumer's next item in this round. Returns false if there is none. */
static bool find_own(const struct exchange *exchange, size_t consumer,
		     struct exchange_cursor *cursor)
{
	for (; cursor->item < cursor->end && time_of(cursor->item) < exchange->horizon;
	     cursor->item += exchange->class->item_size) {
		uint64_t key;

		if (exchange->consumer_count == 1)
			return true;
		key = exchange->class->key_of(cursor->item);
		if (key == EXCHANGE_BROADCAST || key % exchange->consumer_count == consumer)
			return true;
	}
	return false;
}

void exchange_consume(struct exchange *exchange, size_t consumer,
		      void (*take)(void *state, const void *item), void *state)
{
	struct heap heap = { .entries = exchange->consumers[consumer].entries };
	size_t size = exchange->class->item_size;

	for (size_t i = 0; i < exchange->producer_count; i++) {
		const struct buffer *ready = &exchange->producers[i].ready;
		struct exchange_cursor *cursor = &exchange->consumers[consumer].cursors[i];

		if (!ready->len)
			continue;
		*cursor = (struct exchange_cursor){ ready->data, ready->data + ready->len };
		if (find_own(exchange, consumer, cursor))
			heap.entries[heap.count++] =
				(struct heap_entry){ time_of(cursor->item), cursor };
	}
	heap_build(&heap);
	while (heap.count) {
		struct exchange_cursor *cursor = heap.entries->item;
		uintptr_t ahead = (uintptr_t)cursor->item + PREFETCH_DISTANCE * size;

		__builtin_prefetch((const void *)ahead, 1);
		__builtin_prefetch((const void *)(ahead + 64), 1);
		take(state, cursor->item);
		cursor->item += size;
		if (!find_own(exchange, consumer, cursor))
			heap_remove_first(&heap);
		else if (heap.count > 1)
			heap_replace_first(&heap, time_of(cursor->item), cursor);
	}
}

/* Drops the items that the last round consumed, and appends those that it produced. */
static void recycle(const struct exchange *exchange, struct producer *producer)
{
	struct buffer *ready = &producer->ready, *fresh = &producer->fresh, spare = *ready;
	size_t size = exchange->class->item_size, kept = 0;

	while (kept < ready->len &&
	       time_of(ready->data + ready->len - kept - size) >= exchange->horizon)
		kept += size;
	if (kept) {
		memmove(ready->data, ready->data + ready->len - kept, kept);
		ready->len = kept;
		if (fresh->len)
			buffer_add(ready, fresh->data, fresh->len);
	} else {
		*ready = *fresh;
		*fresh = spare;
	}
	fresh->len = 0;
}

static void pack_item(const struct exchange *exchange, struct packer *packer, void *item)
{
	pack_bytes(packer, item, exchange->class->item_size);
	if (exchange->class->pack_pointers)
		exchange->class->pack_pointers(packer, exchange->arg, item);
}

/*
 * Packs the item for each other rank that must get it. Returns whether this rank consumes it too.
 */
static bool route_item(struct exchange *exchange, uint32_t producer, void *item)
{
	const struct comm *comm = exchange->comm;
	uint64_t key = exchange->class->key_of(item);
	bool is_broadcast = key == EXCHANGE_BROADCAST;
	unsigned int first = is_broadcast ? 0 : exchange->class->rank_of(exchange->arg, key);

	for (unsigned int rank = first; rank < (is_broadcast ? comm->size : first + 1); rank++) {
		if (rank == comm->rank)
			continue;
		pack_value(&exchange->outgoing[rank], producer);
		pack_item(exchange, &exchange->outgoing[rank], item);
	}
	return is_broadcast || first == comm->rank;
}

/* Takes this round's items for other ranks out of a producer's buffer. */
static void collect(struct exchange *exchange, uint32_t producer)
{
	struct buffer *ready = &exchange->producers[producer].ready;
	size_t size = exchange->class->item_size, from = 0, to = 0;

	for (; from < ready->len && time_of(ready->data + from) < exchange->horizon; from += size) {
		if (!route_item(exchange, producer, ready->data + from))
			continue;
		if (to != from)
			memcpy(ready->data + to, ready->data + from, size);
		to += size;
	}
	if (to != from)
		memmove(ready->data + to, ready->data + from, ready->len - from);
	ready->len -= from - to;
}

/* A received item joins the buffer of its producer, which on this rank holds nothing else. */
static void send_and_receive(struct exchange *exchange)
{
	size_t size = exchange->class->item_size;
	struct buffer *incoming = &exchange->incoming;
	struct packer packer;

	for (unsigned int rank = 0; rank < exchange->comm->size; rank++) {
		exchange->send_buffers[rank] = exchange->outgoing[rank].out;
		exchange->outgoing[rank].out.len = 0;
	}
	exchange->comm->alltoall(exchange->send_buffers, incoming);
	packer = (struct packer){ .in = buffer_text(incoming) };
	while (packer.in < incoming->data + incoming->len) {
		uint32_t producer = 0;
		struct buffer *ready;

		pack_value(&packer, producer);
		ready = &exchange->producers[producer].ready;
		pack_item(exchange, &packer, buffer_reserve(ready, size));
		ready->len += size;
	}
}

void exchange_advance(struct exchange *exchange, int64_t horizon)
{
	for_each(producer, exchange->producers, exchange->producer_count)
		recycle(exchange, producer);
	exchange->horizon = horizon;
	if (exchange->comm->size == 1)
		return;
	for (size_t i = 0; i < exchange->producer_count; i++)
		collect(exchange, i);
	send_and_receive(exchange);
}

void exchange_close(struct exchange *exchange)
{
	for_each(producer, exchange->producers, exchange->producer_count) {
		buffer_free(&producer->ready);
		buffer_free(&producer->fresh);
	}
	for_each(consumer, exchange->consumers, exchange->consumer_count) {
		free(consumer->cursors);
		free(consumer->entries);
	}
	for_each(packer, exchange->outgoing, exchange->comm->size)
		buffer_free(&packer->out);
	buffer_free(&exchange->incoming);
	free(exchange->producers);
	free(exchange->consumers);
	free(exchange->outgoing);
	free(exchange->send_buffers);
	free(exchange);
}
