/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of writing rows that no hot path needs inline. */

#include "config.h"

#include "view/page_json.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"

void markup_hide(struct buffer *out, size_t begin)
{
	struct buffer text = { 0 };

	buffer_add(&text, out->data + begin, out->len - begin);
	out->len = begin;
	for_each(c, text.data, text.len)
		buffer_add(out, *c == '<' ? "\\u003c" : c, *c == '<' ? strlen("\\u003c") : 1);
	buffer_free(&text);
}

bool *mark_largest(const int64_t *weights, size_t stride, size_t count, size_t most)
{
	struct {
		int64_t lightness;
		size_t place;
	} *order = memory_resize(NULL, count, sizeof(*order));
	bool *is_kept = memory_zalloc(count, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		order[i].lightness = -*(const int64_t *)((const char *)weights + i * stride);
		order[i].place = i;
	}
	if (count > most)
		qsort(order, count, sizeof(*order), by_int64);
	for_each(each, order, MIN(count, most))
		is_kept[each->place] = true;
	free(order);
	return is_kept;
}
