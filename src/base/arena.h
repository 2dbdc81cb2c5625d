/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Memory that is taken in small pieces, and freed all at once. */

#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

/* Starts as all zeros. */
struct arena {
	struct arena_block *blocks;
	size_t left;
};

/* Returns zeros. */
void *arena_alloc(struct arena *arena, size_t size);
#define arena_new(arena, type) ((type *)arena_alloc(arena, sizeof(type)))

/* Each returns a copy that ends with a NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t len);
char *arena_strdup(struct arena *arena, const char *text);

/* Returns an array with room for one item more than its `count`. Only this may have made it. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

/* Adds an item of zeros to such an array, and returns its address. */
#define arena_push(arena, items, count)                                           \
	((items) = arena_grow(arena, items, count, sizeof(__typeof__(*(items)))), \
	 &(items)[(count)++])

void arena_free(struct arena *arena);

#endif /* BASE_ARENA_H */
