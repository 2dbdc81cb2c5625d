/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The connections to the recorder: from wrappers (the `efa-trace record` processes), from traced
 * processes and from `top`.
 */

#ifndef RECORD_DAEMON_CLIENTS_H
#define RECORD_DAEMON_CLIENTS_H

#include <stddef.h>

#include "ipc/message.h"
#include "record/daemon/recording/processes.h"

struct client {
	int fd;
	/* The client's pid in the recorder's pid namespace. */
	pid_t pid;
	enum client_role {
		/* The initial role. A traced process, or `top`, connects for one message. */
		CLIENT_ONE_SHOT,
		/* Root, if the recorder is not root. Only EFA_TP_LIVE_STATS is accepted. */
		CLIENT_STATS_ONLY,
		/* A process whose EFA_TP_JOIN is stored in `join` and has no reply yet. */
		CLIENT_JOINING,
		/* A wrapper that has sent EFA_TP_HELLO. */
		CLIENT_WRAPPER_RUNNING,
		/* A wrapper that has sent EFA_TP_ENDED, and waits for the reply. */
		CLIENT_WRAPPER_ENDED
	} role;
	struct join_request join;
	/* The wait status of a wrapper's command. The event loop clears it once handled. */
	int wait_status;
	/* The socket may have a message. */
	bool is_readable;
};

struct client_list {
	/* The abstract socket; and the socket file in the state directory, or -1. */
	int listeners[2];
	struct client *items;
	size_t count;
	/* Set when a wrapper hangs up while its command runs. The event loop clears it. */
	bool wrapper_was_killed;
};

void clients_init(struct client_list *clients, int listener);

/* Waits for a connection, a message, or input on `other_fd`, which may be -1. */
void clients_wait(struct client_list *clients, int other_fd, int timeout_ms);

/* Accepts new connections, and passes each message to `handle`, which returns false to hang up. */
void clients_read(struct client_list *clients,
		  bool (*handle)(struct client *, const struct efa_tp_message *, void *),
		  void *arg);

/* Calls `reply` for each CLIENT_JOINING, and then hangs up on it. */
void clients_reply_to_joins(struct client_list *clients,
			    void (*reply)(const struct client *, void *), void *arg);

/* Returns the first client with this role, or NULL. */
struct client *clients_find(const struct client_list *clients, enum client_role role);

/*
 * Replies to each CLIENT_WRAPPER_ENDED, which lets it exit. With `is_final`, the first of them is
 * told to print the summary line.
 */
void clients_release_wrappers(struct client_list *clients, bool is_final);

/* Tells the waiting wrappers why nothing can be recorded. Later ones start a new recorder. */
void clients_refuse(struct client_list *clients, const char *cause);

#endif /* RECORD_DAEMON_CLIENTS_H */
