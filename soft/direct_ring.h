/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The memory of a queue that the application accesses itself, under data path direct. */

#ifndef SOFT_DIRECT_RING_H
#define SOFT_DIRECT_RING_H

#include "base.h"

struct soft_direct_ring {
	/* NULL until the ring is mapped. */
	void *entries;
	uint32_t entry_size;
	/* The number of entries, a power of two. */
	uint32_t size;
	/* How many entries the device has read or written. It wraps around. */
	uint32_t position;
};

/* Maps at least `min_size` zeroed entries with the protection `prot`. Returns false on failure. */
bool soft_direct_ring_map(struct soft_direct_ring *ring, uint32_t min_size, uint32_t entry_size,
			  int prot);

/* Does nothing if the ring is not mapped. */
void soft_direct_ring_unmap(struct soft_direct_ring *ring);

/* Returns the entry at the device's position, and advances the position. */
static inline void *soft_direct_ring_next(struct soft_direct_ring *ring)
{
	return (char *)ring->entries + (ring->position++ & (ring->size - 1)) * ring->entry_size;
}

/* Returns whether the device has made an odd number of whole passes over the ring. */
static inline bool soft_direct_ring_odd_pass(const struct soft_direct_ring *ring)
{
	return ring->position & ring->size;
}

#endif /* SOFT_DIRECT_RING_H */
