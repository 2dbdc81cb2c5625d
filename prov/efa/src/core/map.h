/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A map from numbers to objects that hot paths read without a lock. */

#ifndef EFA_TP_MAP_H
#define EFA_TP_MAP_H

#include "core/base.h"

#define EFA_TP_MAP_BITS 12

/* Cells are emptied and filled again, but never unlinked: a reader may be on one. */
struct efa_tp_cell {
	_Atomic uint64_t key;
	void *_Atomic value;
	struct efa_tp_cell *next;
};

struct efa_tp_map {
	struct efa_tp_cell *_Atomic buckets[1 << EFA_TP_MAP_BITS];
};

static inline struct efa_tp_cell *efa_tp_map_find(struct efa_tp_map *map, uint64_t chain,
						  uint64_t key)
{
	struct efa_tp_cell *cell = atomic_load_explicit(
		&map->buckets[efa_tp_hash(chain, EFA_TP_MAP_BITS)], memory_order_acquire);

	while (cell && atomic_load_explicit(&cell->key, memory_order_acquire) != key)
		cell = cell->next;
	return cell;
}

/* Keys are never 0. */
static inline void *efa_tp_map_get(struct efa_tp_map *map, uint64_t key)
{
	struct efa_tp_cell *cell = efa_tp_map_find(map, key, key);

	return cell ? atomic_load_explicit(&cell->value, memory_order_acquire) : NULL;
}

/* Under the setup lock. Adding fails only for lack of memory. */
bool efa_tp_map_put(struct efa_tp_map *map, uint64_t key, void *value);
void *efa_tp_map_take(struct efa_tp_map *map, uint64_t key);

#endif /* EFA_TP_MAP_H */
