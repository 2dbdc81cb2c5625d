/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Preloaded, it refuses memory for any long array, which efa-trace first needs amid its work. */

#include <stdlib.h>

void *reallocarray(void *memory, size_t count, size_t size)
{
	return count * size > 100000 ? NULL : realloc(memory, count * size);
}
