/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Lays rows out in aligned columns, for people. */

#ifndef FORMAT_TEXT_TABLE_H
#define FORMAT_TEXT_TABLE_H

#include "output/format/table.h"

/* Appends to `out`, which the caller may flush at any time. */
struct text_table *text_table_open(const struct table *table, unsigned int variant,
				   struct buffer *out);
void text_table_add(struct text_table *text, const void *row);
void text_table_close(struct text_table *text);

#endif /* FORMAT_TEXT_TABLE_H */
