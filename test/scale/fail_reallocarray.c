/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * When preloaded, makes the allocation of any long array fail. efa-trace first needs such an array
 * in the middle of its work.
 */

#include <stdlib.h>

void *reallocarray(void *memory, size_t count, size_t size)
{
	return count * size > 100000 ? NULL : realloc(memory, count * size);
}
