/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the sub-commands that join messages share. */

#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "analysis/report.h"
#include "analysis/totals.h"
#include "cli/reader.h"

struct analysis {
	struct reader reader;
	/* Here, --where is about a message's columns. */
	struct filter *filter;
	struct selection selection;
	struct model model;
};

/* clang-format off */
#define ANALYSIS_FLAGS(analysis) \
	FORMAT_FLAG((analysis).reader), \
	{ "where", "only messages that pass, such as 'bytes > 4096 && src_rank == 0'", .value = "EXPR", reader_parse_where, &(analysis).filter }, \
	RANGE_FLAGS((analysis).reader)
/* clang-format on */

/* Opens the trace, and shows progress from here on. Exits if it fails. */
void analysis_open(struct analysis *analysis, const struct command *command, char **arguments);

/* Exits with a message if the trace has only counters. */
void analysis_require_messages(const struct analysis *analysis);

/*
 * Adds up the counters, and returns whether there are any to show. Where they are all that the
 * trace has, exits if they cannot give what was asked for.
 */
bool analysis_sum_counters(struct analysis *analysis, struct totals *totals, enum grouping by);

/* Says that the device was software, if it was: after a text, or else on stderr. */
void analysis_print_device_remark(const struct analysis *analysis);

/* Returns the exit status. */
int analysis_close(struct analysis *analysis, bool has_reported);

#endif /* CLI_ANALYSIS_H */
