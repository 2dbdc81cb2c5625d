/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A full table drops its most distant tier. The page's start is in focus, so that begins early. */

#include "config.h"

#include "view/detail_table.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "view/page_json.h"

#define STEP_BITS 4
#define STEPS (1 << STEP_BITS)

/*
 * A row that lasts 1/LONG_PART of the page's time counts as that far from a time in focus. Longer
 * rows count as nearer.
 */
#define LONG_PART 1000.0

static unsigned int tier_at(uint64_t distance)
{
	unsigned int shift = distance < STEPS ? 0 : 63 - STEP_BITS - __builtin_clzll(distance);

	return 1 + shift * STEPS + (distance >> shift);
}

static int64_t least_distance(unsigned int tier)
{
	unsigned int step = tier - 1;

	return step < STEPS ? step : (int64_t)(STEPS + step % STEPS) << (step / STEPS - 1);
}

/* Converts a row's duration to the distance that it counts as, or such a distance back. */
static int64_t invert_duration(const struct detail_table *detail, int64_t ns)
{
	double part = (double)detail->focus->span / LONG_PART;

	return (int64_t)fmin(part * part / (double)MAX(ns, 1), 0x1p62);
}

unsigned int detail_table_tier(const struct detail_table *detail, int64_t begin, int64_t end)
{
	int64_t distance = detail->keeps_long ? invert_duration(detail, end - begin) : INT64_MAX;

	for_each(time, detail->focus->each, detail->focus->count) {
		distance = MIN(distance, MAX(begin - *time, *time - end));
		if (*time >= begin)
			break;
	}
	return tier_at(MAX(distance, 0));
}

/* The rows of TIER_CHOSEN may take twice the limit, since they matter most. */
static void trim(struct detail_table *detail, size_t max_bytes)
{
	while (detail->bytes > max_bytes &&
	       (detail->dropped < TIERS - 1 || detail->bytes > 2 * max_bytes)) {
		struct buffer *tier = &detail->tiers[TIERS - ++detail->dropped];

		detail->bytes -= tier->len;
		buffer_free(tier);
	}
}

struct json *detail_row_begin(struct detail_row *row)
{
	row->text.len = 0;
	row->json = page_json(&row->text);
	json_begin_array(&row->json);
	return &row->json;
}

void detail_table_add(struct detail_table *detail, unsigned int tier, struct detail_row *row)
{
	json_end_array(&row->json);
	json_separate(&row->json);
	pthread_mutex_lock(&detail->lock);
	if (detail_table_wants(detail, tier)) {
		buffer_add(&detail->tiers[tier], row->text.data, row->text.len);
		detail->bytes += row->text.len;
		trim(detail, detail->max_bytes);
	}
	pthread_mutex_unlock(&detail->lock);
}

static int smallest_first(const void *left, const void *right)
{
	const struct detail_table *a = *(struct detail_table *const *)left,
				  *b = *(struct detail_table *const *)right;

	return COMPARE(a->bytes, b->bytes) ?: strcmp(a->name, b->name);
}

void detail_tables_fit(struct detail_table **details, size_t count, size_t max_bytes)
{
	qsort(details, count, sizeof(void *), smallest_first);
	for (size_t i = 0; i < count; i++) {
		trim(details[i], max_bytes / (count - i));
		max_bytes -= MIN(max_bytes, details[i]->bytes);
	}
}

/* The table has every row that comes within `reach` of a time in focus, or lasts over `longest`. */
void detail_table_put(struct detail_table *detail, struct json *out)
{
	unsigned int kept = TIERS - detail->dropped;
	int64_t beyond = detail->dropped && kept ? least_distance(kept) : 0;

	page_table_begin(out, detail->name, detail->columns);
	for_each(tier, detail->tiers, kept) {
		if (tier->len)
			json_raw(out, tier->data, tier->len - 1);
		buffer_free(tier);
	}
	json_end_array(out);
	json_member(out, "reach", value_if(detail->dropped, value_signed(beyond - 1)));
	json_member(out, "longest",
		    value_if(detail->keeps_long && beyond,
			     value_signed(invert_duration(detail, beyond) + 1)));
	json_member(out, "chosen", value_signed(kept > 0));
	json_end_object(out);
}
