/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An operation names its peer by an fi_addr_t, and a packet by an address handle (AH) and a QP
 * number (QPN). All of these are reused, so the topology's answer is cached with an expiry time.
 */

#include "config.h"

#include "model/fabric/lookup.h"

#include "model/topology/peers.h"

/* The AH that the NIC reports for every sender that it does not know. */
#define UNKNOWN_AH 0xffff

/* The peer that an fi_addr_t, or a remote QP, stands for. */
struct peer_cache {
	uint64_t key;
	/* The entry is valid before this time, on the host's own clock. */
	int64_t until;
	struct peer_state *peer;
};

static const struct endpoint *placeholder_endpoint(struct host_replay *replay, uint32_t id,
						   const struct event *event)
{
	struct process *process = &arena_new(&replay->arena, struct process_entry)->process;
	struct domain *domain = arena_new(&replay->arena, struct domain);
	struct endpoint *endpoint = arena_new(&replay->arena, struct endpoint);

	*process = (struct process)UNKNOWN_PROCESS(replay->host);
	process->pid = field_or_none(event, has_field(event, F_pid) ? F_pid : F_vpid);
	*domain = (struct domain)UNKNOWN_DOMAIN(0, process);
	*endpoint = (struct endpoint)UNKNOWN_ENDPOINT(id, domain);
	return endpoint;
}

struct span *lookup_poll_gap(const struct host_replay *replay, uint32_t domain)
{
	return hash_table_get(&replay->lookup.poll_gaps, domain, 0);
}

static const struct span *poll_gap_of(struct host_replay *replay, uint32_t domain)
{
	struct span *gap =
		lookup_poll_gap(replay, domain) ?: arena_new(&replay->arena, struct span);

	hash_table_put(&replay->lookup.poll_gaps, domain, 0, gap);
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
	ep->poll_gap = poll_gap_of(replay, ep->endpoint->domain->id);
	ep->activity = activity_of(replay, process_of(ep->endpoint));
	ep->lost_at = ep->arrivals_lost_at = NO_TIME;
	ep_sequence_init(&ep->sequence);
	ep_ops_init(&ep->ops);
	ep_recvs_init(&ep->recvs);
	ep_headerless_init(&ep->headerless);
	hash_table_put(&replay->lookup.eps, id, 0, ep);
	ep->lookup.next_on_av = hash_table_put(&replay->lookup.eps_by_av, ep->endpoint->av, 0, ep);
	*arena_push(&replay->arena, replay->eps, replay->ep_count) = ep;
	ep->first_on_cq = first && first != endpoint ? lookup_ep(replay, first->id, event) : ep;
	return ep;
}

struct ep_state *lookup_existing_ep(const struct host_replay *replay, uint32_t id)
{
	return hash_table_get(&replay->lookup.eps, id, 0);
}

struct ep_state *lookup_ep_uncached(struct host_replay *replay, uint32_t id,
				    const struct event *event)
{
	return lookup_existing_ep(replay, id) ?: open_ep(replay, id, event);
}

struct ep_state *lookup_first_on_av(const struct host_replay *replay, uint32_t av)
{
	return hash_table_get(&replay->lookup.eps_by_av, av, 0);
}

static struct peer_state *peer_by_number(struct ep_state *ep, uint32_t number)
{
	struct host_replay *replay = ep->replay;
	struct peer_state *peer = hash_table_get(&replay->lookup.peers, ep->id, number);

	if (peer || number == PEER_UNSPEC || !ep_is_known(ep))
		return peer;
	peer = arena_new(&replay->arena, struct peer_state);
	ep->activity->peers++;
	peer->ep = ep;
	peer->number = number;
	peer->endpoint = job_endpoint(replay->job, number);
	peer->may_use_shm = may_use_shm(ep->endpoint, peer->endpoint);
	peer_sends_init(&peer->sends, ep->lost_at != NO_TIME);
	peer_recvs_init(&peer->recvs);
	peer_reorder_init(&peer->reorder, ep->arrivals_lost_at != NO_TIME,
			  ep->endpoint->traced_from_start);
	SLIST_INSERT_HEAD(&ep->peers, peer, link);
	hash_table_put(&replay->lookup.peers, ep->id, number, peer);
	return peer;
}

/* Returns the key's entry, and remembers it in `*last`. A new entry has expired already. */
static struct peer_cache *cache_entry(struct ep_state *ep, struct hash_table *cache,
				      struct peer_cache **last, uint64_t key)
{
	if (*last && (*last)->key == key)
		return *last;
	*last = hash_table_get(cache, ep->id, key);
	if (!*last) {
		*last = arena_new(&ep->replay->arena, struct peer_cache);
		**last = (struct peer_cache){ key, INT64_MIN, NULL };
		hash_table_put(cache, ep->id, key, *last);
	}
	return *last;
}

struct peer_state *lookup_av_peer(struct ep_state *ep, const struct event *event, uint32_t address)
{
	struct host_replay *replay = ep->replay;
	const struct id_binding *id_binding;
	struct peer_cache *cached;

	if (address == PEER_UNSPEC)
		return NULL;
	cached = cache_entry(ep, &replay->lookup.address_cache, &ep->lookup.last_address, address);
	if (event->raw->time < cached->until)
		return cached->peer;
	cached->until = INT64_MAX;
	id_binding =
		id_binding_at(host_object(replay->host, OBJECT_ADDRESS, ep->endpoint->av, address),
			      event->raw->time, &cached->until);
	/*
	 * libfabric's own events do not say whom an address stands for. Until infer_peers() has
	 * found that out, each address counts as an untraced peer of its own.
	 */
	cached->peer = peer_by_number(ep, id_binding		   ? id_binding->peer :
					  replay->job->is_upstream ? PEER_UNTRACED | address :
								     PEER_UNSPEC);
	return cached->peer;
}

static struct peer_cache *qp_cache_entry(struct ep_state *ep, const struct event *event)
{
	return cache_entry(ep, &ep->replay->lookup.qp_cache, &ep->lookup.last_qp,
			   field(event, F_card) << 32 | field(event, F_ah) << 16 |
				   field(event, F_peer_qpn));
}

/* Returns 0 if the setup events lack the AH. Lowers `*until` to when the AH is reused. */
static uint64_t gid_of_ah(const struct ep_state *ep, const struct event *event, int64_t *until)
{
	const struct id_binding *ah = id_binding_at(
		host_object(ep->replay->host, OBJECT_AH, process_id(process_of(ep->endpoint)),
			    field(event, F_card) << 16 | field(event, F_ah)),
		event->raw->time, until);

	return ah ? ah->value : 0;
}

void lookup_set_source(struct ep_state *ep, const struct event *event)
{
	ep->lookup.source.gid = gid_of_event(event);
	ep->lookup.source.qkey = field(event, F_qkey);
	ep->lookup.source.seq = field(event, F_seq);
}

struct peer_state *lookup_packet_peer(struct ep_state *ep, const struct event *event)
{
	const struct ep_lookup *lookup = &ep->lookup;
	bool has_source =
		lookup->source.gid && lookup->source.seq + 1 == (uint32_t)field(event, F_seq);
	struct peer_cache *cached = qp_cache_entry(ep, event);
	int64_t until = INT64_MAX;
	uint32_t number = PEER_UNSPEC;
	uint64_t gid;

	if (!ep_is_known(ep) || (!has_source && event->raw->time < cached->until))
		return cached->peer;
	gid = gid_of_ah(ep, event, &until);
	if (has_source)
		gid = lookup->source.gid;
	if (gid)
		number = peer_at_qp(ep->replay->job, gid, field(event, F_peer_qpn),
				    has_source ? lookup->source.qkey : NO_QKEY, event->raw->time,
				    &until);
	cached->peer = peer_by_number(ep, number);
	/* Many senders share UNKNOWN_AH, so that answer holds for this packet only. */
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

void lookup_free(struct host_replay *replay)
{
	struct host_lookup *lookup = &replay->lookup;

	hash_table_free(&lookup->eps, NULL);
	hash_table_free(&lookup->eps_by_av, NULL);
	hash_table_free(&lookup->peers, NULL);
	hash_table_free(&lookup->address_cache, NULL);
	hash_table_free(&lookup->qp_cache, NULL);
	hash_table_free(&lookup->poll_gaps, NULL);
}
