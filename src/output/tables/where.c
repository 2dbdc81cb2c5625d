/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Only the getters of the columns that the filter names are run. */

#include "config.h"

#include "output/tables/where.h"

bool table_bind_filter(const struct table *table, struct filter *filter,
		       const struct filter_column *enums, size_t enum_count, struct errmsg *errmsg)
{
	struct filter_column columns[TABLE_COLUMNS_MAX];

	for (size_t i = 0; i < table->count; i++)
		columns[i] =
			(struct filter_column){ table->columns[i].name,
						.is_text = column_is_text(&table->columns[i]) };
	for_each(each, enums, enum_count)
		columns[table_column(table, each->name) - table->columns] = *each;
	return filter_bind_columns(filter, columns, table->count, errmsg);
}

bool table_row_passes(const struct table *table, const struct filter *filter, const void *row)
{
	const struct expression *expression = &filter->expression;
	/* Both are by column. Only the elements of the columns in the filter are set. */
	struct ctf_value cells[TABLE_COLUMNS_MAX];
	struct buffer texts[TABLE_COLUMNS_MAX];
	bool passes;

	for_each(field, expression->fields, expression->field_count)
		texts[(*field)->column] = (struct buffer){ 0 };
	for_each(field, expression->fields, expression->field_count) {
		size_t index = (*field)->column;

		cells[index] = table_get(table, &table->columns[index], row, &texts[index]);
	}
	passes = filter_passes_row(filter, cells);
	for_each(field, expression->fields, expression->field_count)
		buffer_free(&texts[(*field)->column]);
	return passes;
}
