/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints where the ranks of a job that hangs are. */

#ifndef COMMANDS_POSITIONS_H
#define COMMANDS_POSITIONS_H

#include "analysis/doctor/doctor.h"
#include "output/format/json.h"

/* Appends such as "0-3, 7", with at most `limit` ranges. The processes must be sorted. */
void put_rank_ranges(const struct process *const *each, size_t count, unsigned int limit,
		     struct buffer *out);

/* Appends a line for each group, or for the largest and smallest groups if there are many. */
void put_positions(const struct job *job, const struct diagnosis *diagnosis, struct buffer *out);

void print_positions(const struct diagnosis *diagnosis, struct json *parent);

#endif /* COMMANDS_POSITIONS_H */
