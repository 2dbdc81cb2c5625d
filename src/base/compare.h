/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Comparisons, for sorting. */

#ifndef BASE_COMPARE_H
#define BASE_COMPARE_H

#include <stdint.h>

/* -1, 0 or 1. Several keys chain with ?: between them. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For qsort(). */
static inline int by_int64(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

#endif /* BASE_COMPARE_H */
