/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Exact for a group that is small enough to keep; from a histogram beyond that. */

#include "config.h"

#include "sql/percentile.h"

#include <stdbool.h>
#include <stdlib.h>

#include "analysis/histogram.h"
#include "base/compare.h"
#include "base/text.h"

#define EXACT_MAX (1 << 20)

/* 0.4% of a time since 1970 is months, so such values are counted from the first. */
#define TIMES_FROM (INT64_C(1) << 60)

struct percentile_state {
	struct histogram histogram;
	/* Holds any integer or double as it is. */
	long double *values;
	/* SQLite aligns this structure too little to hold such a number. */
	int64_t base;
	double percent;
	bool has_reals;
};

static void add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct percentile_state *state = sqlite3_aggregate_context(context, sizeof(*state));
	int type = sqlite3_value_numeric_type(arguments[0]),
	    percent_type = sqlite3_value_numeric_type(arguments[1]);
	double percent = sqlite3_value_double(arguments[1]);
	long double value = type == SQLITE_FLOAT ? (long double)sqlite3_value_double(arguments[0]) :
						   (long double)sqlite3_value_int64(arguments[0]);
	uint64_t before;

	(void)count;
	if (!state || type == SQLITE_NULL)
		return;
	before = state->histogram.count;
	if (type > SQLITE_FLOAT || percent_type > SQLITE_FLOAT || percent < 0 || percent > 100 ||
	    (before && percent != state->percent)) {
		sqlite3_result_error(context,
				     "percentile() takes numbers, and one percentage from 0 to 100",
				     -1);
		return;
	}
	state->percent = percent;
	state->has_reals |= type == SQLITE_FLOAT;
	if (!before && type == SQLITE_INTEGER && sqlite3_value_int64(arguments[0]) > TIMES_FROM)
		state->base = sqlite3_value_int64(arguments[0]);
	histogram_add(&state->histogram, (double)(value - state->base));
	if (before >= EXACT_MAX)
		return;
	if (!(before & (before - 1)))
		state->values = memory_resize(state->values, 2 * before, sizeof(*state->values));
	state->values[before] = value;
}

static int ascending(const void *left, const void *right)
{
	const long double *a = left, *b = right;

	return COMPARE(*a, *b);
}

static void finish(sqlite3_context *context)
{
	struct percentile_state *state = sqlite3_aggregate_context(context, 0);
	uint64_t count = state ? state->histogram.count : 0;
	long double result;

	if (!count)
		return;
	if (count <= EXACT_MAX) {
		qsort(state->values, count, sizeof(*state->values), ascending);
		result = state->values[percentile_rank(count, state->percent) - 1];
	} else {
		result = (long double)state->base +
			 histogram_percentile(&state->histogram, state->percent);
	}
	if (state->has_reals || result > INT64_MAX)
		sqlite3_result_double(context, (double)result);
	else
		sqlite3_result_int64(context, (int64_t)result);
	histogram_free(&state->histogram);
	free(state->values);
}

int sql_attach_percentile(sqlite3 *db)
{
	return sqlite3_create_function(db, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
				       NULL, NULL, add, finish);
}
