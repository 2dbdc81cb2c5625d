/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Which nodes record in a trace's directory, and whether they are alive. Each node's recorder keeps
 * two state files: node.NODE holds its struct node_info, and live.NODE is its heartbeat, which is
 * touched for as long as it records.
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

/* Later releases read `host` from the files of old traces, so its offset must never change. */
struct node_info {
	/* The name of the node's directory: the host name, with a number if that was taken. */
	char name[NODE_NAME_SIZE];
	char host[HOST_NAME_MAX + 1], socket_name[SOCKET_NAME_SIZE];
	/* The inode of the recorder's network namespace. */
	uint64_t netns_inode;
	/* The node has a flight recorder now. */
	bool has_flight;
	bool has_counters;
	struct node_result result;
};

/* Fills in `node`, chooses a free name for it, and creates its two files. */
bool node_register(struct node_info *node, const struct recorder_config *config,
		   struct errmsg *errmsg);
void node_heartbeat(const struct node_info *node, const struct trace_dir *directory);
/* Rewrites node.NODE after a change. */
void node_publish(const struct node_info *node, const struct trace_dir *directory);
/* Publishes the node's result, and removes its heartbeat. */
void node_finish(const struct node_info *node, const struct trace_dir *directory);
/* Removes all files of a node that could not start. */
void node_unregister(const struct node_info *node, const struct trace_dir *directory);

/* Returns false, with all but `name` zeroed, if the node's file is missing or incomplete. */
bool node_read(const struct trace_dir *directory, const char *name, struct node_info *node);

/*
 * Returns a connection to the node's recorder, or -1 with errno set. EREMOTE means that the
 * recorder runs on another host, and EACCES that it is another user's and we are not root.
 */
int node_connect(const struct trace_dir *directory, const struct node_info *node);

bool node_is_live(const struct trace_dir *directory, const char *name);
bool nodes_any_live(const struct trace_dir *directory);

/* Whether the node, or any node that has not finished, has a flight recorder. */
bool node_has_flight(const struct trace_dir *directory, const char *name);
bool nodes_any_has_flight(const struct trace_dir *directory);

/* Whether some node has recorded here, and all nodes have ended at least `seconds` ago. */
bool nodes_all_ended(const struct trace_dir *directory, unsigned int seconds);

/* For a reader of the trace in `path`: adds to `hosts` each host that has recorded there. */
void nodes_list_hosts(const char *path, struct names *hosts);

/* Adds to `hosts` each host whose flight recorder was killed and has not been saved. */
void nodes_list_killed(const char *path, struct names *hosts);

/* Returns the sum of all nodes' results, and sets `*hosts` to the number of distinct hosts. */
struct node_result nodes_sum_results(const struct trace_dir *directory, unsigned int *hosts);

#endif /* RECORD_PROTOCOL_NODE_REGISTRY_H */
