/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the numbers in events to endpoints and their peers. */

#include "config.h"

#include "model/topology/peers.h"
#include "model/fabric/replay.h"

#define UNKNOWN_HANDLE 0xffff

/*
 * What an address, or a handle with a queue pair, stands for until a time on the host's own clock.
 */
struct way {
	uint64_t key;
	int64_t until;
	struct peer_state *peer;
};

static const struct endpoint *stand_in(struct host_replay *replay, uint32_t id,
				       const struct event *event)
{
	struct process *process = &arena_new(&replay->arena, struct known_process)->process;
	struct domain *domain = arena_new(&replay->arena, struct domain);
	struct endpoint *endpoint = arena_new(&replay->arena, struct endpoint);

	*process = (struct process)UNKNOWN_PROCESS(replay->host);
	process->pid = field_or_none(event, has_field(event, F_pid) ? F_pid : F_vpid);
	*domain = (struct domain)UNKNOWN_DOMAIN(0, process);
	*endpoint = (struct endpoint)UNKNOWN_ENDPOINT(id, domain);
	return endpoint;
}

static const struct span *gap_of(struct host_replay *replay, uint32_t domain)
{
	struct span *gap = hash_table_get(&replay->things, thing_key(THING_GAP, domain), 0) ?:
				   arena_new(&replay->arena, struct span);

	hash_table_put(&replay->things, thing_key(THING_GAP, domain), 0, gap);
	return gap;
}

static struct ep_state *open_port(struct host_replay *replay, uint32_t id,
				  const struct event *event)
{
	const struct endpoint *endpoint = host_object(replay->host, OBJECT_ENDPOINT, id, 0);
	const struct endpoint *first = endpoint ? job_endpoint(replay->job, endpoint->first_on_cq) :
						  host_object(replay->host, OBJECT_CQ, id, 0);
	struct ep_state *ep = arena_new(&replay->arena, struct ep_state);

	ep->replay = replay;
	ep->id = id;
	ep->endpoint = endpoint ?: stand_in(replay, id, event);
	ep->gap = gap_of(replay, ep->endpoint->domain->id);
	ep->activity = activity_of(replay, process_of(ep->endpoint));
	ep->latest_event = ep->lost_at = ep->latest_end = ep->idle = ep->forgot_arrivals = NO_TIME;
	ep->op_after_loss = 1;
	TAILQ_INIT(&ep->receives);
	TAILQ_INIT(&ep->open_to_all);
	for (int i = 0; i < 2; i++) {
		STAILQ_INIT(&ep->bare[i].list);
		ep->bare[i].trusted = true;
	}
	hash_table_put(&replay->things, thing_key(THING_PORT, id), 0, ep);
	ep->next_user =
		hash_table_put(&replay->things, thing_key(THING_USERS, ep->endpoint->av), 0, ep);
	*arena_push(&replay->arena, replay->eps, replay->ep_count) = ep;
	ep->first_on_cq = first && first != endpoint ? ep_with(replay, first->id, event) : ep;
	return ep;
}

struct ep_state *ep_find(struct host_replay *replay, uint32_t id, const struct event *event)
{
	return hash_table_get(&replay->things, thing_key(THING_PORT, id), 0) ?:
		       open_port(replay, id, event);
}

static struct peer_state *peer_to(struct ep_state *ep, uint32_t number)
{
	struct host_replay *replay = ep->replay;
	uint64_t key = thing_key(THING_CHANNEL, ep->id);
	struct peer_state *peer = hash_table_get(&replay->things, key, number);

	if (peer || number == PEER_UNSPEC || ep->endpoint->number == PEER_UNSPEC)
		return peer;
	peer = arena_new(&replay->arena, struct peer_state);
	ep->activity->peers++;
	peer->ep = ep;
	peer->number = number;
	peer->endpoint = job_endpoint(replay->job, number);
	peer->is_near = may_use_shm(ep->endpoint, peer->endpoint);
	peer->anchored = ep->lost_at == NO_TIME;
	peer->expects = ep->forgot_arrivals == NO_TIME;
	peer->unsure = !peer->expects || !ep->endpoint->traced_from_start;
	TAILQ_INIT(&peer->sends);
	TAILQ_INIT(&peer->receives);
	SLIST_INSERT_HEAD(&ep->peers, peer, link);
	hash_table_put(&replay->things, key, number, peer);
	return peer;
}

static struct way *way_with(struct ep_state *ep, struct way **latest, enum thing kind, uint64_t key)
{
	struct host_replay *replay = ep->replay;

	if (*latest && (*latest)->key == key)
		return *latest;
	*latest = hash_table_get(&replay->things, thing_key(kind, ep->id), key);
	if (!*latest) {
		*latest = arena_new(&replay->arena, struct way);
		**latest = (struct way){ key, INT64_MIN, NULL };
		hash_table_put(&replay->things, thing_key(kind, ep->id), key, *latest);
	}
	return *latest;
}

struct peer_state *peer_at_address(struct ep_state *ep, const struct event *event, uint32_t address)
{
	struct way *way = address == PEER_UNSPEC ?
				  NULL :
				  way_with(ep, &ep->by_address, THING_ADDRESS_WAY, address);
	const struct id_binding *id_binding;

	if (!way || event->raw->time < way->until)
		return way ? way->peer : NULL;
	way->until = INT64_MAX;
	id_binding = id_binding_at(
		host_object(ep->replay->host, OBJECT_ADDRESS, ep->endpoint->av, address),
		event->raw->time, &way->until);
	/* Until the survey has found out, a classic trace's peers are strangers that their
	 * addresses name. */
	way->peer = peer_to(ep, id_binding		     ? id_binding->peer :
				ep->replay->job->is_upstream ? PEER_UNTRACED | address :
							       PEER_UNSPEC);
	return way->peer;
}

/* The provider forgets the peer, and with it both counts of msg_id. */
void ports_remove_address(struct host_replay *replay, const struct event *event)
{
	struct ep_state *ep =
		hash_table_get(&replay->things, thing_key(THING_USERS, field(event, F_table)), 0);

	for (; ep; ep = ep->next_user) {
		struct peer_state *peer = peer_at_address(ep, event, field(event, F_peer));

		if (peer) {
			sending_forget(peer);
			peer->base = -peer->ordinals;
			peer->anchored = true;
			arriving_restart(peer);
		}
	}
}

static struct way *way_of_packet(struct ep_state *ep, const struct event *event)
{
	return way_with(ep, &ep->by_packet, THING_PACKET_WAY,
			field(event, F_card) << 32 | field(event, F_ah) << 16 |
				field(event, F_peer_qpn));
}

/* Returns 0 if the setup lacks the handle. */
static uint64_t gid_at_handle(const struct ep_state *ep, const struct event *event, int64_t *until)
{
	const struct id_binding *handle = id_binding_at(
		host_object(ep->replay->host, OBJECT_AH, process_id(process_of(ep->endpoint)),
			    field(event, F_card) << 16 | field(event, F_ah)),
		event->raw->time, until);

	return handle ? handle->value : 0;
}

struct peer_state *peer_of_packet(struct ep_state *ep, const struct event *event)
{
	bool is_named = ep->source_gid && ep->source_seq + 1 == (uint32_t)field(event, F_seq);
	struct way *way = way_of_packet(ep, event);
	int64_t until = INT64_MAX;
	uint64_t gid;

	if (ep->endpoint->number == PEER_UNSPEC || (!is_named && event->raw->time < way->until))
		return way->peer;
	gid = gid_at_handle(ep, event, &until);
	gid = is_named ? ep->source_gid : gid;
	way->peer = !gid ? NULL :
			   peer_to(ep, peer_at_queue_pair(ep->replay->job, gid,
							  field(event, F_peer_qpn),
							  is_named ? ep->source_qkey : NO_KEY,
							  event->raw->time, &until));
	/* All senders that the NIC does not know have one handle. */
	way->until = field(event, F_ah) == UNKNOWN_HANDLE ? INT64_MIN : until;
	return way->peer;
}

void peer_confirm(struct peer_state *peer, const struct event *event)
{
	struct way *way = way_of_packet(peer->ep, event);

	if (way->peer == peer || field(event, F_ah) == UNKNOWN_HANDLE)
		return;
	*way = (struct way){ way->key, INT64_MAX, peer };
	gid_at_handle(peer->ep, event, &way->until);
}
