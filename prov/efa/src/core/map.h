/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A map from numbers to objects that hot paths read without a lock. */

#ifndef EFA_TP_CORE_MAP_H
#define EFA_TP_CORE_MAP_H

#include "core/base.h"

#define EFA_TP_MAP_BITS 12

/* Cells are emptied and filled again, but never unlinked: a reader may be on one. */
struct efa_tp_map_node {
	_Atomic uint64_t key;
	void *_Atomic value;
	struct efa_tp_map_node *next;
};

struct efa_tp_map {
	struct efa_tp_map_node *_Atomic buckets[1 << EFA_TP_MAP_BITS];
};

static inline struct efa_tp_map_node *efa_tp_map_find(struct efa_tp_map *map, uint64_t bucket_key,
						      uint64_t key)
{
	struct efa_tp_map_node *node = atomic_load_explicit(
		&map->buckets[efa_tp_hash(bucket_key, EFA_TP_MAP_BITS)], memory_order_acquire);

	while (node && atomic_load_explicit(&node->key, memory_order_acquire) != key)
		node = node->next;
	return node;
}

/* Keys are never 0. */
static inline void *efa_tp_map_get(struct efa_tp_map *map, uint64_t key)
{
	struct efa_tp_map_node *node = efa_tp_map_find(map, key, key);

	return node ? atomic_load_explicit(&node->value, memory_order_acquire) : NULL;
}

/* Under the setup lock. Adding fails only for lack of memory. */
bool efa_tp_map_put(struct efa_tp_map *map, uint64_t key, void *value);
void *efa_tp_map_remove(struct efa_tp_map *map, uint64_t key);

#endif /* EFA_TP_CORE_MAP_H */
