/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* It sorts by the negated weight, so that the largest come first. */

#include "config.h"

#include "view/largest.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "base/memory.h"

bool *mark_largest(const int64_t *weights, size_t stride, size_t count, size_t most)
{
	struct {
		int64_t negated;
		size_t index;
	} *order = memory_resize(NULL, count, sizeof(*order));
	bool *is_kept = memory_zalloc(count, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		order[i].negated = -*(const int64_t *)((const char *)weights + i * stride);
		order[i].index = i;
	}
	if (count > most)
		qsort(order, count, sizeof(*order), by_int64);
	for_each(each, order, MIN(count, most))
		is_kept[each->index] = true;
	free(order);
	return is_kept;
}
