/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The widths come from the first rows, so the later rows need no memory. */

#include "config.h"

#include "output/format/text_table.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/time_of_day.h"
#include "output/format/escape.h"
#include "output/format/json.h"

/* Rows are held back until there are this many, or until they have this many bytes. */
#define ROWS_FOR_WIDTHS 1000
#define BYTES_FOR_WIDTHS (1 << 20)
/* This keeps one long value from widening its column in every row. */
#define WIDTH_MAX 80

struct text_column {
	const struct column *column;
	/* In characters. */
	size_t width;
	/* Text is aligned on the left, and numbers on the right. */
	bool is_left_aligned;
};

struct text_table {
	const struct table *table;
	struct buffer *out;
	/* The cells that are not yet laid out, each ended by a null. */
	struct buffer held;
	struct buffer scratch;
	size_t row_count, column_count;
	struct text_column columns[];
};

/* Counts the characters of UTF-8. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void put_cell(enum column_type type, const struct ctf_value *cell, struct buffer *out)
{
	if (cell->kind == VALUE_TEXT)
		escape_for_terminal(cell->text, cell->len, out);
	else if (cell->kind == VALUE_NONE)
		buffer_char(out, '-');
	else if (type == COLUMN_DURATION)
		buffer_put(out, duration_text(cell->integer).text);
	else if (type == COLUMN_HEX)
		buffer_hex(out, cell->integer);
	else if (type == COLUMN_SIZE)
		buffer_put(out, text_size(cell->integer).text);
	else if (type == COLUMN_TIME)
		time_of_day_put(cell->integer, out);
	else
		json_spell(cell, out);
}

static void hold_cell(struct text_table *text, struct text_column *column,
		      const struct ctf_value *cell)
{
	size_t start = text->held.len;

	put_cell(column->column->type, cell, &text->held);
	buffer_char(&text->held, '\0');
	if (text->row_count < ROWS_FOR_WIDTHS)
		column->width =
			MAX(column->width, MIN(width_of(text->held.data + start), WIDTH_MAX));
}

static void lay_out_held_cells(struct text_table *text)
{
	struct buffer *out = text->out;

	for (size_t at = 0, i = 0; at < text->held.len; i = (i + 1) % text->column_count) {
		const struct text_column *column = &text->columns[i];
		const char *cell = text->held.data + at;
		int padding = column->width - MIN(width_of(cell), column->width);
		bool is_last = i + 1 == text->column_count;

		buffer_format(out, "%*s%s%*s%s", column->is_left_aligned ? 0 : padding, "", cell,
			      column->is_left_aligned && !is_last ? padding : 0, "",
			      is_last ? "\n" : "  ");
		at += strlen(cell) + 1;
		/* An empty last cell would leave spaces at the end of the line. */
		while (is_last && !*cell && out->len > 1 && out->data[out->len - 2] == ' ')
			out->data[--out->len - 1] = '\n';
	}
	text->held.len = 0;
}

static void add_column(struct text_table *text, const struct column *column, unsigned int variant)
{
	struct ctf_value heading = value_of_text(column->heading ?: column->name);
	struct text_column *added = &text->columns[text->column_count];

	if (!column_is_in_variant(column, variant))
		return;
	if (!column->heading && (column->type == COLUMN_DURATION || column->type == COLUMN_TIME))
		heading.len -= strlen("_ns");
	*added = (struct text_column){ column, .is_left_aligned = column->type == COLUMN_TEXT };
	text->column_count++;
	hold_cell(text, added, &heading);
}

struct text_table *text_table_open(const struct table *table, unsigned int variant,
				   struct buffer *out)
{
	size_t most = table->count + table->text_only_count;
	struct text_table *text = memory_zalloc(1, sizeof(*text) + most * sizeof(*text->columns));
	const char *names = table->text_layout;

	text->table = table;
	text->out = out;
	if (names) {
		for (const struct column *column; (column = table_next_column(table, &names));)
			add_column(text, column, variant);
	} else {
		for_each(column, table->columns, table->count)
			add_column(text, column, variant);
	}
	return text;
}

void text_table_add(struct text_table *text, const void *row)
{
	for (size_t i = 0; i < text->column_count; i++) {
		struct text_column *column = &text->columns[i];
		struct ctf_value cell = table_get(text->table, column->column, row, &text->scratch);

		hold_cell(text, column, &cell);
		if (column->column->type == COLUMN_ANY && text->row_count < ROWS_FOR_WIDTHS)
			column->is_left_aligned |= cell.kind == VALUE_TEXT;
	}
	if (++text->row_count >= ROWS_FOR_WIDTHS || text->held.len > BYTES_FOR_WIDTHS)
		lay_out_held_cells(text);
}

void text_table_close(struct text_table *text)
{
	lay_out_held_cells(text);
	buffer_free(&text->held);
	buffer_free(&text->scratch);
	free(text);
}
