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
#include "record/protocol/recorder_config.h"

#define NODE_BEAT (5 * SECOND)
#define NODE_NAME_SIZE 96

enum {
	SAW_EFA = 0x1,
	SAW_SOFTWARE = 0x2,
	/* Something other than setup is in the trace. */
	SAW_EVENTS = 0x4,
	/* The delay ran out. */
	SAW_WINDOW = 0x8,
	SAW_MAX_SIZE = 0x10,
	SAW_FULL_DISK = 0x20,
	/* LTTng's daemon, or the session, went away. */
	SAW_LTTNG_END = 0x40,
	/* The buffers are smaller than they would be with more room in /dev/shm. */
	SAW_SMALL_SHM = 0x80,
	/* A snapshot may lack some setup. */
	SAW_INCOMPLETE = 0x100,
	/* At a limit, the counters went on; a flight recorder did too. */
	SAW_TOTALS_GO_ON = 0x200,
	SAW_FLIGHT_GOES_ON = 0x400,
	/* An early snapshot made room for a later one. */
	SAW_SNAPSHOT_REMOVED = 0x800,
};

/* What a node recorded, or all nodes together. */
struct outcome {
	/* `max_size` is the limit that was reached, or 0. */
	uint64_t bytes, lost, buffer, max_size;
	uint32_t saw;
	/* Processes: that loaded the plug-in; of those, left out by rank; that opened a domain. */
	uint32_t loaded, left_out, traced;
	/* Those of the last kind that outlived a job that ended well. */
	uint32_t running;
	/* Processes that could not be recorded. */
	uint32_t untraced;
	/* Streams that end before the session did. */
	uint32_t cut;
	/* Ring buffers in which a process died inside an event, and so caused a loss. */
	uint32_t stalled;
	/* Recorders: that ran to their end, and that did not. */
	uint32_t finished, killed;
	/* A provider other than efa that was chosen, or "". */
	char provider[64];
	/* The cause for the latest of `untraced`. */
	char why_untraced[128];
};

/* Readers of a finished trace take `host` from here, in any later release: it must not move. */
struct node {
	/* That of its directory: the host's, with a number if that was taken. */
	char name[NODE_NAME_SIZE];
	char host[HOST_NAME_MAX + 1], socket[SOCKET_NAME_SIZE];
	/* The inode of its network namespace. */
	uint64_t network;
	/* It has a flight recorder now; it keeps counters. */
	bool flight, counters;
	struct outcome outcome;
};

bool node_enter(struct node *node, const struct order *order, struct errmsg *errmsg);
void node_beat(const struct node *node, const struct directory *directory);
/* Tells others of a change. */
void node_publish(const struct node *node, const struct directory *directory);
/* Publishes the outcome. */
void node_leave(const struct node *node, const struct directory *directory);
/* For a node that could not start: it counts for nothing. */
void node_withdraw(const struct node *node, const struct directory *directory);

/* Returns false, with zeros, if the node has not said all about itself yet. */
bool node_read(const struct directory *directory, const char *name, struct node *node);

/*
 * Returns a connection to the node's recorder, or -1 with errno set: to EREMOTE if it runs on
 * another host, and to EACCES if it is another user's and we are not root.
 */
int node_connect(const struct directory *directory, const struct node *node);

bool node_is_live(const struct directory *directory, const char *name);
bool nodes_any_live(const struct directory *directory);

/* Whether nodes have recorded here, and none has in the last `seconds`. */
bool nodes_all_gone(const struct directory *directory, unsigned int seconds);

/* For a reader of the trace in `path`: adds the hosts that are known to have recorded there. */
void nodes_list_hosts(const char *path, struct names *hosts);

/* The same for those whose flight recorder was killed, and has not been saved. */
void nodes_list_killed(const char *path, struct names *hosts);

/* Adds up all outcomes, and counts the hosts. */
struct outcome nodes_total(const struct directory *directory, unsigned int *hosts);

#endif /* RECORD_PROTOCOL_NODE_REGISTRY_H */
