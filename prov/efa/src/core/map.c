/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Insertion and removal. Lookup is inline, in map.h. */

#include "core/map.h"

#include <stdlib.h>

bool efa_tp_map_put(struct efa_tp_map *map, uint64_t key, void *value)
{
	struct efa_tp_map_node *_Atomic *bucket = &map->buckets[efa_tp_hash(key, EFA_TP_MAP_BITS)];
	struct efa_tp_map_node *node = efa_tp_map_find(map, key, key);

	if (!node)
		node = efa_tp_map_find(map, key, 0);
	if (!node) {
		node = calloc(1, sizeof(*node));
		if (!node)
			return false;
		node->next = *bucket;
		*bucket = node;
	}
	node->value = value;
	node->key = key;
	return true;
}

void *efa_tp_map_remove(struct efa_tp_map *map, uint64_t key)
{
	struct efa_tp_map_node *node = efa_tp_map_find(map, key, key);

	if (!node)
		return NULL;
	node->key = 0;
	return atomic_exchange(&node->value, NULL);
}
