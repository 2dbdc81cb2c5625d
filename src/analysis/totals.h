/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a job's counters add up to. Those of parts of a job merge into those of both. */

#ifndef ANALYSIS_TOTALS_H
#define ANALYSIS_TOTALS_H

#include "analysis/groups.h"
#include "base/parallel.h"
#include "model/pipeline/model.h"

/* The operations of one kind that have something in common. */
struct op_total {
	uint8_t kind;
	/* By size: the largest, or NO_SIZE. */
	uint64_t size;
	/* Of one of them. Either is NULL if it is not known. */
	const struct endpoint *endpoint, *peer;
	uint64_t count, bytes, errors;
	/* Of `count`, those whose length is not known. */
	uint64_t unsized;
	struct histogram times;
};

/* Starts as all zeros, but for `by`. A rank, host or NIC is that of the endpoint that counted. */
struct total_groups {
	const struct job *job;
	enum grouping by;
	struct hash_table each;
};

/* Each member is a sum. */
struct totals_counts {
	uint64_t samples, posted_recvs, pending[OP_KINDS];
	uint64_t failed, refused, eagain_spins, eagain_calls, eagain_ns;
	/* Endpoints with a reading; of those, with no whole last one; whose rows by peer lag. */
	uint64_t endpoints, cut_short, stale;
};

struct totals {
	const struct job *job;
	/* Only the endpoints of these count, if it is set. */
	bool (*keeps)(const struct process *process, const void *arg);
	const void *arg;
	struct op_total kinds[COUNTED_KINDS];
	struct total_groups groups;
	/* By peer: those of the host in hand, and the slowest of the others. */
	struct total_groups pairs;
	struct totals_counts counts;
	/* From the reading before the first in the range, to the last in it. */
	struct span covered;
	/* The earliest of each, if it has an endpoint. */
	struct op failed, unfinished;
	/* The range leaves out the start or the end of the run. */
	bool lacks_start, lacks_end;
	char padding[CACHE_LINE];
};

#define SLOWEST_PEERS_MAX 10

/* Protocol and tag are not among the groupings. */
static inline bool totals_can_group(enum grouping by)
{
	return by != BY_PROTOCOL && by != BY_TAG;
}

/*
 * Set `keeps` and `arg` first, and leave the rest as zeros. BY_SIZE_AND_PROTOCOL goes by the same
 * sizes as it does for messages. In a team, the leader gets the result.
 */
void totals_make(struct totals *totals, struct model *model, enum grouping by);
void totals_free(struct totals *totals);

/* What was pending is known only of the end of the run. */
static inline bool totals_are_ranged(const struct totals *totals)
{
	return totals->lacks_start || totals->lacks_end;
}

/* The endpoints that have had no reading at all. */
uint64_t totals_unsampled(const struct totals *totals);

/* The messages that arrived. Their bytes are NO_SIZE if neither side shows them. */
uint64_t totals_messages(const struct totals *totals);
uint64_t totals_bytes(const struct totals *totals);

/* Each returns them and then NULL, for the caller to free: by key, or the highest mean first. */
struct op_total **totals_groups(const struct totals *totals);
struct op_total **totals_slowest_peers(const struct totals *totals);

#endif /* ANALYSIS_TOTALS_H */
