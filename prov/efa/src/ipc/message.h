/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What a job's processes and their node's recorder say to each other.
 *
 * The recorder listens on an abstract socket. A traced process connects anew for
 * each message, so that it holds no descriptor which the program could close or pass on.
 */

#ifndef EFA_TP_IPC_MESSAGE_H
#define EFA_TP_IPC_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Holds the socket's name. */
#define EFA_TP_RECORDER_VARIABLE "EFA_TP_RECORDER"

/* Rises with any change to this file, ipc/pending_table.h or ipc/counters.h. */
#define EFA_TP_IPC_VERSION 3

/* How long anyone waits for an answer. Hundreds of ranks may be in the queue. */
#define EFA_TP_REPLY_TIMEOUT_MS 60000

/* LTTng opens up to so many descriptors in a process for each of the node's CPUs. */
#define EFA_TP_FDS_PER_CPU 16

enum efa_tp_message_type {
	/*
	 * From a process that is about to load LTTng, which connects to the session daemon. The
	 * answer's `value` is 1 if it must not, since the daemon would run out of descriptors.
	 */
	EFA_TP_LOADING = 1,
	/* From a traced process. `value` is 1 from the plug-in. The answer's is EFA_TP_JOINED_*. */
	EFA_TP_JOIN,
	/* It opened a domain of the provider `name`. `value` has EFA_TP_DOMAIN_* bits. */
	EFA_TP_DOMAIN,
	/* It uses the NIC `name`, with `text` its directory in sysfs. Answered after a sample. */
	EFA_TP_NIC,
	/* Data path direct hides an endpoint's packets. The recorder passes this to a wrapper. */
	EFA_TP_DATA_PATH_DIRECT,
	/* The answer brings the descriptor of a struct efa_tp_pending, all zeros. */
	EFA_TP_PENDING_TABLE,
	/*
	 * The same for a struct efa_tp_counters. `value` is the ID of the endpoint or queue,
	 * `name` its NIC, and `text` the program.
	 */
	EFA_TP_COUNTERS,
	/* It read its first error completion. */
	EFA_TP_ERROR,
	/* It is in exit(). */
	EFA_TP_EXITING,

	/*
	 * From a wrapper, which is `efa-trace record` and stays connected. The answer's
	 * `value` is 1, with LTTNG_HOME in `text` if that must be set; or 0, with the cause.
	 */
	EFA_TP_HELLO,
	/* Its command is about to get the signal `value`. */
	EFA_TP_SIGNALLED,
	/* The command `pid` ended with wait status `value`. The answer's is 1 for the last out. */
	EFA_TP_ENDED,

	/* From `efa-trace top`. The answer brings a file in memory; see
	 * record/protocol/live_stats.h. */
	EFA_TP_LIVE_STATS,
};

enum {
	EFA_TP_JOINED_RECORDED = 0x1,
	EFA_TP_JOINED_FLIGHT = 0x2,
	EFA_TP_JOINED_COUNTED = 0x4
};

enum {
	EFA_TP_DOMAIN_SOFTWARE = 0x1,
	/* No session of LTTng's has reached the process, although it has joined. */
	EFA_TP_DOMAIN_NO_SESSION = 0x2
};

struct efa_tp_message {
	uint32_t version, type;
	/* The pid is the sender's own view of it, as LTTng has it. */
	int32_t pid, rank, value;
	char name[64], gid[48], text[1024];
};

/* Returns the address's length. */
socklen_t efa_tp_ipc_address(struct sockaddr_un *address, const char *name);

/* Returns a connected socket, or -1. With `wait` false, nothing that is done with it blocks. */
int efa_tp_ipc_connect(const char *name, bool wait);

/* `fd` is a descriptor to pass along, or -1. */
bool efa_tp_ipc_send(int sock, struct efa_tp_message *message, int fd);

/*
 * Sets errno to ETIMEDOUT, or else to EPIPE, if it fails. `fd`, unless NULL,
 * gets the descriptor that came along, or -1.
 */
bool efa_tp_ipc_receive(int sock, struct efa_tp_message *message, int *fd, int timeout_ms);

/* Sends one message on a connection of its own. With `answered`, the answer replaces it. */
bool efa_tp_ipc_call(const char *name, struct efa_tp_message *message, bool wait_for_reply,
		     int *fd);

#endif /* EFA_TP_IPC_MESSAGE_H */
