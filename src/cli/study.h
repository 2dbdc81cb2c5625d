/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the sub-commands that join messages share. */

#ifndef CLI_STUDY_H
#define CLI_STUDY_H

#include "analysis/report.h"
#include "analysis/totals.h"
#include "cli/reading.h"

struct study {
	struct reader reader;
	/* Here, --where is about a message's columns. */
	struct filter *filter;
	struct selection selection;
	struct model model;
};

/* clang-format off */
#define STUDY_FLAGS(study) \
	FORMAT_FLAG((study).reader), \
	{ "where", "only messages that pass, such as 'bytes > 4096 && src_rank == 0'", .value = "EXPR", reader_parse_where, &(study).filter }, \
	RANGE_FLAGS((study).reader)
/* clang-format on */

/* Opens the trace, and shows progress from here on. Exits if it fails. */
void study_open(struct study *study, const struct command *command, char **arguments);

/* Exits with a message if the trace has only counters. */
void study_need_messages(const struct study *study);

/*
 * Adds up the counters, and returns whether there are any to show. Where they are all that the
 * trace has, exits if they cannot give what was asked for.
 */
bool study_count(struct study *study, struct totals *totals, enum grouping by);

/* Says that the device was software, if it was: after a text, or else on stderr. */
void study_tell_of_device(const struct study *study);

/* Returns the exit status. */
int study_close(struct study *study, bool has_told_of_losses);

#endif /* CLI_STUDY_H */
