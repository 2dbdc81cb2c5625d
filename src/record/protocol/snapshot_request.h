/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Requests for snapshots. Anyone creates snapshot.N in the state directory, for N from 1.
 * Each node then writes DIR/snapshot-N/NODE, and answers saved.N.NODE or unsaved.N.NODE.
 */

#ifndef RECORD_PROTOCOL_SNAPSHOT_REQUEST_H
#define RECORD_PROTOCOL_SNAPSHOT_REQUEST_H

#include "record/protocol/node_registry.h"

enum reason {
	REASON_UNKNOWN,
	REASON_REQUEST,
	REASON_ERROR,
	REASON_STALL,
	REASON_SIGNAL,
	REASON_CRASH,
	REASON_FAILURE,
	/* The job ended on a node that had reached its size limit. No other node has to save. */
	REASON_END,
	REASONS,
};

/* For the trace, and for people. */
extern const struct reason_text {
	const char *name, *phrase;
} reason_texts[REASONS];

struct request {
	uint32_t reason;
	/* The node that asked, or "" for `efa-trace snapshot`. */
	char node[NODE_NAME_SIZE];
};

/* Returns the number of the latest request, or 0. */
unsigned int requests_count(const struct directory *directory);

/* Fails with EEXIST if another has taken the number. */
bool request_post(const struct directory *directory, unsigned int number,
		  const struct request *request);
bool request_read(const struct directory *directory, unsigned int number, struct request *request);

/* `problem` is NULL if the node has saved its part. */
void request_answer(const struct directory *directory, unsigned int number, const char *node,
		    const struct errmsg *errmsg);

enum answer {
	ANSWER_NONE,
	ANSWER_SAVED,
	ANSWER_FAILED
};
enum answer request_answer_of(const struct directory *directory, unsigned int number,
			      const char *node, struct errmsg *errmsg);

/* Whether the reason is that the job, or a part of it, has failed or been told to end. */
static inline bool reason_is_bad_end(enum reason reason)
{
	return reason == REASON_SIGNAL || reason == REASON_CRASH || reason == REASON_FAILURE;
}

/* Returns a node's directory in a snapshot, to be freed. */
char *request_node_path(const struct directory *directory, unsigned int number, const char *node);

/* Returns the snapshot's directory under `parent`, to be freed. */
char *request_directory(const char *parent, unsigned int number);

#endif /* RECORD_PROTOCOL_SNAPSHOT_REQUEST_H */
