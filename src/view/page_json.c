/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The scripts in the directory `page` find each column by its name. */

#include "config.h"

#include "view/page_json.h"

void page_table_begin(struct json *json, const char *key, const char *columns)
{
	json_key(json, key);
	json_begin_object(json);
	json_member(json, "columns", value_of_text(columns));
	json_key(json, "rows");
	json_begin_array(json);
}

void page_table_end(struct json *json)
{
	json_end_array(json);
	json_end_object(json);
}

void page_put_columns(struct json *json, const struct table *table, const char *names,
		      const void *row)
{
	struct buffer scratch = { 0 };

	for (const struct column *column; (column = table_next_column(table, &names));) {
		struct ctf_value value = table_get(table, column, row, &scratch);

		json_value(json, &value);
	}
	buffer_free(&scratch);
}
