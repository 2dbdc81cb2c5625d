/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page's data is JSON, in which a table is its columns' names and an array for each row. */

#ifndef VIEW_PAGE_JSON_H
#define VIEW_PAGE_JSON_H

#include "output/format/json.h"
#include "output/tables/records.h"

/* A name from a trace is cut to this, so that no summary grows with what the names are. */
#define NAME_SHOWN 200

/* Every item is followed by a comma. This takes the last one away, and ends the list. */
static inline void list_end(struct buffer *out, char bracket)
{
	out->len -= out->data[out->len - 1] == ',';
	buffer_char(out, bracket);
	buffer_char(out, ',');
}

/* Escapes each < from `begin` on, so that no text can end the element that holds the data. */
void markup_hide(struct buffer *out, size_t begin);

static inline void cells_put(struct buffer *out, const struct ctf_value *cells, size_t count)
{
	for_each(cell, cells, count) {
		size_t begin = out->len;

		json_put_scalar(cell, out);
		if (cell->kind == VALUE_TEXT && memchr(cell->text, '<', cell->len))
			markup_hide(out, begin);
		buffer_char(out, ',');
	}
}

#define CELLS(out, ...)                                           \
	cells_put(out, (const struct ctf_value[]){ __VA_ARGS__ }, \
		  sizeof((const struct ctf_value[]){ __VA_ARGS__ }) / sizeof(struct ctf_value))

#define ROW(out, ...) (buffer_char(out, '['), CELLS(out, __VA_ARGS__), list_end(out, ']'))

static inline void key_put(struct buffer *out, const char *key, struct ctf_value value)
{
	buffer_format(out, "\"%s\":", key);
	cells_put(out, &value, 1);
}

/* `columns` has a space between names. */
static inline void table_begin(struct buffer *out, const char *key, const char *columns)
{
	buffer_format(out, "\"%s\":{\"columns\":\"%s\",\"rows\":[", key, columns);
}

static inline void table_end(struct buffer *out)
{
	list_end(out, ']');
	list_end(out, '}');
}

/* Says which of `count` are the heaviest `most`, for the caller to free. The weights are `stride`
 * bytes apart. */
bool *mark_largest(const int64_t *weights, size_t stride, size_t count, size_t most);

static inline struct ctf_value value_of_label(const char *text)
{
	struct ctf_value value = value_of_text(text);

	value.len = value.len < NAME_SHOWN ? value.len : NAME_SHOWN;
	return value;
}

static inline struct ctf_value value_of_host(const struct ctf_trace_class *trace_class)
{
	return value_of_label(ctf_host_name(trace_class));
}

#endif /* VIEW_PAGE_JSON_H */
