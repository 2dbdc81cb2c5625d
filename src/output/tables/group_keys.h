/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A table with a row for each group, whether of messages or of counted operations. */

#ifndef TABLES_GROUP_KEYS_H
#define TABLES_GROUP_KEYS_H

#include "analysis/groups.h"
#include "model/runtime/describe.h"
#include "output/format/printer.h"
#include "output/tables/cells.h"

#define GROUPED_COLUMNS_MAX 24

/* Such as "<= 4 KiB". */
struct size_class_text {
	char text[24];
};
struct size_class_text size_class_text(uint64_t largest);

/* It names its columns as it is filled, since they depend on the grouping and on the reader. */
struct grouped_row {
	const struct grouped *table;
	bool for_people;
	struct column columns[GROUPED_COLUMNS_MAX];
	struct ctf_value cells[GROUPED_COLUMNS_MAX];
	size_t count;
	/* The texts of some cells. */
	struct process_text names[2];
	struct size_class_text size;
	struct tag_text tag;
};

struct grouped {
	const struct job *job;
	enum grouping by;
	void (*fill)(struct grouped_row *row, const void *group);
	int64_t (*median)(const void *group);
	/* A group of zeros, whose row gives the heading. */
	const void *blank;
	const void *arg;
};

/* `groups` is an array of pointers that ends with NULL. For people, it is cut to the `limit` with
 * the slowest median. */
void grouped_print(const struct grouped *table, void *groups, enum format format, size_t limit);

void grouped_put(struct grouped_row *row, const char *name, enum column_kind kind,
		 struct ctf_value value);
void grouped_put_text(struct grouped_row *row, const char *name, const char *text);

/* People get one column, and programs three. */
struct process_columns {
	const char *for_people, *rank, *host, *pid;
};

/* In both, `endpoint` may be NULL. Of the second, a row has what its grouping goes by. */
void grouped_put_process(struct grouped_row *row, struct process_columns columns,
			 const struct endpoint *endpoint, bool is_peer);
void grouped_put_host_and_card(struct grouped_row *row, const struct endpoint *endpoint);

/* Adds nothing unless the grouping is by size. */
void grouped_put_size(struct grouped_row *row, uint64_t largest);

#endif /* TABLES_GROUP_KEYS_H */
