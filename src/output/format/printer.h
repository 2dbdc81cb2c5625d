/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints the rows of a table to stdout, as text, CSV or JSON. */

#ifndef FORMAT_PRINTER_H
#define FORMAT_PRINTER_H

#include "output/format/json.h"
#include "output/format/table.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	/* An array with an object for each row. */
	FORMAT_JSON,
};

/*
 * `variant` is 0 for a table without variants. `parent` is NULL, unless the table is a value in a
 * larger JSON document for stdout.
 */
struct table_printer *table_printer_open(const struct table *table, unsigned int variant,
					 enum format format, struct json *parent);
void table_printer_add(struct table_printer *printer, const void *row);
void table_printer_close(struct table_printer *printer);

/* Each appends one row by itself. table_get() explains `scratch`. Only CSV ends with a newline. */
void row_put_csv(const struct table *table, unsigned int variant, const void *row,
		 struct buffer *scratch, struct buffer *out);
void row_put_json(const struct table *table, unsigned int variant, const void *row,
		  struct buffer *scratch, struct json *json);

/* Adds the row's columns to a JSON object that the caller has begun. */
void row_put_json_members(const struct table *table, const void *row, struct json *json);

#endif /* FORMAT_PRINTER_H */
