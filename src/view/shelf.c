/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A full shelf drops its farthest tier. The page's beginning is a moment, so that happens early. */

#include "config.h"

#include "view/shelf.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "view/rows.h"

#define STEP_BITS 4
#define STEPS (1 << STEP_BITS)

/* A row that lasts this part of the page's time counts as lying this part of it from a moment. */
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

/* Turns a long row's duration into its distance, and back. */
static int64_t mirrored(const struct shelf *shelf, int64_t ns)
{
	double part = (double)shelf->moments->span / LONG_PART;

	return (int64_t)fmin(part * part / (double)MAX(ns, 1), 0x1p62);
}

unsigned int shelf_tier(const struct shelf *shelf, int64_t begin, int64_t end)
{
	int64_t distance = shelf->keeps_long ? mirrored(shelf, end - begin) : INT64_MAX;

	for_each(moment, shelf->moments->each, shelf->moments->count) {
		distance = MIN(distance, MAX(begin - *moment, *moment - end));
		if (*moment >= begin)
			break;
	}
	return tier_at(MAX(distance, 0));
}

/* The chosen may take twice the room, since they are what the page is for. */
static void cut(struct shelf *shelf, size_t room)
{
	while (shelf->bytes > room && (shelf->dropped < TIERS - 1 || shelf->bytes > 2 * room)) {
		struct buffer *tier = &shelf->tiers[TIERS - ++shelf->dropped];

		shelf->bytes -= tier->len;
		buffer_free(tier);
	}
}

void shelf_add(struct shelf *shelf, unsigned int tier, struct buffer *row)
{
	pthread_mutex_lock(&shelf->lock);
	if (shelf_wants(shelf, tier)) {
		buffer_add(&shelf->tiers[tier], row->data, row->len);
		shelf->bytes += row->len;
		cut(shelf, shelf->room);
	}
	pthread_mutex_unlock(&shelf->lock);
	row->len = 0;
}

static int smallest_first(const void *left, const void *right)
{
	const struct shelf *a = *(struct shelf *const *)left, *b = *(struct shelf *const *)right;

	return COMPARE(a->bytes, b->bytes) ?: strcmp(a->name, b->name);
}

void shelves_fit(struct shelf **shelves, size_t count, size_t room)
{
	qsort(shelves, count, sizeof(void *), smallest_first);
	for (size_t i = 0; i < count; i++) {
		cut(shelves[i], room / (count - i));
		room -= MIN(room, shelves[i]->bytes);
	}
}

/* It has every row that comes within `reach` of a moment, or lasts over `longest`. */
void shelf_put(struct shelf *shelf, struct buffer *out)
{
	unsigned int kept = TIERS - shelf->dropped;
	int64_t beyond = shelf->dropped && kept ? least_distance(kept) : 0;

	table_begin(out, shelf->name, shelf->columns);
	for_each(tier, shelf->tiers, kept) {
		if (tier->len)
			buffer_add(out, tier->data, tier->len);
		buffer_free(tier);
	}
	list_end(out, ']');
	key_put(out, "reach", value_if(shelf->dropped, value_signed(beyond - 1)));
	key_put(out, "longest",
		value_if(shelf->keeps_long && beyond, value_signed(mirrored(shelf, beyond) + 1)));
	key_put(out, "chosen", value_signed(kept > 0));
	list_end(out, '}');
}
