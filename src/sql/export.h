/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes the tables that `query` has into a SQLite file. */

#ifndef SQL_EXPORT_H
#define SQL_EXPORT_H

#include "filter/filter.h"

/* The file appears only once it is complete. Sets `*events` to the number of events in it. */
bool sql_export(struct ctf_reading *reading, const struct filter *filter, const char *path,
		uint64_t *events, struct errmsg *errmsg);

#endif /* SQL_EXPORT_H */
