/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Maps and unmaps the rings of data path direct. */

#include "direct_ring.h"

#include <sys/mman.h>

/* The mapping is private, so a forked child cannot post to its parent's queues. */
bool soft_direct_ring_map(struct soft_direct_ring *ring, uint32_t min_size, uint32_t entry_size,
			  int prot)
{
	uint32_t size = 1;
	void *entries;

	while (size < min_size)
		size *= 2;
	entries = mmap(NULL, (size_t)size * entry_size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (entries == MAP_FAILED)
		return false;
	*ring = (struct soft_direct_ring){ entries, entry_size, size, 0 };
	return true;
}

void soft_direct_ring_unmap(struct soft_direct_ring *ring)
{
	if (ring->entries)
		munmap(ring->entries, (size_t)ring->size * ring->entry_size);
}
