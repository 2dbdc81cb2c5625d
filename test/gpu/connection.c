/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The exchange of messages that sets up a communicator. */

#include "connection.h"

#define STANDING_RECEIVES 32
#define EXCHANGES_MAX (6 * CHANNELS_MAX)

struct message {
	/* The indexes of the exchange at the message's receiver and sender. */
	uint32_t to, from;
	char name[NAME_SIZE];
	struct comm_info info;
};

/* One end of an exchange, also that of the end that connects. */
struct listener {
	bool listens, has_sent, has_received;
	struct message received;
	fi_addr_t peer;
	struct op send;
	struct comm *comm;
};

struct handle {
	char name[NAME_SIZE];
	uint32_t index;
	/* The exchange of the end that connects, once it has begun. */
	struct listener *own;
};

static struct connection_config config;
static struct endpoint endpoint;
static struct pool pool;
static struct listener exchanges[EXCHANGES_MAX];
static int exchange_count;

static size_t used_len(void)
{
	return config.len < sizeof(struct message) ? config.len : sizeof(struct message);
}

static void on_message(const struct completion *entry)
{
	struct standing_recv *recv = entry->owner;
	struct listener *exchange = &exchanges[((struct message *)recv->buffer)->to];

	memcpy(&exchange->received, recv->buffer, used_len());
	exchange->has_received = true;
	if (exchange->listens)
		exchange->peer = endpoint_insert(&endpoint, exchange->received.name);
	standing_recv_post(recv, 0);
}

static void on_sent(const struct completion *entry)
{
	((struct listener *)entry->owner)->has_sent = true;
}

static void send_message(struct listener *exchange, struct message *message)
{
	struct standing_recv *space = pool_take(&pool, &endpoint);

	message->from = exchange - exchanges;
	memcpy(message->name, endpoint.name, NAME_SIZE);
	memcpy(space->buffer, message, used_len());
	exchange->send = (struct op){ .on_completion = on_sent, .owner = exchange };
	submit(fi_send(endpoint.ep, space->buffer, config.len, region_desc(space->region, 0),
		       exchange->peer, &exchange->send));
}

void connections_open(const struct connection_config *wanted)
{
	config = *wanted;
	pool = (struct pool){
		.len = config.len, .initial = 16, .access = MESSAGE_ACCESS, .on_message = on_message
	};
	endpoint_open(&endpoint, 0);
	pool_open(&pool);
	pool_post(&pool, &endpoint, STANDING_RECEIVES, false);
}

void connections_close(void)
{
	endpoint_close(&endpoint);
	pool_close(&pool);
}

struct listener *connection_listen(struct net_handle *net_handle)
{
	struct handle handle = { .index = exchange_count };

	memcpy(handle.name, endpoint.name, NAME_SIZE);
	memcpy(net_handle, &handle, sizeof(handle));
	exchanges[exchange_count].listens = true;
	return &exchanges[exchange_count++];
}

struct comm *connection_connect(struct net_handle *net_handle)
{
	struct listener *exchange;
	struct handle handle;

	memcpy(&handle, net_handle, sizeof(handle));
	exchange = handle.own;
	if (!exchange) {
		struct message message = { .to = handle.index };

		exchange = handle.own = &exchanges[exchange_count++];
		memcpy(net_handle, &handle, sizeof(handle));
		exchange->comm = config.create_sender(&message.info);
		exchange->peer = endpoint_insert(&endpoint, handle.name);
		send_message(exchange, &message);
	}
	rails_poll();
	if (!exchange->has_sent || !exchange->has_received)
		return NULL;
	config.complete_sender(exchange->comm, &exchange->received.info);
	return exchange->comm;
}

struct comm *connection_accept(struct listener *exchange)
{
	rails_poll();
	if (exchange->has_received && !exchange->comm) {
		struct message message = { .to = exchange->received.from };

		exchange->comm = config.create_receiver(&message.info, &exchange->received.info);
		send_message(exchange, &message);
	}
	return exchange->has_sent ? exchange->comm : NULL;
}
