/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Allocation and array helpers. The allocators never return NULL: they exit on failure. */

#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <string.h>

/* Like realloc(), for `count` items. */
void *memory_resize(void *memory, size_t count, size_t size);
void *memory_zalloc(size_t count, size_t size);
void *memory_copy(const void *memory, size_t size);

/* Exits with "out of memory". Call it when another allocator fails. */
_Noreturn void memory_exhausted(void);

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* Iterates with a pointer to each element. An empty array may be NULL. */
#define for_each(item, array, count)                                                          \
	for (__typeof__(&*(array)) item = (array), end_##item = item ? item + (count) : item; \
	     item != end_##item; item++)

/*
 * memset() for hot paths. It hides the size from gcc, which would otherwise inline a string
 * instruction with a high startup cost.
 */
static inline void memory_clear(void *memory, size_t size)
{
	__asm__("" : "+r"(size));
	memset(memory, 0, size);
}

#endif /* BASE_MEMORY_H */
