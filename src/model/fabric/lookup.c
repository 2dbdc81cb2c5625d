/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From the numbers in events to endpoints and their peers. */

#include "config.h"

#include "model/topology/peers.h"
#include "model/fabric/replay.h"

#define UNKNOWN_AH 0xffff

/*
 * What an address, or a handle with a queue pair, stands for until a time on the host's own clock.
 */
struct peer_cache {
	uint64_t key;
	int64_t until;
	struct peer_state *peer;
};

static const struct endpoint *placeholder_endpoint(struct host_replay *replay, uint32_t id,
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

static const struct span *poll_gap_of(struct host_replay *replay, uint32_t domain)
{
	struct span *gap = hash_table_get(&replay->things, thing_key(THING_GAP, domain), 0) ?:
				   arena_new(&replay->arena, struct span);

	hash_table_put(&replay->things, thing_key(THING_GAP, domain), 0, gap);
	return gap;
}

static struct ep_state *open_ep(struct host_replay *replay, uint32_t id, const struct event *event)
{
	const struct endpoint *endpoint = host_object(replay->host, OBJECT_ENDPOINT, id, 0);
	const struct endpoint *first = endpoint ? job_endpoint(replay->job, endpoint->first_on_cq) :
						  host_object(replay->host, OBJECT_CQ, id, 0);
	struct ep_state *ep = arena_new(&replay->arena, struct ep_state);

	ep->replay = replay;
	ep->id = id;
	ep->endpoint = endpoint ?: placeholder_endpoint(replay, id, event);
	ep->gap = poll_gap_of(replay, ep->endpoint->domain->id);
	ep->activity = activity_of(replay, process_of(ep->endpoint));
	ep->latest_event = ep->lost_at = ep->latest_end = ep->idle = ep->forgot_arrivals = NO_TIME;
	ep->op_after_loss = 1;
	TAILQ_INIT(&ep->receives);
	TAILQ_INIT(&ep->open_to_all);
	for (int i = 0; i < 2; i++) {
		STAILQ_INIT(&ep->headerless[i].list);
		ep->headerless[i].trusted = true;
	}
	hash_table_put(&replay->things, thing_key(THING_PORT, id), 0, ep);
	ep->next_user =
		hash_table_put(&replay->things, thing_key(THING_USERS, ep->endpoint->av), 0, ep);
	*arena_push(&replay->arena, replay->eps, replay->ep_count) = ep;
	ep->first_on_cq = first && first != endpoint ? lookup_ep(replay, first->id, event) : ep;
	return ep;
}

struct ep_state *lookup_ep_uncached(struct host_replay *replay, uint32_t id,
				    const struct event *event)
{
	return hash_table_get(&replay->things, thing_key(THING_PORT, id), 0) ?:
		       open_ep(replay, id, event);
}

static struct peer_state *peer_by_number(struct ep_state *ep, uint32_t number)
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
	peer->may_use_shm = may_use_shm(ep->endpoint, peer->endpoint);
	peer->anchored = ep->lost_at == NO_TIME;
	peer->expects = ep->forgot_arrivals == NO_TIME;
	peer->unsure = !peer->expects || !ep->endpoint->traced_from_start;
	TAILQ_INIT(&peer->sends);
	TAILQ_INIT(&peer->receives);
	SLIST_INSERT_HEAD(&ep->peers, peer, link);
	hash_table_put(&replay->things, key, number, peer);
	return peer;
}

static struct peer_cache *cache_entry(struct ep_state *ep, struct peer_cache **latest,
				      enum thing kind, uint64_t key)
{
	struct host_replay *replay = ep->replay;

	if (*latest && (*latest)->key == key)
		return *latest;
	*latest = hash_table_get(&replay->things, thing_key(kind, ep->id), key);
	if (!*latest) {
		*latest = arena_new(&replay->arena, struct peer_cache);
		**latest = (struct peer_cache){ key, INT64_MIN, NULL };
		hash_table_put(&replay->things, thing_key(kind, ep->id), key, *latest);
	}
	return *latest;
}

struct peer_state *lookup_av_peer(struct ep_state *ep, const struct event *event, uint32_t address)
{
	struct peer_cache *cached =
		address == PEER_UNSPEC ?
			NULL :
			cache_entry(ep, &ep->by_address, THING_ADDRESS_WAY, address);
	const struct id_binding *id_binding;

	if (!cached || event->raw->time < cached->until)
		return cached ? cached->peer : NULL;
	cached->until = INT64_MAX;
	id_binding = id_binding_at(
		host_object(ep->replay->host, OBJECT_ADDRESS, ep->endpoint->av, address),
		event->raw->time, &cached->until);
	/* Until the survey has found out, a classic trace's peers are strangers that their
	 * addresses name. */
	cached->peer = peer_by_number(ep, id_binding		       ? id_binding->peer :
					  ep->replay->job->is_upstream ? PEER_UNTRACED | address :
									 PEER_UNSPEC);
	return cached->peer;
}

/* The provider forgets the peer, and with it both counts of msg_id. */
void ports_remove_address(struct host_replay *replay, const struct event *event)
{
	struct ep_state *ep =
		hash_table_get(&replay->things, thing_key(THING_USERS, field(event, F_table)), 0);

	for (; ep; ep = ep->next_user) {
		struct peer_state *peer = lookup_av_peer(ep, event, field(event, F_peer));

		if (peer) {
			sends_flush(peer);
			peer->base = -peer->ordinals;
			peer->anchored = true;
			reorder_restart(peer);
		}
	}
}

static struct peer_cache *qp_cache_entry(struct ep_state *ep, const struct event *event)
{
	return cache_entry(ep, &ep->by_packet, THING_PACKET_WAY,
			   field(event, F_card) << 32 | field(event, F_ah) << 16 |
				   field(event, F_peer_qpn));
}

/* Returns 0 if the setup lacks the handle. */
static uint64_t gid_of_ah(const struct ep_state *ep, const struct event *event, int64_t *until)
{
	const struct id_binding *handle = id_binding_at(
		host_object(ep->replay->host, OBJECT_AH, process_id(process_of(ep->endpoint)),
			    field(event, F_card) << 16 | field(event, F_ah)),
		event->raw->time, until);

	return handle ? handle->value : 0;
}

struct peer_state *lookup_packet_peer(struct ep_state *ep, const struct event *event)
{
	bool is_named = ep->source_gid && ep->source_seq + 1 == (uint32_t)field(event, F_seq);
	struct peer_cache *cached = qp_cache_entry(ep, event);
	int64_t until = INT64_MAX;
	uint64_t gid;

	if (ep->endpoint->number == PEER_UNSPEC || (!is_named && event->raw->time < cached->until))
		return cached->peer;
	gid = gid_of_ah(ep, event, &until);
	gid = is_named ? ep->source_gid : gid;
	cached->peer =
		!gid ? NULL :
		       peer_by_number(ep, peer_at_queue_pair(ep->replay->job, gid,
							     field(event, F_peer_qpn),
							     is_named ? ep->source_qkey : NO_KEY,
							     event->raw->time, &until));
	/* All senders that the NIC does not know have one handle. */
	cached->until = field(event, F_ah) == UNKNOWN_AH ? INT64_MIN : until;
	return cached->peer;
}

void lookup_confirm_peer(struct peer_state *peer, const struct event *event)
{
	struct peer_cache *cached = qp_cache_entry(peer->ep, event);

	if (cached->peer == peer || field(event, F_ah) == UNKNOWN_AH)
		return;
	*cached = (struct peer_cache){ cached->key, INT64_MAX, peer };
	gid_of_ah(peer->ep, event, &cached->until);
}
