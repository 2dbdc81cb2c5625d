/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A hash table whose chains are in order of arrival, and can be searched from either end. */

#include "config.h"

#include "analysis/pending_events.h"

#include <stdlib.h>

enum {
	OLDER,
	NEWER
};

/* A node of a bucket's doubly linked list. `next` is by OLDER and NEWER. */
struct pending_node {
	struct fingerprint key;
	struct pending_event event;
	/* Counts the events from 1, in the order of adding. It is 0 in a free node. */
	uint64_t serial;
	uint32_t next[2];
};

/* The oldest and the newest node of a list, by OLDER and NEWER. */
struct pending_bucket {
	uint32_t ends[2];
};

static struct pending_bucket *bucket_of(const struct pending_events *pending,
					struct fingerprint key)
{
	return &pending->buckets[key.words[0] & (pending->capacity - 1)];
}

static void append(struct pending_events *pending, uint32_t index)
{
	struct pending_node *node = &pending->nodes[index];
	struct pending_bucket *bucket = bucket_of(pending, node->key);

	node->next[OLDER] = bucket->ends[NEWER];
	node->next[NEWER] = 0;
	*(node->next[OLDER] ? &pending->nodes[node->next[OLDER]].next[NEWER] :
			      &bucket->ends[OLDER]) = index;
	bucket->ends[NEWER] = index;
}

static void release(struct pending_events *pending, uint32_t index)
{
	struct pending_node *node = &pending->nodes[index];
	struct pending_bucket *bucket = bucket_of(pending, node->key);

	for (int direction = OLDER; direction <= NEWER; direction++)
		*(node->next[direction] ? &pending->nodes[node->next[direction]].next[!direction] :
					  &bucket->ends[direction]) = node->next[!direction];
	node->serial = 0;
	node->next[OLDER] = pending->free;
	pending->free = index;
}

static void grow(struct pending_events *pending)
{
	struct pending_bucket *old = pending->buckets;
	uint32_t old_capacity = pending->capacity;

	pending->capacity = old_capacity ? 2 * old_capacity : 1024;
	pending->nodes =
		memory_resize(pending->nodes, pending->capacity + 1, sizeof(*pending->nodes));
	pending->buckets = memory_zalloc(pending->capacity, sizeof(*old));
	for (uint32_t i = 0; i < old_capacity; i++) {
		for (uint32_t next, index = old[i].ends[OLDER]; index; index = next) {
			next = pending->nodes[index].next[NEWER];
			append(pending, index);
		}
	}
	free(old);
}

static void evict_older_half(struct pending_events *pending)
{
	for (uint32_t index = 1; index <= pending->used; index++) {
		if (pending->nodes[index].serial <= pending->serial - PENDING_EVENTS_MAX / 2) {
			release(pending, index);
			pending->evicted++;
		}
	}
}

void pending_events_add(struct pending_events *pending, struct fingerprint key,
			struct pending_event event)
{
	uint32_t index;

	if (!pending->free && pending->used == PENDING_EVENTS_MAX)
		evict_older_half(pending);
	else if (!pending->free && pending->used == pending->capacity)
		grow(pending);
	index = pending->free ?: ++pending->used;
	if (pending->free)
		pending->free = pending->nodes[index].next[OLDER];
	pending->nodes[index] = (struct pending_node){ key, event, .serial = ++pending->serial };
	append(pending, index);
}

bool pending_events_remove(struct pending_events *pending, struct fingerprint key, bool oldest,
			   struct pending_event *event)
{
	int direction = oldest ? NEWER : OLDER;
	uint32_t index = pending->capacity ? bucket_of(pending, key)->ends[!direction] : 0;

	while (index && memcmp(&pending->nodes[index].key, &key, sizeof(key)) != 0)
		index = pending->nodes[index].next[direction];
	if (!index)
		return false;
	*event = pending->nodes[index].event;
	release(pending, index);
	return true;
}

void pending_events_free(struct pending_events *pending)
{
	free(pending->nodes);
	free(pending->buckets);
}
