/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A hash map from nonzero 64-bit keys to pointers, which hot paths read without a lock. */

#ifndef EFA_TP_CORE_MAP_H
#define EFA_TP_CORE_MAP_H

#include "core/base.h"

#define EFA_TP_MAP_BITS 12

/* A removed node gets key 0 and is reused. It is never unlinked, since a reader may be on it. */
struct efa_tp_map_node {
	_Atomic uint64_t key;
	void *_Atomic value;
	struct efa_tp_map_node *next;
};

struct efa_tp_map {
	struct efa_tp_map_node *_Atomic buckets[1 << EFA_TP_MAP_BITS];
};

/* Searches the bucket of `bucket_key` for `key`. Key 0 finds a free node. */
static inline struct efa_tp_map_node *efa_tp_map_find(struct efa_tp_map *map, uint64_t bucket_key,
						      uint64_t key)
{
	struct efa_tp_map_node *node = atomic_load_explicit(
		&map->buckets[efa_tp_hash(bucket_key, EFA_TP_MAP_BITS)], memory_order_acquire);

	while (node && atomic_load_explicit(&node->key, memory_order_acquire) != key)
		node = node->next;
	return node;
}

/* Returns the value of `key`, or NULL. */
static inline void *efa_tp_map_get(struct efa_tp_map *map, uint64_t key)
{
	struct efa_tp_map_node *node = efa_tp_map_find(map, key, key);

	return node ? atomic_load_explicit(&node->value, memory_order_acquire) : NULL;
}

/* Adds or replaces a value. Returns false for lack of memory. Call with the setup lock held. */
bool efa_tp_map_put(struct efa_tp_map *map, uint64_t key, void *value);

/* Removes `key` and returns its value, or NULL. Call with the setup lock held. */
void *efa_tp_map_remove(struct efa_tp_map *map, uint64_t key);

#endif /* EFA_TP_CORE_MAP_H */
