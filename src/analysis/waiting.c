/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A hash table whose chains are in order of arrival, and can be searched from either end. */

#include "config.h"

#include "analysis/waiting.h"

#include <stdlib.h>

enum {
	OLDER,
	NEWER
};

/* Index 0 is no node. */
struct waiting_node {
	struct fingerprint key;
	struct waiter waiter;
	/* 0 while it is free. */
	uint64_t serial;
	uint32_t next[2];
};

/* The last node in each direction. */
struct waiting_bucket {
	uint32_t ends[2];
};

static struct waiting_bucket *bucket_of(const struct waiting *waiting, struct fingerprint key)
{
	return &waiting->buckets[key.words[0] & (waiting->room - 1)];
}

static void append(struct waiting *waiting, uint32_t index)
{
	struct waiting_node *node = &waiting->nodes[index];
	struct waiting_bucket *bucket = bucket_of(waiting, node->key);

	node->next[OLDER] = bucket->ends[NEWER];
	node->next[NEWER] = 0;
	*(node->next[OLDER] ? &waiting->nodes[node->next[OLDER]].next[NEWER] :
			      &bucket->ends[OLDER]) = index;
	bucket->ends[NEWER] = index;
}

static void release(struct waiting *waiting, uint32_t index)
{
	struct waiting_node *node = &waiting->nodes[index];
	struct waiting_bucket *bucket = bucket_of(waiting, node->key);

	for (int way = OLDER; way <= NEWER; way++)
		*(node->next[way] ? &waiting->nodes[node->next[way]].next[!way] :
				    &bucket->ends[way]) = node->next[!way];
	node->serial = 0;
	node->next[OLDER] = waiting->free;
	waiting->free = index;
}

static void grow(struct waiting *waiting)
{
	struct waiting_bucket *old = waiting->buckets;
	uint32_t old_room = waiting->room;

	waiting->room = old_room ? 2 * old_room : 1024;
	waiting->nodes = memory_resize(waiting->nodes, waiting->room + 1, sizeof(*waiting->nodes));
	waiting->buckets = memory_zalloc(waiting->room, sizeof(*old));
	for (uint32_t i = 0; i < old_room; i++) {
		for (uint32_t next, index = old[i].ends[OLDER]; index; index = next) {
			next = waiting->nodes[index].next[NEWER];
			append(waiting, index);
		}
	}
	free(old);
}

static void give_up_older(struct waiting *waiting)
{
	for (uint32_t index = 1; index <= waiting->used; index++) {
		if (waiting->nodes[index].serial <= waiting->serial - WAITING_MAX / 2) {
			release(waiting, index);
			waiting->given_up++;
		}
	}
}

void waiting_add(struct waiting *waiting, struct fingerprint key, struct waiter waiter)
{
	uint32_t index;

	if (!waiting->free && waiting->used == WAITING_MAX)
		give_up_older(waiting);
	else if (!waiting->free && waiting->used == waiting->room)
		grow(waiting);
	index = waiting->free ?: ++waiting->used;
	if (waiting->free)
		waiting->free = waiting->nodes[index].next[OLDER];
	waiting->nodes[index] = (struct waiting_node){ key, waiter, .serial = ++waiting->serial };
	append(waiting, index);
}

bool waiting_take(struct waiting *waiting, struct fingerprint key, bool oldest,
		  struct waiter *waiter)
{
	int way = oldest ? NEWER : OLDER;
	uint32_t index = waiting->room ? bucket_of(waiting, key)->ends[!way] : 0;

	while (index && memcmp(&waiting->nodes[index].key, &key, sizeof(key)) != 0)
		index = waiting->nodes[index].next[way];
	if (!index)
		return false;
	*waiter = waiting->nodes[index].waiter;
	release(waiting, index);
	return true;
}

void waiting_free(struct waiting *waiting)
{
	free(waiting->nodes);
	free(waiting->buckets);
}
