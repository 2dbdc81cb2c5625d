/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * For `report`: sums up a job's messages and operations. The reports of threads and ranks are
 * merged into that of the whole job.
 */

#ifndef ANALYSIS_REPORT_H
#define ANALYSIS_REPORT_H

#include "analysis/groups.h"
#include "analysis/selection.h"
#include "base/parallel.h"

/*
 * The messages from one process to another. There can be very many pairs, so they have no
 * histogram.
 */
struct process_pair {
	const struct process *from, *to;
	uint64_t count, bytes;
	/* The sum and the greatest of their latencies, in ns. */
	__int128 sum;
	int64_t max;
};

void process_pair_add(struct process_pair *sum, const struct process_pair *part);

/* Every member is a uint64_t sum, so that the structure merges as an array. */
struct report_counts {
	/* Messages that were joined exactly. */
	uint64_t exact;
	/* Messages whose first packet is seen to arrive. */
	uint64_t arrivals;
	/* Messages that arrived before their receive was posted. */
	uint64_t unexpected;
	/* Messages from one host to another. */
	uint64_t between_hosts;
	/* The part of those for which the error of the clocks has no bound. */
	uint64_t unknown_clock_error;
	/* The part of those for which message_is_within_clock_error() is true. */
	uint64_t within_clock_error;
	/* The sum of message.unpolled. */
	uint64_t unpolled_ns;
	/* Sends, and then receives, that are part of no message, by cause. */
	uint64_t unjoined[2][UNJOINED_CAUSES];
	/* All operations, and those that never ended, by kind. */
	uint64_t ops[OP_KINDS], unfinished[OP_KINDS];
	/* The standing buffers that were left posted. They are not among the unfinished. */
	uint64_t standing;
	/* Operations whose completion may be among lost events. */
	uint64_t maybe_ended;
	uint64_t failed;
	/* The application's memory registrations, with their bytes and their time. */
	uint64_t regions, region_bytes, region_ns;
};

/* The earliest operation that failed, or that is unfinished. */
struct op_example {
	bool is_set;
	/* Its `endpoint` may have been freed by the end of the pass. */
	struct op op;
	/* So these keep a copy of the process, and the ID of the endpoint. */
	struct process process;
	uint32_t endpoint;
};

struct report {
	struct job *job;
	const struct selection *selection;
	/* The messages by size and protocol. */
	struct groups groups;
	/* The messages as --by asks. It stays empty for BY_SIZE_AND_PROTOCOL. */
	struct groups requested_groups;
	/* Of struct process_pair, by the addresses of its processes. */
	struct hash_table pairs;
	struct report_counts counts;
	struct op_example failed, unfinished;
	/* The known values of message.clock_error between hosts. */
	struct histogram clock_errors;
	/* The start of the first message and the end of the last, or NO_TIME without messages. */
	int64_t first, last;
	char padding[CACHE_LINE];
};

/* The root's report has at least this many of the job's slowest pairs. */
#define SLOWEST_PAIRS_MAX 10

/*
 * It is collective, and the root gets the result. `others` is NULL, or has further sinks that share
 * the pass.
 */
void report_make(struct report *report, struct model *model, const struct selection *selection,
		 enum grouping by, const struct sink_list *others);
void report_free(struct report *report);

/* Returns one group with all messages. Free it with group_clear(). */
struct group report_sum(const struct report *report);

/* Returns how many sends, or how many receives, are part of no message. */
uint64_t report_unjoined(const struct report *report, bool receives);

/*
 * Returns the pairs with the highest mean first. It lowers `*count` to their number, if that is
 * less. The caller frees the array.
 */
const struct process_pair **report_slowest_pairs(const struct report *report, size_t *count);

/* Whether the phase `wire`, or else the latency, is shorter than the error of the hosts' clocks. */
static inline bool message_is_within_clock_error(const struct message *message)
{
	int64_t wire_ns = message_phase(message, PHASE_WIRE);

	return (wire_ns == NO_TIME ? message->recv_end - message->send_begin : wire_ns) <
	       message->clock_error;
}

#endif /* ANALYSIS_REPORT_H */
