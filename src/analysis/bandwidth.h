/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * For `report`: the data that the runtime moved, and how fast. Control traffic is left out. An
 * operation counts for the process and the NIC that called it, also if it is a read.
 */

#ifndef ANALYSIS_BANDWIDTH_H
#define ANALYSIS_BANDWIDTH_H

#include "analysis/groups.h"
#include "base/parallel.h"

/* Operations come as they end, and one may span several earlier ones. This many are kept. */
#define BUSY_SPANS_MAX 8

/* The data of one rank, host, NIC, or rank and peer. */
struct bandwidth_row {
	/* Those of one of its operations. `peer` is NULL unless the rows are by peer. */
	const struct endpoint *endpoint, *peer;
	uint64_t ops, bytes, read_bytes, write_bytes;
	/* From the first call to the last completion, which leaves out the start-up. */
	struct span span;
	/* The part of that with an operation pending, or NO_TIME from counters. */
	int64_t busy_ns;
	/* From counters: the first and the last completion of its endpoints. */
	struct span completions;
	/* The latest times that `busy_ns` is made of, in order. */
	struct span busy[BUSY_SPANS_MAX];
	size_t busy_count;
};

/* What one host's processes moved. */
struct host_bandwidth {
	/* Of struct bandwidth_row, by enum grouping. Some of the tables are not used. */
	struct hash_table rows[BY_NIC + 1];
};

struct bandwidth_part {
	struct bandwidth *bandwidth;
	uint64_t transfers, striped;
	char padding[CACHE_LINE];
};

struct bandwidth {
	const struct model *model;
	/* The rows by rank and by NIC are always kept, and those of this grouping too. */
	enum grouping by;
	/* By host number. */
	struct host_bandwidth *hosts;
	/* By endpoint number: the rows by rank and by NIC, once the endpoint has moved data. */
	struct bandwidth_row *(*rows_of)[2];
	/* One for each thread. */
	struct bandwidth_part *parts;

	/* The rest is valid on the root, after bandwidth_finish() or bandwidth_count(). */

	/* The sum of all ranks, without `busy_ns`. */
	struct bandwidth_row all;
	/* How many transfers there were, and how many had several stripes. Counters show neither.
	 */
	uint64_t transfers, striped;
	bool is_counted;
	/* From the first endpoint until the first operation, and until all ranks had had one. */
	int64_t startup_ns, all_started_ns;
};

/* Returns the sink for a pass over the events. */
struct sink_list bandwidth_open(struct bandwidth *bandwidth, const struct model *model,
				enum grouping by);

/* Both are collective. The first follows that pass, and the second reads the counters instead. */
void bandwidth_finish(struct bandwidth *bandwidth);
void bandwidth_count(struct bandwidth *bandwidth, struct model *model);

static inline bool bandwidth_can_group(enum grouping by)
{
	return by >= BY_RANK && by <= BY_NIC;
}

/* Returns the rows in the order of their keys, and then NULL. The caller frees the array. */
const struct bandwidth_row **bandwidth_rows(const struct bandwidth *bandwidth, enum grouping by,
					    size_t *count);

/* Returns bytes per second, or -1 without a time. */
static inline double bandwidth_rate(uint64_t bytes, int64_t ns)
{
	return ns > 0 ? 1e9 * (double)bytes / (double)ns : -1;
}

void bandwidth_free(struct bandwidth *bandwidth);

#endif /* ANALYSIS_BANDWIDTH_H */
