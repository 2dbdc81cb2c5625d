/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds columns by name. The names come from the program, so an unknown one is a bug. */

#include "config.h"

#include "output/format/table.h"

#include <err.h>
#include <stdlib.h>

const struct column *table_next_column(const struct table *table, const char **names)
{
	const char *name = *names;
	size_t len = strcspn(name, " ");

	if (!len)
		return NULL;
	*names += len + (name[len] == ' ');
	for_each(column, table->columns, table->count + table->text_only_count)
		if (*column->name == *name && !strncmp(column->name, name, len) &&
		    !column->name[len])
			return column;
	warnx("the table %s has no column %.*s", table->name, (int)len, name);
	abort();
}

const struct column *table_column(const struct table *table, const char *name)
{
	return table_next_column(table, &name);
}
