/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An arena allocator: many small allocations that are freed together. */

#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

/* Zero-initialise before use. */
struct arena {
	struct arena_block *blocks;
	/* The free bytes in the newest block. */
	size_t left;
};

/* Returns zeroed memory. */
void *arena_alloc(struct arena *arena, size_t size);
#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/* Each returns a null-terminated copy. */
char *arena_strndup(struct arena *arena, const char *text, size_t len);
char *arena_strdup(struct arena *arena, const char *text);

/* Returns the array with room for `count` + 1 items. `items` must come from this function. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Appends a zeroed item to an array of arena_grow(), and returns its address. Items may move. */
#define arena_push(arena, items, count)                                           \
	((items) = arena_grow(arena, items, count, sizeof(__typeof__(*(items)))), \
	 &(items)[(count)++])

void arena_free(struct arena *arena);

#endif /* BASE_ARENA_H */
