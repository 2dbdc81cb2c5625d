/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The result is exact for a group that is small enough to keep, and else from a histogram. */

#include "config.h"

#include "sql/percentile.h"

#include <math.h>
#include <stdlib.h>

#include "base/compare.h"
#include "base/histogram.h"
#include "base/memory.h"

/* The most values that are kept for an exact result. */
#define EXACT_MAX (1 << 20)

/* 0.4% of a time since 1970 is months. So values above this are taken relative to the first. */
#define TIMESTAMP_MIN (INT64_C(1) << 60)

/* The state of one group. */
struct percentile_state {
	/* The values, less `base`. */
	struct histogram histogram;
	/* The extremes of what the histogram holds. */
	double min, max;
	/* The first EXACT_MAX values. A long double holds any integer or double exactly. */
	long double *values;
	/* The first value if it is a timestamp, and else 0. */
	int64_t base;
	double percent;
	bool has_reals;
};

/* SQLite's own memory is not aligned enough for the state, and so holds only a pointer to it. */
static struct percentile_state *get_state(sqlite3_context *context)
{
	struct percentile_state **state = sqlite3_aggregate_context(context, sizeof(void *));

	if (state && !*state)
		*state = memory_zalloc(1, sizeof(**state));
	return state ? *state : NULL;
}

static void add_to_histogram(struct percentile_state *state, double value)
{
	if (!state->histogram.count || value < state->min)
		state->min = value;
	if (!state->histogram.count || value > state->max)
		state->max = value;
	histogram_add_real(&state->histogram, value);
}

static void add_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
	struct percentile_state *state = get_state(context);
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
	if (!before && type == SQLITE_INTEGER && sqlite3_value_int64(arguments[0]) > TIMESTAMP_MIN)
		state->base = sqlite3_value_int64(arguments[0]);
	add_to_histogram(state, (double)(value - state->base));
	if (before >= EXACT_MAX)
		return;
	/* The array doubles whenever the count reaches a power of two. */
	if (!(before & (before - 1)))
		state->values = memory_resize(state->values, 2 * before, sizeof(*state->values));
	state->values[before] = value;
}

static int ascending(const void *left, const void *right)
{
	const long double *a = left, *b = right;

	return COMPARE(*a, *b);
}

static long double find_percentile(struct percentile_state *state)
{
	uint64_t count = state->histogram.count, rank = percentile_rank(count, state->percent);
	double middle;

	if (count <= EXACT_MAX) {
		qsort(state->values, count, sizeof(*state->values), ascending);
		return state->values[rank - 1];
	}
	if (rank == 1 || rank == count)
		return (long double)state->base + (rank == 1 ? state->min : state->max);
	middle = histogram_real_at(&state->histogram, rank);
	return (long double)state->base + fmax(state->min, fmin(middle, state->max));
}

static void finish(sqlite3_context *context)
{
	struct percentile_state *state = get_state(context);

	if (!state)
		return;
	if (state->histogram.count) {
		long double result = find_percentile(state);

		if (state->has_reals || result > INT64_MAX)
			sqlite3_result_double(context, (double)result);
		else
			sqlite3_result_int64(context, (int64_t)result);
	}
	histogram_free(&state->histogram);
	free(state->values);
	free(state);
}

int sql_attach_percentile(sqlite3 *db)
{
	return sqlite3_create_function(db, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
				       NULL, NULL, add_value, finish);
}
