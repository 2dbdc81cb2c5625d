/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The definition of a table: a name, a type, a getter and a description for each column. Text, CSV,
 * JSON, SQL, --where and the manual's reference are all made from it.
 *
 * src/output has three parts. format/ knows how to print any table, tables/ defines the tables,
 * and commands/ puts together what each command prints.
 */

#ifndef FORMAT_TABLE_H
#define FORMAT_TABLE_H

#include "base/memory.h"
#include "ctf/value.h"

/* CSV, JSON and SQL have every integer as it is. Only text tells the kinds of integer apart. */
enum column_type {
	COLUMN_INTEGER,
	/* An integer that text shows in hex. */
	COLUMN_HEX,
	/* Bytes, which text shows with a unit. */
	COLUMN_SIZE,
	/* A duration in ns, which text shows with a unit. Its name must end in _ns. */
	COLUMN_DURATION,
	/*
	 * A time in ns since 1970, which text shows as the time of day. Its name must end in _ns.
	 */
	COLUMN_TIME,
	COLUMN_REAL,
	/* A real number that the getter returns as text, to choose its digits. */
	COLUMN_DECIMAL,
	COLUMN_TEXT,
	/* Text that is JSON already. */
	COLUMN_JSON,
	/* Each value has its own type, as in the result of an SQL query. */
	COLUMN_ANY,
};

struct column {
	const char *name;
	enum column_type type;
	/* One sentence for the manual, with the unit, and with when the value is NULL. */
	const char *description;
	/* Its heading in text. By default that is its name, without any _ns. */
	const char *heading;
	/* If only some variants of the table have the column: a VARIANT() for each of them. */
	unsigned int variants;
};

/* The columns of some tables depend on an option, such as --by. Each value is one variant. */
#define VARIANT(number) (1U << (number))

#define TABLE_COLUMNS_MAX 64

struct table {
	/* Its name in SQL, or else its command and its key in that command's JSON. */
	const char *name;
	/* One or two sentences for the manual. */
	const char *description;
	/*
	 * The first `count` are the table's columns. The `text_only_count` after them are for text.
	 */
	const struct column *columns;
	size_t count, text_only_count;
	/* Runs the getter of the column with this index. Use table_get() to call it. */
	struct ctf_value (*get)(const void *row, size_t index, struct buffer *scratch);
	/* The names of the columns that text shows, with spaces between them. NULL shows all. */
	const char *text_layout;
};

/*
 * Defines `const struct table variable`, whose rows are of `row_type`. Further arguments initialise
 * its `name`, `description` and `text_layout`.
 *
 * COLUMNS and TEXT_ONLY_COLUMNS are macros that call their argument once for each column:
 *
 *	COLUMN(name, TYPE, getter, description[, .heading = ...][, .variants = ...])
 *
 * TYPE is an enum column_type without its prefix. The getter is an expression that gives a struct
 * ctf_value. It may use `row`, a pointer to `row_type`, and `scratch`, an empty buffer for its
 *text.
 */
/* clang-format off */
#define DEFINE_TABLE(variable, row_type, COLUMNS, TEXT_ONLY_COLUMNS, ...) \
	static struct ctf_value variable##_get(const void *arg, size_t index, struct buffer *scratch) \
	{ \
		enum { COLUMNS(COLUMN_INDEX) TEXT_ONLY_COLUMNS(COLUMN_INDEX) }; \
		const row_type *row = arg; \
		\
		(void)scratch; \
		switch (index) { \
		COLUMNS(COLUMN_CASE) \
		TEXT_ONLY_COLUMNS(COLUMN_CASE) \
		default: \
			return (struct ctf_value){ 0 }; \
		} \
	} \
	static const struct column variable##_columns[] = { \
		COLUMNS(COLUMN_ENTRY) TEXT_ONLY_COLUMNS(COLUMN_ENTRY) \
	}; \
	_Static_assert(COUNT_OF(variable##_columns) <= TABLE_COLUMNS_MAX, "too many columns"); \
	const struct table variable = { \
		.columns = variable##_columns, \
		.count = 0 COLUMNS(COLUMN_ONE), \
		.text_only_count = 0 TEXT_ONLY_COLUMNS(COLUMN_ONE), \
		.get = variable##_get, \
		__VA_ARGS__ \
	}

/* For a table with no text-only columns. */
#define NO_COLUMNS(COLUMN)

/* What DEFINE_TABLE() makes of each column. */
#define COLUMN_INDEX(id, ...) index_of_##id,
#define COLUMN_CASE(id, kind, getter, ...) case index_of_##id: return getter;
#define COLUMN_ENTRY(id, kind, getter, ...) { #id, COLUMN_##kind, .description = __VA_ARGS__ },
#define COLUMN_ONE(...) + 1
/* clang-format on */

/* Returns a row's value in one column. A text is valid until `scratch` is used again. */
static inline struct ctf_value table_get(const struct table *table, const struct column *column,
					 const void *row, struct buffer *scratch)
{
	scratch->len = 0;
	return table->get(row, column - table->columns, scratch);
}

/* Returns the column with this name. It aborts if there is none. */
const struct column *table_column(const struct table *table, const char *name);

/* The same, for the first of `*names`, which it removes. Returns NULL if no name is left. */
const struct column *table_next_column(const struct table *table, const char **names);

static inline bool column_is_in_variant(const struct column *column, unsigned int variant)
{
	return !column->variants || column->variants & VARIANT(variant);
}

static inline bool column_is_text(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_JSON;
}

static inline bool column_is_real(const struct column *column)
{
	return column->type == COLUMN_REAL || column->type == COLUMN_DECIMAL;
}

#endif /* FORMAT_TABLE_H */
