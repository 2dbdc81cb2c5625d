/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Requests for snapshots, and the nodes' replies, as state files. A recorder or `efa-trace
 * snapshot` creates snapshot.N, for N from 1. Each node then writes DIR/snapshot-N/NODE, and
 * replies by creating saved.N.NODE or unsaved.N.NODE.
 */

#ifndef RECORD_PROTOCOL_SNAPSHOT_REQUEST_H
#define RECORD_PROTOCOL_SNAPSHOT_REQUEST_H

#include "record/protocol/node_registry.h"

enum snapshot_reason {
	REASON_UNKNOWN,
	/* The user ran `efa-trace snapshot`. */
	REASON_REQUEST,
	/* A process read its first error completion. */
	REASON_ERROR,
	/* A process had no completion for the time of --stall. */
	REASON_STALL,
	/* A wrapper received a termination signal. */
	REASON_SIGNAL,
	/* A process was killed, or crashed. */
	REASON_CRASH,
	/* A command exited with a status other than 0. */
	REASON_FAILURE,
	/* The job ended on a node that had reached its size limit. No other node has to save. */
	REASON_END,
	REASON_COUNT,
};

/* Each reason's `name` goes into efa:record_snapshot, and its `phrase` into the summary line. */
extern const struct snapshot_reason_text {
	const char *name, *phrase;
} snapshot_reason_texts[REASON_COUNT];

struct snapshot_request {
	/* An enum snapshot_reason. */
	uint32_t reason;
	/* The node that made the request, or "" for `efa-trace snapshot`. */
	char node[NODE_NAME_SIZE];
};

/* Returns the number of the latest request, or 0. */
unsigned int snapshot_request_count(const struct trace_dir *directory);

/* Fails with EEXIST if another request has taken the number. */
bool snapshot_request_post(const struct trace_dir *directory, unsigned int number,
			   const struct snapshot_request *request);
bool snapshot_request_read(const struct trace_dir *directory, unsigned int number,
			   struct snapshot_request *request);

/* `errmsg` says why the node could not save its part, and is NULL if it has. */
void snapshot_reply_write(const struct trace_dir *directory, unsigned int number, const char *node,
			  const struct errmsg *errmsg);

enum snapshot_reply {
	REPLY_NONE,
	REPLY_SAVED,
	REPLY_FAILED
};

/* With REPLY_FAILED, sets `errmsg` to the node's cause. */
enum snapshot_reply snapshot_reply_read(const struct trace_dir *directory, unsigned int number,
					const char *node, struct errmsg *errmsg);

struct snapshot_replies {
	/* The nodes that have a flight recorder. */
	unsigned int expected;
	/* The nodes that have saved their part. */
	unsigned int saved;
};

/*
 * Waits until every node with a flight recorder has replied to request `number`, for at most
 * `timeout` ns in all. Calls `on_missing`, unless it is NULL, for each node that has not saved.
 */
struct snapshot_replies
snapshot_await_replies(const struct trace_dir *directory, unsigned int number, uint64_t timeout,
		       void (*on_missing)(const char *node, const struct errmsg *cause));

/* Whether the reason is that the job, or a part of it, has failed or been told to end. */
static inline bool reason_is_abnormal_end(enum snapshot_reason reason)
{
	return reason == REASON_SIGNAL || reason == REASON_CRASH || reason == REASON_FAILURE;
}

/* Returns a node's directory in a snapshot, to be freed. */
char *snapshot_node_path(const struct trace_dir *directory, unsigned int number, const char *node);

/* Returns the snapshot's directory under `parent`, to be freed. */
char *snapshot_path(const char *parent, unsigned int number);

#endif /* RECORD_PROTOCOL_SNAPSHOT_REQUEST_H */
