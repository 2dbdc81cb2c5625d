/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The counters of a running job, at one moment. */

#ifndef TOP_SAMPLE_H
#define TOP_SAMPLE_H

#include "base/buffer.h"
#include "record/protocol/live_stats.h"
#include "record/protocol/node_registry.h"

extern const char *const kind_names[EFA_TP_COUNTERS_KINDS];

/* One process of this host on one NIC, or all of another node. */
struct stats_source {
	struct live_stats stats;
	/* When they were read, in the trace's clock; by the recorder of this name. */
	uint64_t time;
	char node[NODE_NAME_SIZE];
	/* Of another node: its reading before this one; its processes; how long ago it wrote. */
	struct stats_source *previous;
	uint64_t process_count, age;
};

struct job_sample {
	/* By rank, pid and NIC, and then the other nodes. */
	struct stats_source *sources;
	size_t count;
	/* Recorders of the job: that answered here; on other hosts; that keep no counters. */
	unsigned int local_recorders, remote_recorders, recorders_without_counters;
	bool reads_remote;
	/* Set if one that is here did not answer. */
	struct errmsg errmsg;
};

/* Other nodes are always counted, but have figures only with `everywhere`. */
void sample_take(struct job_sample *sample, const struct trace_dir *directory, bool reads_remote);
void sample_free(struct job_sample *sample);

/* Returns the same process and NIC in an earlier sample, or NULL. */
const struct stats_source *sample_find(const struct job_sample *sample,
				       const struct stats_source *source);

/* Whether the process has had anything to do with this kind. */
bool kind_is_used(const struct kind_stats *kind);

/* How long the oldest operation has been pending; how long no queue has been read. */
uint64_t source_oldest_pending_age(const struct stats_source *source, unsigned int kind);
uint64_t source_time_since_poll(const struct stats_source *source);

/* For text from the job: adds it as printable ASCII, with any other byte as \xNN. */
void put_printable(const char *text, struct buffer *out);

#endif /* TOP_SAMPLE_H */
