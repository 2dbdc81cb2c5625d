/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A binary min-heap keyed by time, for merging sequences that are each in time order. */

#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All items must be in one array: their addresses break ties between equal times. */
struct heap_entry {
	int64_t time;
	void *item;
};

struct heap {
	struct heap_entry *entries;
	size_t count;
};

static inline bool heap_is_before(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->time < b->time || (a->time == b->time && a->item < b->item);
}

/* Stores `entry` at `index`, or further down if the heap order requires. */
static inline void heap_sift_down(struct heap *heap, size_t index, struct heap_entry entry)
{
	struct heap_entry *entries = heap->entries;

	for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
		child += child + 1 < heap->count &&
			 heap_is_before(&entries[child + 1], &entries[child]);
		if (heap_is_before(&entry, &entries[child]))
			break;
		entries[index] = entries[child];
	}
	entries[index] = entry;
}

/* Turns unordered entries into a heap. */
static inline void heap_build(struct heap *heap)
{
	for (size_t i = heap->count / 2; i--;)
		heap_sift_down(heap, i, heap->entries[i]);
}

static inline void heap_replace_first(struct heap *heap, int64_t time, void *item)
{
	heap_sift_down(heap, 0, (struct heap_entry){ time, item });
}

static inline void heap_remove_first(struct heap *heap)
{
	heap->count--;
	heap_sift_down(heap, 0, heap->entries[heap->count]);
}

#endif /* BASE_HEAP_H */
