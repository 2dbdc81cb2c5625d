/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Linear probing, at most half full. Removal shifts later items back, so there are no tombstones.
 */

#include "config.h"

#include "base/hash_table.h"

#include <stdlib.h>

#include "base/memory.h"

static void grow(struct hash_table *table)
{
	struct hash_table old = *table;

	table->capacity = old.capacity ? 2 * old.capacity : 64;
	table->slots = memory_zalloc(table->capacity, sizeof(*table->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].item)
			*hash_table_slot(table, old.slots[i].a, old.slots[i].b) = old.slots[i];
	free(old.slots);
}

void *hash_table_put(struct hash_table *table, uint64_t a, uint64_t b, void *item)
{
	struct hash_slot *slot;
	void *old;

	if (2 * table->count >= table->capacity)
		grow(table);
	slot = hash_table_slot(table, a, b);
	old = slot->item;
	table->count += !old;
	*slot = (struct hash_slot){ a, b, item };
	return old;
}

void *hash_table_remove(struct hash_table *table, uint64_t a, uint64_t b)
{
	struct hash_slot *slots = table->slots,
			 *slot = table->count ? hash_table_slot(table, a, b) : NULL;
	size_t mask = table->capacity - 1, gap;
	void *item = slot ? slot->item : NULL;

	if (!item)
		return NULL;
	gap = slot - slots;
	for (size_t at = (gap + 1) & mask; slots[at].item; at = (at + 1) & mask) {
		if (((at - hash_table_bucket(table, slots[at].a, slots[at].b)) & mask) >=
		    ((at - gap) & mask)) {
			slots[gap] = slots[at];
			gap = at;
		}
	}
	slots[gap].item = NULL;
	table->count--;
	return item;
}

void *hash_table_next(const struct hash_table *table, size_t *at)
{
	while (*at < table->capacity)
		if (table->slots[(*at)++].item)
			return table->slots[*at - 1].item;
	return NULL;
}

void *hash_table_sorted(const struct hash_table *table,
			int (*order)(const void *, const void *, void *), void *arg)
{
	void **items = memory_zalloc(table->count + 1, sizeof(void *));

	for (size_t i = 0, at = 0; i < table->count; i++)
		items[i] = hash_table_next(table, &at);
	qsort_r(items, table->count, sizeof(void *), order, arg);
	return items;
}

void hash_table_free(struct hash_table *table, void (*free_item)(void *item))
{
	for (size_t i = 0; free_item && i < table->capacity; i++)
		if (table->slots[i].item)
			free_item(table->slots[i].item);
	free(table->slots);
	*table = (struct hash_table){ 0 };
}
