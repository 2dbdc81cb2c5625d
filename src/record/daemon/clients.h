/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The connections to the recorder's socket. */

#ifndef RECORD_DAEMON_CLIENTS_H
#define RECORD_DAEMON_CLIENTS_H

#include <stddef.h>

#include "ipc/message.h"
#include "record/daemon/recording/processes.h"

struct client {
	int fd;
	/* As we see it. */
	pid_t pid;
	enum client_role {
		CLIENT_ONE_SHOT,
		/* Root, who may ask another user's recorder for figures and nothing else. */
		CLIENT_STATS_ONLY,
		/* A process whose EFA_TP_JOIN is in `join`, and not yet answered. */
		CLIENT_JOINING,
		/* A wrapper, from its hello; and once its command has ended. */
		CLIENT_WRAPPER_RUNNING,
		CLIENT_WRAPPER_ENDED
	} role;
	struct join_request join;
	/* The wait status of its command, until that has been dealt with. */
	int wait_status;
	/* It may have something to read. */
	bool is_readable;
};

struct client_list {
	/* The abstract socket, and the one in the state directory or -1. */
	int listeners[2];
	struct client *items;
	size_t count;
	/* Set when a wrapper goes while its command runs: it was killed. */
	bool wrapper_was_killed;
};

void clients_init(struct client_list *clients, int listener);

/* Returns early for a connection, a message, or the descriptor `other`, which may be -1. */
void clients_wait(struct client_list *clients, int other_fd, int timeout_ms);

/* Hands over each message that has come. `handle` returns false to hang up. */
void clients_read(struct client_list *clients,
		  bool (*handle)(struct client *, const struct efa_tp_message *, void *),
		  void *arg);

/* Hands over each CLIENT_JOINING to be answered, and hangs up on it. */
void clients_reply_to_joins(struct client_list *clients,
			    void (*reply)(const struct client *, void *), void *arg);

/* Returns the first with that role, or NULL. */
struct client *clients_find(const struct client_list *clients, enum client_role role);

/* Answers each CLIENT_WRAPPER_ENDED, and hangs up on it. */
void clients_release_wrappers(struct client_list *clients, bool is_final);

/* Tells the wrappers that are waiting why nothing is recorded. Later ones try anew. */
void clients_refuse(struct client_list *clients, const char *cause);

#endif /* RECORD_DAEMON_CLIENTS_H */
