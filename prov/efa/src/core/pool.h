/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A free list of objects that are reused but never freed. If one thread polls a shared CQ while
 * another closes an endpoint, the first reads stale numbers at worst, and never freed memory.
 */

#ifndef EFA_TP_CORE_POOL_H
#define EFA_TP_CORE_POOL_H

#include <stdlib.h>
#include <string.h>

#include "core/base.h"

#define EFA_TP_CACHE_LINE 64

/* Both the head of a pool and the first member of each pooled object. Under the setup lock. */
struct efa_tp_pool {
	struct efa_tp_pool *next;
};

/* Returns a used object with its old contents, or a zeroed new one, or NULL for lack of memory. */
static inline void *efa_tp_pool_get(struct efa_tp_pool *pool, size_t size)
{
	void *object = pool->next;

	if (object) {
		pool->next = pool->next->next;
		return object;
	}
	size = (size + EFA_TP_CACHE_LINE - 1) / EFA_TP_CACHE_LINE * EFA_TP_CACHE_LINE;
	object = aligned_alloc(EFA_TP_CACHE_LINE, size);
	return object ? memset(object, 0, size) : NULL;
}

static inline void efa_tp_pool_put(struct efa_tp_pool *pool, struct efa_tp_pool *object)
{
	object->next = pool->next;
	pool->next = object;
}

#endif /* EFA_TP_CORE_POOL_H */
