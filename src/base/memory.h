/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Memory and arrays, for a command that runs briefly: running out of memory ends it. */

#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <string.h>

/* Like realloc(), for `count` items. */
void *memory_resize(void *memory, size_t count, size_t size);
void *memory_zalloc(size_t count, size_t size);
void *memory_copy(const void *memory, size_t size);

/* For whoever finds that another allocator has failed. */
_Noreturn void memory_exhausted(void);

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* Goes through an array, which may be NULL if it is empty. */
#define for_each(item, array, count)                                                          \
	for (__typeof__(&*(array)) item = (array), end_##item = item ? item + (count) : item; \
	     item != end_##item; item++)

/* For a hot path. Where gcc sees memset() of such a size, it uses an instruction that is slow to
 * start. */
static inline void memory_clear(void *memory, size_t size)
{
	__asm__("" : "+r"(size));
	memset(memory, 0, size);
}

#endif /* BASE_MEMORY_H */
