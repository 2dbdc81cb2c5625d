/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Adds up a job's counters. The totals of threads and ranks are merged into those of the whole job.
 */

#ifndef ANALYSIS_TOTALS_H
#define ANALYSIS_TOTALS_H

#include "analysis/groups.h"
#include "base/parallel.h"
#include "model/pipeline/model.h"

/* The totals of one kind of operation within one group. */
struct op_total {
	/* An enum op_kind, or COUNTED_REMOTE_WRITE. */
	uint8_t kind;
	/* In a group by size: the largest length, or NO_SIZE. */
	uint64_t size;
	/* Those of one of the operations. Either is NULL if it is not known. */
	const struct endpoint *endpoint, *peer;
	uint64_t count, bytes, errors;
	/* How many of the operations have no known length. */
	uint64_t unsized;
	/* The times from call to completion. */
	struct histogram times;
};

/* Groups of counted operations. A rank, host or NIC is that of the endpoint that counted them. */
struct total_groups {
	const struct job *job;
	enum grouping by;
	struct hash_table each;
};

/* Every member is a uint64_t sum, so that the structure merges as an array. */
struct totals_counts {
	uint64_t samples, posted_recvs;
	/* The operations that were pending at each endpoint's latest sample, by kind. */
	uint64_t pending[OP_KINDS];
	/* The standing buffers, which are not among those. */
	uint64_t standing;
	/* Operations that completed in error, and calls that returned an error. */
	uint64_t failed, refused;
	/* Runs of calls that returned -FI_EAGAIN, the calls in them, and their time. */
	uint64_t eagain_spins, eagain_calls, eagain_ns;
	/* Endpoints that have a sample. */
	uint64_t endpoints;
	/* The part of those whose last sample is missing or incomplete. */
	uint64_t cut_short;
	/* Endpoints with final_sample.has_stale_peers. */
	uint64_t stale;
};

struct totals {
	const struct job *job;
	/* Chooses the processes whose counters are added. NULL keeps all. */
	bool (*keeps)(const struct process *process, const void *arg);
	const void *arg;
	/* All operations of each kind. */
	struct op_total kinds[COUNTED_KINDS];
	struct total_groups groups;
	/* By peer: all pairs of the host that is being read, and the slowest of earlier hosts. */
	struct total_groups pairs;
	struct totals_counts counts;
	/* From the sample before the range of time to the last sample within it. */
	struct span covered;
	/* The earliest such operations. Each is valid if its `endpoint` is not NULL. */
	struct op failed, unfinished;
	/* The range of time leaves out the start, or the end, of the run. */
	bool lacks_start, lacks_end;
	char padding[CACHE_LINE];
};

#define SLOWEST_PEERS_MAX 10

/* Counters know no protocol and no tag. */
static inline bool totals_can_group(enum grouping by)
{
	return by != BY_PROTOCOL && by != BY_TAG;
}

/*
 * Set `keeps` and `arg` first, and leave the rest as zeros. BY_SIZE_AND_PROTOCOL groups by size
 * alone, with the sizes that it has for messages. It is collective, and the root gets the result.
 */
void totals_make(struct totals *totals, struct model *model, enum grouping by);
void totals_free(struct totals *totals);

/* Whether only a part of the run is covered. What was pending is known only for the whole run. */
static inline bool totals_are_ranged(const struct totals *totals)
{
	return totals->lacks_start || totals->lacks_end;
}

/* Returns how many endpoints have no sample at all. */
uint64_t totals_unsampled(const struct totals *totals);

/*
 * The number and the bytes of the messages that arrived. The bytes are NO_SIZE if neither side
 * shows them.
 */
uint64_t totals_messages(const struct totals *totals);
uint64_t totals_bytes(const struct totals *totals);

/*
 * Each returns an array that ends with NULL, and that the caller frees. The groups are in the order
 * of their keys, and the peers have the highest mean first.
 */
struct op_total **totals_groups(const struct totals *totals);
struct op_total **totals_slowest_peers(const struct totals *totals);

#endif /* ANALYSIS_TOTALS_H */
