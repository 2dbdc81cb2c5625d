/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A list of blocks. Each block is allocated from its end downwards. */

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define BLOCK_SIZE 16384
#define ALIGNMENT 8

struct arena_block {
	struct arena_block *next;
	_Alignas(ALIGNMENT) char data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + ALIGNMENT - 1) & -ALIGNMENT;
	if (!arena->blocks || size > arena->left) {
		size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
		struct arena_block *block = memory_resize(NULL, 1, sizeof(*block) + capacity);

		block->next = arena->blocks;
		*arena = (struct arena){ block, capacity };
	}
	arena->left -= size;
	return memset(arena->blocks->data + arena->left, 0, size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t len)
{
	return memcpy(arena_alloc(arena, len + 1), text, len);
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_strndup(arena, text, strlen(text));
}

/* The capacity is `count` rounded up to a power of two, so it need not be stored. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
	void *larger;

	if (count & (count - 1))
		return items;
	larger = arena_alloc(arena, (count ? 2 * count : 1) * size);
	return count ? memcpy(larger, items, count * size) : larger;
}

void arena_free(struct arena *arena)
{
	for (struct arena_block *next; arena->blocks; arena->blocks = next) {
		next = arena->blocks->next;
		free(arena->blocks);
	}
}
