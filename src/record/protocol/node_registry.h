/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What each node's recorder leaves in the state directory: node.NODE holds its struct
 * node, and live.NODE is touched for as long as it records.
 */

#ifndef RECORD_PROTOCOL_NODE_REGISTRY_H
#define RECORD_PROTOCOL_NODE_REGISTRY_H

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "record/protocol/node_result.h"
#include "record/protocol/recorder_config.h"

#define NODE_HEARTBEAT_INTERVAL (5 * SECOND)
#define NODE_NAME_SIZE 96

/* Readers of a finished trace take `host` from here, in any later release: it must not move. */
struct node_info {
	/* That of its directory: the host's, with a number if that was taken. */
	char name[NODE_NAME_SIZE];
	char host[HOST_NAME_MAX + 1], socket_name[SOCKET_NAME_SIZE];
	/* The inode of its network namespace. */
	uint64_t netns_inode;
	/* It has a flight recorder now; it keeps counters. */
	bool has_flight, has_counters;
	struct node_result result;
};

bool node_register(struct node_info *node, const struct recorder_config *config,
		   struct errmsg *errmsg);
void node_heartbeat(const struct node_info *node, const struct trace_dir *directory);
/* Tells others of a change. */
void node_publish(const struct node_info *node, const struct trace_dir *directory);
/* Publishes the outcome. */
void node_finish(const struct node_info *node, const struct trace_dir *directory);
/* For a node that could not start: it counts for nothing. */
void node_unregister(const struct node_info *node, const struct trace_dir *directory);

/* Returns false, with zeros, if the node has not said all about itself yet. */
bool node_read(const struct trace_dir *directory, const char *name, struct node_info *node);

/*
 * Returns a connection to the node's recorder, or -1 with errno set: to EREMOTE if it runs on
 * another host, and to EACCES if it is another user's and we are not root.
 */
int node_connect(const struct trace_dir *directory, const struct node_info *node);

bool node_is_live(const struct trace_dir *directory, const char *name);
bool nodes_any_live(const struct trace_dir *directory);

/* Whether the node, or any node that has not finished, has a flight recorder. */
bool node_has_flight(const struct trace_dir *directory, const char *name);
bool nodes_any_has_flight(const struct trace_dir *directory);

/* Whether nodes have recorded here, and none has in the last `seconds`. */
bool nodes_all_ended(const struct trace_dir *directory, unsigned int seconds);

/* For a reader of the trace in `path`: adds the hosts that are known to have recorded there. */
void nodes_list_hosts(const char *path, struct names *hosts);

/* The same for those whose flight recorder was killed, and has not been saved. */
void nodes_list_killed(const char *path, struct names *hosts);

/* Adds up all outcomes, and counts the hosts. */
struct node_result nodes_sum_results(const struct trace_dir *directory, unsigned int *hosts);

#endif /* RECORD_PROTOCOL_NODE_REGISTRY_H */
