/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of the C library's allocator. */

#include "config.h"

#include "base/memory.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>

/* Several threads may run out of memory at once, and only one may call exit(). */
void memory_exhausted(void)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&first);
	errx(EXIT_FAILURE, "out of memory");
}

void *memory_resize(void *memory, size_t count, size_t size)
{
	memory = reallocarray(memory, count ?: 1, size);
	if (!memory)
		memory_exhausted();
	return memory;
}

void *memory_zalloc(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size);

	if (!memory)
		memory_exhausted();
	return memory;
}

void *memory_copy(const void *memory, size_t size)
{
	return memcpy(memory_resize(NULL, size, 1), memory, size);
}
