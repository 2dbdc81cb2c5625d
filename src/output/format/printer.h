/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Rows on stdout, for people or for programs, from one description of the columns. */

#ifndef FORMAT_PRINTER_H
#define FORMAT_PRINTER_H

#include "ctf/value.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	/* An array of objects. */
	FORMAT_JSON,
};

struct column {
	/* For people, a name that ends in _ns loses that. */
	const char *name;
	enum column_kind {
		COLUMN_PLAIN,
		COLUMN_TEXT,
		/* People get hex digits; units. */
		COLUMN_HEX,
		COLUMN_SIZE,
		/* Both in ns. People get units, and the time of day. */
		COLUMN_DURATION,
		COLUMN_TIME,
		/* Its text is JSON already. */
		COLUMN_JSON,
	} kind;
};

/* The columns must outlast the table. */
struct table *table_open(enum format format, const struct column *columns, size_t count);
void table_row(struct table *table, const struct ctf_value *cells);

/* JSON is left without a newline, so that it can be the value of a key. */
void table_close(struct table *table);

/* One row by itself. Only that of CSV ends with a newline. */
void row_as_csv(const struct ctf_value *cells, size_t count, struct buffer *out);
void row_as_json(const struct column *columns, const struct ctf_value *cells, size_t count,
		 struct buffer *out);

#endif /* FORMAT_PRINTER_H */
