/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The figures of a job's messages and operations. Two reports of parts of a job merge into that of
 * both. */

#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "analysis/groups.h"
#include "analysis/selection.h"
#include "base/parallel.h"

/* From one process to another. There can be very many, so it has no histogram. */
struct process_pair {
	const struct process *from, *to;
	uint64_t count, bytes;
	__int128 sum;
	int64_t max;
};

void process_pair_add(struct process_pair *sum, const struct process_pair *part);

/* Each member is a sum. */
struct report_counts {
	uint64_t exact;
	/* Messages whose arrival is seen, and of those the ones that came before their receive. */
	uint64_t arrivals, unexpected;
	/* Messages between hosts; with no bound on the clocks; with one that is too wide. */
	uint64_t between_hosts, unknown_clock_error, within_clock_error;
	uint64_t unpolled_ns;
	/* By side, with sends first, and by cause. */
	uint64_t unjoined[2][UNJOINED_CAUSES];
	uint64_t ops[OP_KINDS], unfinished[OP_KINDS], maybe_ended, failed;
	uint64_t regions, region_bytes, region_ns;
};

/* The earliest operation of some kind. Its endpoint may be gone by the end, so its process is a
 * copy. */
struct op_example {
	bool is_set;
	struct op op;
	struct process process;
	uint32_t endpoint;
};

struct report {
	struct job *job;
	const struct selection *selection;
	/* Always by size and protocol; as asked, if `regrouped.by` is something else. */
	struct groups groups, requested_groups;
	struct hash_table pairs;
	struct report_counts counts;
	struct op_example failed, unfinished;
	struct histogram clock_errors;
	/* Of the messages, or else NO_TIME. */
	int64_t first, last;
	char padding[CACHE_LINE];
};

/* In a team, the leader gets the result, with at least this many of the slowest pairs. */
#define SLOWEST_PAIRS_MAX 10

/* The sinks of `others`, which may be NULL, share its pass. */
void report_make(struct report *report, struct model *model, const struct selection *selection,
		 enum grouping by, const struct sink_list *others);
void report_free(struct report *report);

/* Makes one group of all its messages, for group_clear(). */
struct group report_sum(const struct report *report);

/* Of the sends, or else of the receives, those that are in no message. */
uint64_t report_unjoined(const struct report *report, bool receives);

/* Returns the `*count` with the highest mean, which may then be fewer, for the caller to free. */
const struct process_pair **report_slowest_pairs(const struct report *report, size_t *count);

/* Whether the part of its time that spans both hosts is shorter than their clocks' error. */
static inline bool message_is_within_clock_error(const struct message *message)
{
	int64_t wire_ns = message_phase(message, PHASE_WIRE);

	return (wire_ns == NO_TIME ? message->recv_end - message->send_begin : wire_ns) <
	       message->clock_error;
}

#endif /* ANALYSIS_REPORT_H */
