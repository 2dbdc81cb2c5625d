/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Objects that are reused but never freed. A thread that is polling a shared
 * queue while another closes an endpoint then reads stale numbers at worst.
 */

#ifndef EFA_TP_CORE_POOL_H
#define EFA_TP_CORE_POOL_H

#include <stdlib.h>
#include <string.h>

#include "core/base.h"

#define EFA_TP_CACHE_LINE 64

/* The first member of a pooled object, and the head of its pool. Under the setup lock. */
struct efa_tp_pool {
	struct efa_tp_pool *next;
};

/* Returns a used object as it was left, a zeroed new one, or NULL. */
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
