/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints groups of messages as a table, with the latency of each. */

#ifndef TABLES_REPORT_H
#define TABLES_REPORT_H

#include "analysis/groups.h"
#include "output/format/printer.h"

/* For people, over `limit` groups are cut to those with the slowest median. */
void breakdown_print(const struct job *job, struct groups *groups, enum format format,
		     size_t limit);

#endif /* TABLES_REPORT_H */
