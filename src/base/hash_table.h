/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A hash table from a key of two 64-bit words to a non-NULL pointer. It supports removal. */

#ifndef BASE_HASH_TABLE_H
#define BASE_HASH_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Zero-initialise before use. A slot whose item is NULL is free. */
struct hash_table {
	struct hash_slot {
		uint64_t a, b;
		void *item;
	} * slots;
	size_t capacity, count;
};

static inline size_t hash_table_bucket(const struct hash_table *table, uint64_t a, uint64_t b)
{
	uint64_t hash = a * 0x9e3779b97f4a7c15 + b;

	return ((hash ^ hash >> 32) * 0xd6e8feb86659fd93 >> 32) & (table->capacity - 1);
}

/* Returns the key's slot, or the free slot where it would go. The table must have a free slot. */
static inline struct hash_slot *hash_table_slot(const struct hash_table *table, uint64_t a,
						uint64_t b)
{
	for (size_t at = hash_table_bucket(table, a, b);; at = (at + 1) & (table->capacity - 1)) {
		struct hash_slot *slot = &table->slots[at];

		if (!slot->item || (slot->a == a && slot->b == b))
			return slot;
	}
}

static inline void *hash_table_get(const struct hash_table *table, uint64_t a, uint64_t b)
{
	return table->count ? hash_table_slot(table, a, b)->item : NULL;
}

/* Each returns the key's previous item, or NULL. */
void *hash_table_put(struct hash_table *table, uint64_t a, uint64_t b, void *item);
void *hash_table_remove(struct hash_table *table, uint64_t a, uint64_t b);

/* Iterates: returns the next item, or NULL. Start with `*at` 0, and do not modify the table. */
void *hash_table_next(const struct hash_table *table, size_t *at);

/*
 * Returns a sorted, NULL-terminated array of the items, which the caller frees. As with qsort_r(),
 * `order` receives pointers to the array's elements.
 */
void *hash_table_sorted(const struct hash_table *table,
			int (*order)(const void *, const void *, void *), void *arg);

/* Frees the table. Unless `free_item` is NULL, it is first called on each item. */
void hash_table_free(struct hash_table *table, void (*free_item)(void *item));

#endif /* BASE_HASH_TABLE_H */
