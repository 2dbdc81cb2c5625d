/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Sets up communicators. The sender sends one message to the receiver, which answers with one. Both
 * use an endpoint of their own on the first rail.
 */

#ifndef CONNECTION_H
#define CONNECTION_H

#include "rails.h"

/* What one end of a communicator tells the other. */
struct comm_info {
	uint32_t id;
	char data_names[RAILS_MAX][NAME_SIZE], control_names[RAILS_MAX][NAME_SIZE];
	uint64_t mailbox, mailbox_keys[RAILS_MAX];
};

struct connection_config {
	/* The length of a message. What does not fit is cut from the end of its comm_info. */
	size_t len;
	/* Each describes its end in `own`. A receiver gets the sender's description in `peer`. */
	struct comm *(*create_sender)(struct comm_info *own);
	struct comm *(*create_receiver)(struct comm_info *own, const struct comm_info *peer);
	void (*complete_sender)(struct comm *comm, const struct comm_info *peer);
};

void connections_open(const struct connection_config *config);
void connections_close(void);

/* These calls of struct net are the same in both protocols. */
#define CONNECTION_CALLS connection_listen, connection_connect, connection_accept
struct listener *connection_listen(struct net_handle *handle);
struct comm *connection_connect(struct net_handle *handle);
struct comm *connection_accept(struct listener *listener);

#endif /* CONNECTION_H */
