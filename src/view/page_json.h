/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Writes the tables of the page's data. A table has its columns' names, and an array for each row.
 */

#ifndef VIEW_PAGE_JSON_H
#define VIEW_PAGE_JSON_H

#include "output/format/json.h"
#include "output/tables/cells.h"

/* A name from a trace is cut to this many bytes, so that long names cannot swell a summary. */
#define NAME_SHOWN 200

/* Returns a writer whose text cannot end the HTML element that holds the data. */
static inline struct json page_json(struct buffer *out)
{
	return (struct json){ out, .escapes_markup = true };
}

/* `columns` has the columns' names, with spaces between them. */
void page_table_begin(struct json *json, const char *key, const char *columns);
void page_table_end(struct json *json);

/* Adds values to a row: those of the named columns of a table in src/output/tables. */
void page_put_columns(struct json *json, const struct table *table, const char *names,
		      const void *row);

static inline void page_put_cells(struct json *json, const struct ctf_value *cells, size_t count)
{
	for_each(cell, cells, count)
		json_value(json, cell);
}

/* Adds values to a row. */
#define CELLS(json, ...)                                                   \
	page_put_cells(json, (const struct ctf_value[]){ __VA_ARGS__ },    \
		       sizeof((const struct ctf_value[]){ __VA_ARGS__ }) / \
			       sizeof(struct ctf_value))

/* Writes a whole row. */
#define ROW(json, ...) (json_begin_array(json), CELLS(json, __VA_ARGS__), json_end_array(json))

/* For a name from the trace, which may be NULL. */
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
