/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The median, for comparing a rank or a NIC with its peers. */

#ifndef DOCTOR_STATE_MEDIAN_H
#define DOCTOR_STATE_MEDIAN_H

#include <stdlib.h>

#include "base/compare.h"

/*
 * Both sort `values`, and return 0 if there are none. With an even count they return one of the two
 * middle values, so that the norm is still that of the sound ranks if half of all ranks are slow.
 */
static inline int64_t low_median(int64_t *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_int64);
	return count ? values[(count - 1) / 2] : 0;
}

static inline int64_t high_median(int64_t *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_int64);
	return count ? values[count / 2] : 0;
}

#endif /* DOCTOR_STATE_MEDIAN_H */
