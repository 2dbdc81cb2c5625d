/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects the counters of a running job at one moment. */

#ifndef TOP_SAMPLE_H
#define TOP_SAMPLE_H

#include "base/buffer.h"
#include "record/protocol/live_stats.h"
#include "record/protocol/node_registry.h"

extern const char *const kind_names[EFA_TP_COUNTERS_KINDS];

/* One process of this host on one NIC, or the sum of a remote node. */
struct stats_source {
	struct live_stats stats;
	/* When the counters were read, in the trace's clock. */
	uint64_t time;
	char node[NODE_NAME_SIZE];
	/* For a remote node, its previous sample. NULL for a local process. */
	struct stats_source *previous;
	/* For a remote node, how many processes it has. */
	uint64_t process_count;
	/* For a remote node, how long ago it wrote the sample, in ns. */
	uint64_t age;
};

struct job_sample {
	/* The local processes by rank, pid and NIC, and then the remote nodes. */
	struct stats_source *sources;
	size_t count;
	/* The job's recorders on this host that replied. */
	unsigned int local_recorders;
	/* Its recorders on other hosts. */
	unsigned int remote_recorders;
	unsigned int recorders_without_counters;
	bool reads_remote;
	/* Set if a local recorder did not reply. */
	struct errmsg errmsg;
};

/* Remote nodes are always counted, but become sources only with `reads_remote`. */
void sample_take(struct job_sample *sample, const struct trace_dir *directory, bool reads_remote);
void sample_free(struct job_sample *sample);

/* Returns the source in `sample` with the same process and NIC as `source`, or NULL. */
const struct stats_source *sample_find(const struct job_sample *sample,
				       const struct stats_source *source);

/* Whether the process has attempted any operation of this kind. */
bool kind_is_used(const struct kind_stats *kind);

/* Returns how long the oldest operation of this kind has been pending, in ns, or 0. */
uint64_t source_oldest_pending_age(const struct stats_source *source, unsigned int kind);

/* Returns how long no CQ has been read, in ns, or 0 if one was read just now. */
uint64_t source_time_since_poll(const struct stats_source *source);

/* Appends text that comes from the job as printable ASCII, with any other byte as \xNN. */
void put_printable(const char *text, struct buffer *out);

#endif /* TOP_SAMPLE_H */
