/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Accepts connections and reads them. No client can make the recorder wait. */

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

#define SPEECH_MS 2000

/* Enough for the longest queue of connections that Linux allows by default. */
#define BATCHES_MAX (4096 / DESCRIPTORS_FOR_CALLERS)

void clients_init(struct clients *clients, int listener)
{
	*clients = (struct clients){ .listeners = { listener, -1 } };
	fcntl(listener, F_SETFL, O_NONBLOCK);
}

void clients_wait(struct clients *clients, int other, int timeout_ms)
{
	struct pollfd *sources = memory_resize(NULL, clients->count + 3, sizeof(*sources));

	for (size_t i = 0; i < clients->count; i++)
		sources[i] = (struct pollfd){ clients->each[i].link, POLLIN, 0 };
	sources[clients->count] = (struct pollfd){ clients->listeners[0], POLLIN, 0 };
	sources[clients->count + 1] = (struct pollfd){ clients->listeners[1], POLLIN, 0 };
	sources[clients->count + 2] = (struct pollfd){ other, POLLIN, 0 };
	poll(sources, clients->count + 3, timeout_ms);
	for (size_t i = 0; i < clients->count; i++)
		clients->each[i].stirred = sources[i].revents;
	free(sources);
}

/* Anyone can reach the abstract socket. */
static void add(struct clients *clients, int link)
{
	struct ucred peer;

	if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) ||
	    (peer.uid && peer.uid != geteuid())) {
		close(link);
		return;
	}
	clients->each = memory_resize(clients->each, clients->count + 1, sizeof(*clients->each));
	clients->each[clients->count++] =
		(struct client){ .link = link,
				 .pid = peer.pid,
				 .role = peer.uid == geteuid() ? CLIENT_CALLER : CLIENT_OBSERVER,
				 .stirred = true };
}

/* Returns whether more may be waiting. */
static bool accept_some(struct clients *clients, int listener)
{
	for (int i = 0; listener >= 0 && i < DESCRIPTORS_FOR_CALLERS; i++) {
		int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

		/* Out of descriptors, the socket stays readable. */
		if (link < 0 && errno != EAGAIN)
			clock_sleep(10 * MILLISECOND);
		if (link < 0)
			return false;
		add(clients, link);
	}
	return listener >= 0;
}

static void hang_up(struct client *client)
{
	close(client->link);
	client->link = -1;
}

/* Keeps the order, which is that in which each process sent its messages. */
static void sweep(struct clients *clients)
{
	size_t kept = 0;

	for (size_t i = 0; i < clients->count; i++)
		if (clients->each[i].link >= 0)
			clients->each[kept++] = clients->each[i];
	clients->count = kept;
}

static void read_all(struct clients *clients,
		     bool (*handle)(struct client *, const struct efa_tp_message *, void *),
		     void *arg)
{
	struct efa_tp_message message;

	for_each(client, clients->each, clients->count) {
		while (client->link >= 0 && (client->stirred || client->role == CLIENT_CALLER)) {
			bool received = efa_tp_ipc_receive(client->link, &message, NULL, 0);

			client->stirred = received;
			if (!received && errno == ETIMEDOUT)
				break;
			clients->lost_wrapper |= !received && client->role == CLIENT_RUNNING;
			if (!received ||
			    (client->role == CLIENT_OBSERVER &&
			     message.type != EFA_TP_LIVE_STATS) ||
			    !handle(client, &message, arg))
				hang_up(client);
		}
	}
	sweep(clients);
}

void clients_read(struct clients *clients,
		  bool (*handle)(struct client *, const struct efa_tp_message *, void *), void *arg)
{
	bool are_more = true;

	accept_some(clients, clients->listeners[1]);
	for (int i = 0; are_more && i < BATCHES_MAX; i++) {
		are_more = accept_some(clients, clients->listeners[0]);
		read_all(clients, handle, arg);
	}
}

void clients_admit(struct clients *clients, void (*answer)(const struct client *, void *),
		   void *arg)
{
	for_each(client, clients->each, clients->count) {
		if (client->role != CLIENT_JOINING)
			continue;
		answer(client, arg);
		hang_up(client);
	}
	sweep(clients);
}

struct client *clients_find(const struct clients *clients, enum client_role role)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->each[i].role == role && clients->each[i].link >= 0)
			return &clients->each[i];
	return NULL;
}

void clients_dismiss(struct clients *clients, bool last)
{
	for (size_t i = 0; i < clients->count; i++) {
		struct client *client = &clients->each[i];

		if (client->role != CLIENT_ENDED)
			continue;
		efa_tp_ipc_send(client->link,
				&(struct efa_tp_message){ .type = EFA_TP_ENDED, .value = last },
				-1);
		/* The first prints the last line, and then exits. */
		if (last)
			poll(&(struct pollfd){ client->link, POLLIN, 0 }, 1, SPEECH_MS);
		hang_up(client);
		last = false;
	}
	sweep(clients);
}

static bool refuse(struct client *client, const struct efa_tp_message *message, void *answer)
{
	if (message->type == EFA_TP_HELLO)
		efa_tp_ipc_send(client->link, answer, -1);
	return false;
}

void clients_refuse(struct clients *clients, const char *cause)
{
	struct efa_tp_message answer = { .type = EFA_TP_HELLO };

	text_copy(answer.text, cause);
	clients_read(clients, refuse, &answer);
}
