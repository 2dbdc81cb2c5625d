/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the sub-commands that need the model share: their options, and how they begin and end. */

#ifndef CLI_ANALYSIS_H
#define CLI_ANALYSIS_H

#include "analysis/call_totals.h"
#include "analysis/report.h"
#include "analysis/totals.h"
#include "cli/reader.h"

struct analysis {
	struct reader reader;
	/* The value of --where, which applies to the columns of `messages`, and not to events. */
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

/* Opens the trace and the model, and starts to show progress. Exits on failure. */
void analysis_open(struct analysis *analysis, const struct command *command, char **arguments);

/* Exits with a message if the trace has only counters. */
void analysis_require_messages(const struct analysis *analysis);

/* Exits with a message unless there are MPI calls to group. */
void analysis_require_calls(const struct analysis *analysis, const struct call_totals *totals);

/*
 * Adds up the counters, and returns whether there are any to show. If the trace has only counters
 * and they cannot answer the options, it exits with a message.
 */
bool analysis_sum_counters(struct analysis *analysis, struct totals *totals, enum grouping by);

/* Says if the device was software: on stdout after text, and on stderr for other formats. */
void analysis_print_device_remark(const struct analysis *analysis);

/* `has_reported` is as for reader_close(). Returns the exit status. */
int analysis_close(struct analysis *analysis, bool has_reported);

#endif /* CLI_ANALYSIS_H */
