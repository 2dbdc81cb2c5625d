/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All sockets are non-blocking, so a client that hangs cannot stop the recorder. */

#include "config.h"

#include "record/daemon/clients.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/daemon/recording/fd_limit.h"

/* How long the other wrappers are held back while one prints the summary line. */
#define SUMMARY_TIMEOUT_MS 2000

/* Enough for the longest queue of connections that Linux allows by default. */
#define BATCHES_MAX (4096 / ACCEPT_BATCH)

void clients_init(struct client_list *clients, int listener)
{
	*clients = (struct client_list){ .listeners = { listener, -1 } };
	fcntl(listener, F_SETFL, O_NONBLOCK);
}

void clients_wait(struct client_list *clients, int other_fd, int timeout_ms)
{
	struct pollfd *fds = memory_resize(NULL, clients->count + 3, sizeof(*fds));

	for (size_t i = 0; i < clients->count; i++)
		fds[i] = (struct pollfd){ clients->items[i].fd, POLLIN, 0 };
	fds[clients->count] = (struct pollfd){ clients->listeners[0], POLLIN, 0 };
	fds[clients->count + 1] = (struct pollfd){ clients->listeners[1], POLLIN, 0 };
	fds[clients->count + 2] = (struct pollfd){ other_fd, POLLIN, 0 };
	poll(fds, clients->count + 3, timeout_ms);
	for (size_t i = 0; i < clients->count; i++)
		clients->items[i].is_readable = fds[i].revents;
	free(fds);
}

/* Any user can reach the abstract socket, so only our own user and root are accepted. */
static void add_client(struct client_list *clients, int fd)
{
	struct ucred peer;

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) ||
	    (peer.uid && peer.uid != geteuid())) {
		close(fd);
		return;
	}
	clients->items = memory_resize(clients->items, clients->count + 1, sizeof(*clients->items));
	clients->items[clients->count++] =
		(struct client){ .fd = fd,
				 .pid = peer.pid,
				 .role = peer.uid == geteuid() ? CLIENT_ONE_SHOT :
								 CLIENT_STATS_ONLY,
				 .is_readable = true };
}

/* Returns whether more connections may be waiting. */
static bool accept_batch(struct client_list *clients, int listener)
{
	for (int i = 0; listener >= 0 && i < ACCEPT_BATCH; i++) {
		int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

		/* Without free descriptors the listener stays readable, so avoid a busy loop. */
		if (fd < 0 && errno != EAGAIN)
			clock_sleep(10 * MILLISECOND);
		if (fd < 0)
			return false;
		add_client(clients, fd);
	}
	return listener >= 0;
}

static void hang_up(struct client *client)
{
	close(client->fd);
	client->fd = -1;
}

/* Keeps the clients in order, since that is the order in which each process sent its messages. */
static void remove_closed(struct client_list *clients)
{
	size_t kept = 0;

	for (size_t i = 0; i < clients->count; i++)
		if (clients->items[i].fd >= 0)
			clients->items[kept++] = clients->items[i];
	clients->count = kept;
}

static void read_all(struct client_list *clients,
		     bool (*handle)(struct client *, const struct efa_tp_message *, void *),
		     void *arg)
{
	struct efa_tp_message message;

	for_each(client, clients->items, clients->count) {
		while (client->fd >= 0 &&
		       (client->is_readable || client->role == CLIENT_ONE_SHOT)) {
			bool received = efa_tp_ipc_receive(client->fd, &message, NULL, 0);

			client->is_readable = received;
			if (!received && errno == ETIMEDOUT)
				break;
			clients->wrapper_was_killed |=
				!received && client->role == CLIENT_WRAPPER_RUNNING;
			if (!received ||
			    (client->role == CLIENT_STATS_ONLY &&
			     message.type != EFA_TP_LIVE_STATS) ||
			    !handle(client, &message, arg))
				hang_up(client);
		}
	}
	remove_closed(clients);
}

void clients_read(struct client_list *clients,
		  bool (*handle)(struct client *, const struct efa_tp_message *, void *), void *arg)
{
	bool may_have_more = true;

	accept_batch(clients, clients->listeners[1]);
	for (int i = 0; may_have_more && i < BATCHES_MAX; i++) {
		may_have_more = accept_batch(clients, clients->listeners[0]);
		read_all(clients, handle, arg);
	}
}

void clients_reply_to_joins(struct client_list *clients,
			    void (*reply)(const struct client *, void *), void *arg)
{
	for_each(client, clients->items, clients->count) {
		if (client->role != CLIENT_JOINING)
			continue;
		reply(client, arg);
		hang_up(client);
	}
	remove_closed(clients);
}

struct client *clients_find(const struct client_list *clients, enum client_role role)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->items[i].role == role && clients->items[i].fd >= 0)
			return &clients->items[i];
	return NULL;
}

void clients_release_wrappers(struct client_list *clients, bool is_final)
{
	for (size_t i = 0; i < clients->count; i++) {
		struct client *client = &clients->items[i];

		if (client->role != CLIENT_WRAPPER_ENDED)
			continue;
		efa_tp_ipc_send(client->fd,
				&(struct efa_tp_message){ .type = EFA_TP_ENDED, .value = is_final },
				-1);
		/* Wait for this wrapper to print the summary line and exit. */
		if (is_final)
			poll(&(struct pollfd){ client->fd, POLLIN, 0 }, 1, SUMMARY_TIMEOUT_MS);
		hang_up(client);
		is_final = false;
	}
	remove_closed(clients);
}

static bool refuse(struct client *client, const struct efa_tp_message *message, void *reply)
{
	if (message->type == EFA_TP_HELLO)
		efa_tp_ipc_send(client->fd, reply, -1);
	return false;
}

void clients_refuse(struct client_list *clients, const char *cause)
{
	struct efa_tp_message reply = { .type = EFA_TP_HELLO };

	text_copy(reply.text, cause);
	clients_read(clients, refuse, &reply);
}
