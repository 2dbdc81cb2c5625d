/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the numbers in events to endpoints and their peers. */

#include "config.h"

#include "model/directory.h"
#include "model/scribe.h"

#define UNKNOWN_HANDLE 0xffff

/*
 * What an address, or a handle with a queue pair, stands for until a time on the host's own clock.
 */
struct way {
	uint64_t key;
	int64_t until;
	struct channel *channel;
};

static const struct endpoint *stand_in(struct scribe *scribe, uint32_t id,
				       const struct event *event)
{
	struct process *process = &arena_new(&scribe->arena, struct known_process)->process;
	struct domain *domain = arena_new(&scribe->arena, struct domain);
	struct endpoint *endpoint = arena_new(&scribe->arena, struct endpoint);

	*process = (struct process)UNKNOWN_PROCESS(scribe->host);
	process->pid = field_or_none(event, has_field(event, F_pid) ? F_pid : F_vpid);
	*domain = (struct domain)UNKNOWN_DOMAIN(0, process);
	*endpoint = (struct endpoint)UNKNOWN_ENDPOINT(id, domain);
	return endpoint;
}

static const struct span *gap_of(struct scribe *scribe, uint32_t domain)
{
	struct span *gap = hash_table_get(&scribe->things, thing_key(THING_GAP, domain), 0) ?:
				   arena_new(&scribe->arena, struct span);

	hash_table_put(&scribe->things, thing_key(THING_GAP, domain), 0, gap);
	return gap;
}

static struct port *open_port(struct scribe *scribe, uint32_t id, const struct event *event)
{
	const struct endpoint *endpoint = host_object(scribe->host, OBJECT_ENDPOINT, id, 0);
	const struct endpoint *first = endpoint ?
					       job_endpoint(scribe->job, endpoint->first_on_queue) :
					       host_object(scribe->host, OBJECT_QUEUE, id, 0);
	struct port *port = arena_new(&scribe->arena, struct port);

	port->scribe = scribe;
	port->id = id;
	port->endpoint = endpoint ?: stand_in(scribe, id, event);
	port->gap = gap_of(scribe, port->endpoint->domain->id);
	port->pace = pace_of(scribe, process_of(port->endpoint));
	port->latest_event = port->lost_at = port->latest_end = port->idle = port->forgot_arrivals =
		NO_TIME;
	port->op_after_loss = 1;
	TAILQ_INIT(&port->receives);
	TAILQ_INIT(&port->open_to_all);
	for (int i = 0; i < 2; i++) {
		STAILQ_INIT(&port->bare[i].list);
		port->bare[i].trusted = true;
	}
	hash_table_put(&scribe->things, thing_key(THING_PORT, id), 0, port);
	port->next_user = hash_table_put(&scribe->things,
					 thing_key(THING_USERS, port->endpoint->table), 0, port);
	*arena_push(&scribe->arena, scribe->ports, scribe->port_count) = port;
	port->first_on_queue =
		first && first != endpoint ? port_with(scribe, first->id, event) : port;
	return port;
}

struct port *port_find(struct scribe *scribe, uint32_t id, const struct event *event)
{
	return hash_table_get(&scribe->things, thing_key(THING_PORT, id), 0) ?:
		       open_port(scribe, id, event);
}

static struct channel *channel_to(struct port *port, uint32_t peer)
{
	struct scribe *scribe = port->scribe;
	uint64_t key = thing_key(THING_CHANNEL, port->id);
	struct channel *channel = hash_table_get(&scribe->things, key, peer);

	if (channel || peer == ANYONE || port->endpoint->number == ANYONE)
		return channel;
	channel = arena_new(&scribe->arena, struct channel);
	port->pace->peers++;
	channel->port = port;
	channel->peer = peer;
	channel->endpoint = job_endpoint(scribe->job, peer);
	channel->is_near = are_neighbours(port->endpoint, channel->endpoint);
	channel->anchored = port->lost_at == NO_TIME;
	channel->expects = port->forgot_arrivals == NO_TIME;
	channel->unsure = !channel->expects || !port->endpoint->witnessed;
	TAILQ_INIT(&channel->sends);
	TAILQ_INIT(&channel->receives);
	SLIST_INSERT_HEAD(&port->channels, channel, link);
	hash_table_put(&scribe->things, key, peer, channel);
	return channel;
}

static struct way *way_with(struct port *port, struct way **latest, enum thing kind, uint64_t key)
{
	struct scribe *scribe = port->scribe;

	if (*latest && (*latest)->key == key)
		return *latest;
	*latest = hash_table_get(&scribe->things, thing_key(kind, port->id), key);
	if (!*latest) {
		*latest = arena_new(&scribe->arena, struct way);
		**latest = (struct way){ key, INT64_MIN, NULL };
		hash_table_put(&scribe->things, thing_key(kind, port->id), key, *latest);
	}
	return *latest;
}

struct channel *channel_at_address(struct port *port, const struct event *event, uint32_t address)
{
	struct way *way = address == ANYONE ?
				  NULL :
				  way_with(port, &port->by_address, THING_ADDRESS_WAY, address);
	const struct meaning *meaning;

	if (!way || event->raw->time < way->until)
		return way ? way->channel : NULL;
	way->until = INT64_MAX;
	meaning = meaning_at(
		host_object(port->scribe->host, OBJECT_ADDRESS, port->endpoint->table, address),
		event->raw->time, &way->until);
	/* Until the survey has found out, a classic trace's peers are strangers that their
	 * addresses name. */
	way->channel = channel_to(port, meaning			   ? meaning->peer :
					port->scribe->job->classic ? STRANGER | address :
								     ANYONE);
	return way->channel;
}

/* The provider forgets the peer, and with it both counts of msg_id. */
void ports_remove_address(struct scribe *scribe, const struct event *event)
{
	struct port *port =
		hash_table_get(&scribe->things, thing_key(THING_USERS, field(event, F_table)), 0);

	for (; port; port = port->next_user) {
		struct channel *channel = channel_at_address(port, event, field(event, F_peer));

		if (channel) {
			sending_forget(channel);
			channel->base = -channel->ordinals;
			channel->anchored = true;
			arriving_restart(channel);
		}
	}
}

static struct way *way_of_packet(struct port *port, const struct event *event)
{
	return way_with(port, &port->by_packet, THING_PACKET_WAY,
			field(event, F_card) << 32 | field(event, F_ah) << 16 |
				field(event, F_peer_qpn));
}

/* Returns 0 if the setup lacks the handle. */
static uint64_t gid_at_handle(const struct port *port, const struct event *event, int64_t *until)
{
	const struct meaning *handle =
		meaning_at(host_object(port->scribe->host, OBJECT_HANDLE,
				       process_id(process_of(port->endpoint)),
				       field(event, F_card) << 16 | field(event, F_ah)),
			   event->raw->time, until);

	return handle ? handle->value : 0;
}

struct channel *channel_of_packet(struct port *port, const struct event *event)
{
	bool is_named = port->source_gid && port->source_seq + 1 == (uint32_t)field(event, F_seq);
	struct way *way = way_of_packet(port, event);
	int64_t until = INT64_MAX;
	uint64_t gid;

	if (port->endpoint->number == ANYONE || (!is_named && event->raw->time < way->until))
		return way->channel;
	gid = gid_at_handle(port, event, &until);
	gid = is_named ? port->source_gid : gid;
	way->channel =
		!gid ? NULL :
		       channel_to(port, peer_at_queue_pair(port->scribe->job, gid,
							   field(event, F_peer_qpn),
							   is_named ? port->source_qkey : NO_KEY,
							   event->raw->time, &until));
	/* All senders that the NIC does not know have one handle. */
	way->until = field(event, F_ah) == UNKNOWN_HANDLE ? INT64_MIN : until;
	return way->channel;
}

void channel_confirm(struct channel *channel, const struct event *event)
{
	struct way *way = way_of_packet(channel->port, event);

	if (way->channel == channel || field(event, F_ah) == UNKNOWN_HANDLE)
		return;
	*way = (struct way){ way->key, INT64_MAX, channel };
	gid_at_handle(channel->port, event, &way->until);
}
