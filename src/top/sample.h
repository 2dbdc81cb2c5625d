/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Collects the counters of a running job at one moment. */

#ifndef TOP_SAMPLE_H
#define TOP_SAMPLE_H

#include "base/buffer.h"
#include "record/protocol/live_stats.h"
#include "record/protocol/node_registry.h"

extern const char *const kind_names[EFA_TP_COUNTERS_KINDS];

/* In place of a kind: all kinds together. */
#define ALL_KINDS EFA_TP_COUNTERS_KINDS

/* What a row, or a series of a metric, stands for. */
enum top_rows {
	/* A process. */
	ROWS_BY_RANK,
	/* One kind of operation of a process. */
	ROWS_BY_KIND,
	/* One kind of operation of a process on one NIC. */
	ROWS_BY_NIC,
	ROWS_BY_COUNT
};

/* One process of this host, on one NIC with ROWS_BY_NIC; or the sum of a remote node. */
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
	enum top_rows by;
	/* Some source uses the software device. */
	bool is_software;
	/* Set if a local recorder did not reply. */
	struct errmsg errmsg;
};

/* Remote nodes are always counted, but become sources only with `reads_remote`. */
void sample_take(struct job_sample *sample, const struct trace_dir *directory, bool reads_remote,
		 enum top_rows by);
void sample_free(struct job_sample *sample);

/* Returns the source in `sample` with the same process and NIC as `source`, or NULL. */
const struct stats_source *sample_find(const struct job_sample *sample,
				       const struct stats_source *source);

/*
 * Returns the totals of one kind, or of ALL_KINDS. The latter have no latencies of receives, which
 * measure the wait for a sender, or the life of a standing buffer.
 */
struct kind_stats source_totals(const struct stats_source *source, unsigned int kind);

/* Whether the source has a row for this kind, or for ALL_KINDS. */
bool source_has_row(const struct stats_source *source, unsigned int kind, enum top_rows by);

/* Returns how many standing buffers a row for this kind has. */
uint64_t source_standing(const struct stats_source *source, unsigned int kind);

struct directed_bytes {
	/* Of sends, writes and atomics. */
	uint64_t out;
	/* Of receives, reads, and peers' writes with immediate data. */
	uint64_t in;
};

/* Returns the bytes of one kind, or of ALL_KINDS. */
struct directed_bytes source_bytes(const struct stats_source *source, unsigned int kind);

/* Returns how long before the sample `time` was, in ns, or 0 if `time` is 0. */
uint64_t source_time_since(const struct stats_source *source, uint64_t time);

/* Returns how long no CQ has been read, in ns, or 0 if one was read just now. */
uint64_t source_time_since_poll(const struct stats_source *source);

/* Appends text that comes from the job as printable ASCII, with any other byte as \xNN. */
void put_printable(const char *text, struct buffer *out);

#endif /* TOP_SAMPLE_H */
