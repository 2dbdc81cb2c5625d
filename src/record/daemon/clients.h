/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The connections to the recorder's socket. */

#ifndef RECORD_DAEMON_CLIENTS_H
#define RECORD_DAEMON_CLIENTS_H

#include <stddef.h>

#include "ipc/message.h"

struct client {
	int link;
	/* As we see it. */
	pid_t pid;
	enum client_role {
		CLIENT_CALLER,
		/* Root, who may ask another user's recorder for figures and nothing else. */
		CLIENT_OBSERVER,
		/* A process whose EFA_TP_JOIN is in `join`, and not yet answered. */
		CLIENT_JOINING,
		/* A wrapper, from its hello; and once its command has ended. */
		CLIENT_RUNNING,
		CLIENT_ENDED
	} role;
	struct join {
		int32_t pid, rank;
		/* It is from the plug-in. */
		bool is_loaded;
	} join;
	/* The wait status of its command, until that has been dealt with. */
	int status;
	/* It may have something to read. */
	bool stirred;
};

struct clients {
	/* The abstract socket, and the one in the state directory or -1. */
	int listeners[2];
	struct client *each;
	size_t count;
	/* Set when a wrapper goes while its command runs: it was killed. */
	bool lost_wrapper;
};

void clients_init(struct clients *clients, int listener);

/* Returns early for a connection, a message, or the descriptor `other`, which may be -1. */
void clients_wait(struct clients *clients, int other, int timeout_ms);

/* Hands over each message that has come. `handle` returns false to hang up. */
void clients_read(struct clients *clients,
		  bool (*handle)(struct client *, const struct efa_tp_message *, void *),
		  void *arg);

/* Hands over each CLIENT_JOINING to be answered, and hangs up on it. */
void clients_admit(struct clients *clients, void (*answer)(const struct client *, void *),
		   void *arg);

/* Returns the first with that role, or NULL. */
struct client *clients_find(const struct clients *clients, enum client_role role);

/* Answers each CLIENT_ENDED, and hangs up on it. */
void clients_dismiss(struct clients *clients, bool last);

/* Tells the wrappers that are waiting why nothing is recorded. Later ones try anew. */
void clients_refuse(struct clients *clients, const char *cause);

#endif /* RECORD_DAEMON_CLIENTS_H */
