/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text takes its widths from the first rows, and so needs no memory for the rest. */

#include "config.h"

#include "output/format/printer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/time_of_day.h"
#include "output/format/escape.h"
#include "output/format/event_text.h"
#include "output/format/json.h"

#define ROWS_FOR_WIDTHS 1000
#define BYTES_FOR_WIDTHS (1 << 20)
/* One long value does not push all rows apart. */
#define WIDTH_MAX 80

struct table {
	enum format format;
	const struct column *columns;
	size_t count, rows;
	struct buffer out;
	/* Text: the cells that wait, each with a NUL at its end. */
	struct buffer held;
	struct shape {
		size_t width;
		bool has_text;
	} * shapes;
};

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void hold(struct table *table, size_t column, const struct ctf_value *cell, bool is_heading)
{
	enum column_kind kind = table->columns[column].kind;
	struct shape *shape = &table->shapes[column];
	struct buffer *held = &table->held;
	size_t start = held->len;

	if (cell->kind == VALUE_TEXT)
		escape_for_terminal(cell->text, cell->len, held);
	else if (cell->kind == VALUE_NONE)
		buffer_char(held, '-');
	else if (kind == COLUMN_DURATION)
		buffer_put(held, duration_text(cell->integer).text);
	else if (kind == COLUMN_HEX)
		buffer_hex(held, cell->integer);
	else if (kind == COLUMN_SIZE)
		buffer_put(held, text_size(cell->integer).text);
	else if (kind == COLUMN_TIME)
		time_of_day_put(cell->integer, held);
	else
		json_put_scalar(cell, held);
	buffer_char(held, '\0');
	if (table->rows < ROWS_FOR_WIDTHS) {
		shape->width = MAX(shape->width, MIN(width_of(held->data + start), WIDTH_MAX));
		shape->has_text |=
			kind == COLUMN_TEXT || (cell->kind == VALUE_TEXT && !is_heading &&
						kind != COLUMN_DURATION && kind != COLUMN_SIZE);
	}
}

/* Numbers line up on the right, and text on the left. */
static void release(struct table *table)
{
	for (size_t at = 0, column = 0; at < table->held.len;
	     column = (column + 1) % table->count) {
		const struct shape *shape = &table->shapes[column];
		const char *text = table->held.data + at;
		int padding = shape->width - MIN(width_of(text), shape->width);
		bool last = column + 1 == table->count;

		buffer_format(&table->out, "%*s%s%*s%s", shape->has_text ? 0 : padding, "", text,
			      shape->has_text && !last ? padding : 0, "", last ? "\n" : "  ");
		at += strlen(text) + 1;
		for (struct buffer *out = &table->out;
		     last && !*text && out->len > 1 && out->data[out->len - 2] == ' ';)
			out->data[--out->len - 1] = '\n';
	}
	table->held.len = 0;
}

void row_as_csv(const struct ctf_value *cells, size_t count, struct buffer *out)
{
	for (size_t i = 0; i < count; i++) {
		if (cells[i].kind == VALUE_TEXT)
			escape_for_csv(cells[i].text, cells[i].len, out);
		else if (cells[i].kind != VALUE_NONE)
			json_put_scalar(&cells[i], out);
		buffer_char(out, i + 1 == count ? '\n' : ',');
	}
}

void row_as_json(const struct column *columns, const struct ctf_value *cells, size_t count,
		 struct buffer *out)
{
	for (size_t i = 0; i < count; i++) {
		buffer_char(out, i ? ',' : '{');
		escape_for_json(columns[i].name, strlen(columns[i].name), out);
		buffer_char(out, ':');
		if (columns[i].kind == COLUMN_JSON && cells[i].kind == VALUE_TEXT)
			buffer_add(out, cells[i].text, cells[i].len);
		else
			json_put_scalar(&cells[i], out);
	}
	buffer_char(out, '}');
}

struct table *table_open(enum format format, const struct column *columns, size_t count)
{
	struct table *table = memory_zalloc(1, sizeof(*table));
	struct ctf_value *names = memory_zalloc(count, sizeof(*names));

	*table = (struct table){ format, columns, count,
				 .shapes = memory_zalloc(count, sizeof(struct shape)) };
	for (size_t i = 0; i < count; i++) {
		names[i] = value_of_text(columns[i].name);
		if (format != FORMAT_TEXT)
			continue;
		if (columns[i].kind == COLUMN_DURATION || columns[i].kind == COLUMN_TIME)
			names[i].len -= strlen("_ns");
		hold(table, i, &names[i], true);
	}
	if (format == FORMAT_CSV)
		row_as_csv(names, count, &table->out);
	else if (format == FORMAT_JSON)
		buffer_char(&table->out, '[');
	free(names);
	return table;
}

void table_row(struct table *table, const struct ctf_value *cells)
{
	if (table->format == FORMAT_CSV) {
		row_as_csv(cells, table->count, &table->out);
	} else if (table->format == FORMAT_JSON) {
		buffer_put(&table->out, table->rows ? ",\n" : "\n");
		row_as_json(table->columns, cells, table->count, &table->out);
	} else {
		for (size_t i = 0; i < table->count; i++)
			hold(table, i, &cells[i], false);
	}
	if (++table->rows >= ROWS_FOR_WIDTHS || table->held.len > BYTES_FOR_WIDTHS)
		release(table);
	buffer_flush_if_large(&table->out);
}

void table_close(struct table *table)
{
	release(table);
	if (table->format == FORMAT_JSON)
		buffer_put(&table->out, table->rows ? "\n]" : "]");
	buffer_flush(&table->out);
	buffer_free(&table->out);
	buffer_free(&table->held);
	free(table->shapes);
	free(table);
}
