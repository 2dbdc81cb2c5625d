/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CSV and JSON are written row by row. text_table.c lays out the text. */

#include "config.h"

#include "output/format/printer.h"

#include <stdlib.h>

#include "output/format/escape.h"
#include "output/format/text_table.h"

struct table_printer {
	const struct table *table;
	unsigned int variant;
	enum format format;
	/* The parent document, or else `own_json`. All formats write to its `out`. */
	struct json *json;
	struct json own_json;
	struct buffer own_out;
	/* Only for FORMAT_TEXT. */
	struct text_table *text;
	struct buffer scratch;
	bool has_rows;
};

static void put_csv_heading(const struct table *table, unsigned int variant, struct buffer *out)
{
	const char *separator = "";

	for_each(column, table->columns, table->count) {
		if (!column_is_in_variant(column, variant))
			continue;
		buffer_put(out, separator);
		escape_for_csv(column->name, strlen(column->name), out);
		separator = ",";
	}
	buffer_char(out, '\n');
}

void row_put_csv(const struct table *table, unsigned int variant, const void *row,
		 struct buffer *scratch, struct buffer *out)
{
	for_each(column, table->columns, table->count) {
		struct ctf_value cell;

		if (!column_is_in_variant(column, variant))
			continue;
		cell = table_get(table, column, row, scratch);
		if (cell.kind == VALUE_TEXT && column->type == COLUMN_DECIMAL)
			buffer_add(out, cell.text, cell.len);
		else if (cell.kind == VALUE_TEXT)
			escape_for_csv(cell.text, cell.len, out);
		else if (cell.kind != VALUE_NONE)
			json_spell(&cell, out);
		buffer_char(out, ',');
	}
	/* The newline replaces the last comma. */
	out->data[out->len - 1] = '\n';
}

static void put_json_members(const struct table *table, unsigned int variant, const void *row,
			     struct buffer *scratch, struct json *json)
{
	for_each(column, table->columns, table->count) {
		struct ctf_value cell;

		if (!column_is_in_variant(column, variant))
			continue;
		cell = table_get(table, column, row, scratch);
		json_key(json, column->name);
		if (cell.kind == VALUE_TEXT &&
		    (column->type == COLUMN_JSON || column->type == COLUMN_DECIMAL))
			json_raw(json, cell.text, cell.len);
		else
			json_value(json, &cell);
	}
}

void row_put_json(const struct table *table, unsigned int variant, const void *row,
		  struct buffer *scratch, struct json *json)
{
	json_begin_object(json);
	put_json_members(table, variant, row, scratch, json);
	json_end_object(json);
}

void row_put_json_members(const struct table *table, const void *row, struct json *json)
{
	struct buffer scratch = { 0 };

	put_json_members(table, 0, row, &scratch, json);
	buffer_free(&scratch);
}

struct table_printer *table_printer_open(const struct table *table, unsigned int variant,
					 enum format format, struct json *parent)
{
	struct table_printer *printer = memory_zalloc(1, sizeof(*printer));

	*printer = (struct table_printer){ table, variant, format, parent ?: &printer->own_json,
					   .own_json.out = &printer->own_out };
	if (format == FORMAT_TEXT)
		printer->text = text_table_open(table, variant, printer->json->out);
	else if (format == FORMAT_CSV)
		put_csv_heading(table, variant, printer->json->out);
	else
		json_begin_array(printer->json);
	return printer;
}

void table_printer_add(struct table_printer *printer, const void *row)
{
	struct json *json = printer->json;

	if (printer->format == FORMAT_TEXT) {
		text_table_add(printer->text, row);
	} else if (printer->format == FORMAT_CSV) {
		row_put_csv(printer->table, printer->variant, row, &printer->scratch, json->out);
	} else {
		json_new_line(json);
		row_put_json(printer->table, printer->variant, row, &printer->scratch, json);
	}
	printer->has_rows = true;
	buffer_flush_if_large(json->out);
}

void table_printer_close(struct table_printer *printer)
{
	if (printer->format == FORMAT_TEXT)
		text_table_close(printer->text);
	else if (printer->format == FORMAT_JSON && printer->has_rows)
		json_end_array_on_new_line(printer->json);
	else if (printer->format == FORMAT_JSON)
		json_end_array(printer->json);
	if (printer->format == FORMAT_JSON && printer->json == &printer->own_json)
		buffer_char(&printer->own_out, '\n');
	buffer_flush(printer->json->out);
	buffer_free(&printer->own_out);
	buffer_free(&printer->scratch);
	free(printer);
}
