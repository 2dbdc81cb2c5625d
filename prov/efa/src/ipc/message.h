/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The messages between a job's processes and the recorder of their node. The other headers of ipc/
 * describe the memory that they share.
 *
 * The recorder listens on an abstract Unix socket. A traced process opens a new connection for each
 * message, so that it holds no descriptor that the program could close or pass to a child.
 */

#ifndef EFA_TP_IPC_MESSAGE_H
#define EFA_TP_IPC_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The environment variable that holds the socket's name. */
#define EFA_TP_RECORDER_VARIABLE "EFA_TP_RECORDER"

/* Increase this with any change to the messages, or to the layouts in the other headers of ipc/. */
#define EFA_TP_IPC_VERSION 6

/* How long a client waits for a reply. Hundreds of ranks may be queued ahead of it. */
#define EFA_TP_REPLY_TIMEOUT_MS 60000

/* The most descriptors that LTTng opens in a process for each CPU of the node. */
#define EFA_TP_FDS_PER_CPU 16

enum efa_tp_message_type {
	/*
	 * A process is about to load LTTng, which connects to the session daemon. The reply's
	 * `value` is 1 if it must not, because the daemon would run out of descriptors.
	 */
	EFA_TP_LOADING = 1,
	/*
	 * A process asks to be recorded. `value` is 1 from the plug-in, and 0 from libefa_join.so.
	 * The reply's `value` has EFA_TP_JOINED_* bits.
	 */
	EFA_TP_JOIN,
	/* A process opened a domain of the provider `name`. `value` has EFA_TP_DOMAIN_* bits. */
	EFA_TP_DOMAIN,
	/*
	 * A process uses the NIC `name`, whose GID is `gid` and whose sysfs directory is `text`.
	 * The recorder replies after it has sampled the NIC's hardware counters.
	 */
	EFA_TP_NIC,
	/*
	 * Data path direct hides an endpoint's packets. The recorder forwards this message to an
	 * `efa-trace record`.
	 */
	EFA_TP_DATA_PATH_DIRECT,
	/* A process asks for a zeroed struct efa_tp_pending. The reply carries its descriptor. */
	EFA_TP_PENDING_TABLE,
	/*
	 * A process asks for a zeroed struct efa_tp_counters. `value` is the ID of the endpoint or
	 * CQ, `name` its NIC, and `text` the program's name. The reply carries the descriptor.
	 */
	EFA_TP_COUNTERS,
	/* A process asks for a zeroed struct efa_tp_mpi_table. The reply carries its descriptor. */
	EFA_TP_MPI_TABLE,
	/*
	 * A process has found more code that calls MPI. The recorder replies after it has copied
	 * the process's mappings, which it needs for symbols even if the process ends at once.
	 */
	EFA_TP_MPI_CALLERS,
	/* A process read its first error completion. */
	EFA_TP_ERROR,
	/* A process is in exit(). */
	EFA_TP_EXITING,

	/*
	 * An `efa-trace record` has connected, and stays connected. On success the reply's `value`
	 * is 1, and its `text` is LTTNG_HOME if that must be set. On failure `value` is 0, and
	 * `text` is the cause.
	 */
	EFA_TP_HELLO,
	/* An `efa-trace record` is about to send its command the signal `value`. */
	EFA_TP_SIGNALLED,
	/*
	 * The command `pid` of an `efa-trace record` ended with the wait status `value`. The
	 * reply's `value` is 1 if it was the last on the node.
	 */
	EFA_TP_ENDED,

	/*
	 * `efa-trace top` asks for the current statistics. The reply carries the descriptor of a
	 * file in memory, whose layout is in src/record/protocol/live_stats.h.
	 */
	EFA_TP_LIVE_STATS,
};

enum {
	/* The recorder has added the process to its session. */
	EFA_TP_JOINED_RECORDED = 0x1,
	/* A flight recorder wants the process's pending operations and its first error. */
	EFA_TP_JOINED_FLIGHT = 0x2,
	/* The recorder wants the process's counters and pending operations. */
	EFA_TP_JOINED_COUNTED = 0x4
};

enum {
	/* The domain is on the software device. */
	EFA_TP_DOMAIN_SOFTWARE = 0x1,
	/* No LTTng session has enabled the process's events, although it has joined. */
	EFA_TP_DOMAIN_NO_SESSION = 0x2
};

struct efa_tp_message {
	uint32_t version;
	/* An enum efa_tp_message_type, which says what the other members mean. */
	uint32_t type;
	/* The pid in the sender's own pid namespace, which is what LTTng tracks. */
	int32_t pid;
	int32_t rank, value;
	char name[64], gid[48], text[1024];
};

/* Fills in the address of the abstract socket `name`, and returns the address's length. */
socklen_t efa_tp_ipc_address(struct sockaddr_un *address, const char *name);

/* Returns a connected socket, or -1. Unless `wait` is true, the socket is non-blocking. */
int efa_tp_ipc_connect(const char *name, bool wait);

/* `fd` is a descriptor to pass along, or -1. */
bool efa_tp_ipc_send(int sock, struct efa_tp_message *message, int fd);

/*
 * Receives one message. Unless `fd` is NULL, it gets the descriptor that came along, or -1. On
 * failure, errno is ETIMEDOUT or EPIPE.
 */
bool efa_tp_ipc_receive(int sock, struct efa_tp_message *message, int *fd, int timeout_ms);

/* Sends a message on a new connection. With `wait_for_reply`, the reply overwrites `message`. */
bool efa_tp_ipc_call(const char *name, struct efa_tp_message *message, bool wait_for_reply,
		     int *fd);

#endif /* EFA_TP_IPC_MESSAGE_H */
