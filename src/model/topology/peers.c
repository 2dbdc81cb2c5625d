/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Joins the setup of all hosts: finds the endpoint that each address and each QP belongs to. */

#include "config.h"

#include "model/topology/peers.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"

/* An address vector. */
struct av_info {
	/* How many endpoints are bound to it. */
	size_t endpoint_count;
	/* The number of one of those endpoints. */
	uint32_t endpoint_number;
	/* It has an address that belongs to no endpoint in the trace. */
	bool has_untraced_peers;
};

/* The shm provider of libfabric 2 drops this prefix from the addresses in an address vector. */
#define SHM_SCHEME "fi_shm://"

uint64_t address_hash(const char *text)
{
	text += strncmp(text, SHM_SCHEME, strlen(SHM_SCHEME)) ? 0 : strlen(SHM_SCHEME);
	return hash_text(0, text, strlen(text));
}

uint32_t untraced_peer_at(uint64_t gid, uint32_t qpn)
{
	return PEER_UNTRACED | (hash_mix(gid, qpn) >> 34);
}

uint32_t peer_at_qp(const struct job *job, uint64_t gid, uint32_t qpn, uint32_t qkey, int64_t time,
		    int64_t *until)
{
	const struct id_binding *qp = hash_table_get(&job->queue_pairs, gid, qpn);

	if (qkey == NO_QKEY)
		qp = id_binding_at(qp, time, until);
	while (qkey != NO_QKEY && qp && qp->value != qkey)
		qp = qp->earlier;
	return qp ? qp->peer : untraced_peer_at(gid, qpn);
}

void peers_each_address(const struct job *job,
			void (*visit)(void *arg, const struct host *host, uint32_t av,
				      struct id_binding *address),
			void *arg)
{
	for_each(host, job->hosts, job->host_count) {
		for (size_t i = 0; i < host->objects.capacity; i++) {
			const struct hash_slot *slot = &host->objects.slots[i];

			for (struct id_binding *address =
				     slot->a >> 32 == OBJECT_ADDRESS ? slot->item : NULL;
			     address; address = address->earlier)
				visit(arg, host, slot->a, address);
		}
	}
}

static int by_host_and_time(const void *left, const void *right)
{
	const struct endpoint *a = *(struct endpoint *const *)left,
			      *b = *(struct endpoint *const *)right;

	return COMPARE(host_of(a)->number, host_of(b)->number) ?:
		       COMPARE(a->enable_time, b->enable_time) ?:
								 COMPARE(a->id, b->id);
}

static void add_to_av(struct job *job, struct host *host, const struct endpoint *endpoint)
{
	struct av_info *av = host_object(host, OBJECT_AV, endpoint->av, 0) ?:
				     arena_new(&job->arena, struct av_info);

	av->endpoint_count++;
	av->endpoint_number = endpoint->number;
	hash_table_put(&host->objects, object_key(OBJECT_AV, endpoint->av), 0, av);
}

static void add_to_cq(struct host *host, struct endpoint *endpoint)
{
	struct endpoint *first =
		endpoint->rx_cq ? host_object(host, OBJECT_CQ, endpoint->rx_cq, 0) : NULL;

	endpoint->first_on_cq = (first ?: endpoint)->number;
	if (first)
		first->shares_cq = endpoint->shares_cq = true;
	else
		hash_table_put(&host->objects, object_key(OBJECT_CQ, endpoint->rx_cq), 0, endpoint);
}

/* An RDM packet without its header might be of any type, so it shows nothing about a message. */
static void set_packet_detail(struct endpoint *endpoint)
{
	enum packets_seen seen = endpoint->packets;

	endpoint->has_headers =
		seen == PACKETS_HEADERS || (seen == PACKETS_DIRECT && !endpoint->is_direct);
	endpoint->has_packets =
		seen == PACKETS_HEADERS || seen == PACKETS_NO_HEADERS || seen == PACKETS_DIRECT;
	endpoint->lacks_posts = seen == PACKETS_DIRECT || seen == PACKETS_DIRECT_NO_HEADERS;
}

/* Derives the endpoint's remaining members, and indexes it by address, node, AV and CQ. */
static void finish_endpoint(struct job *job, struct endpoint *endpoint, struct hash_table *nodes)
{
	struct host *host = &job->hosts[host_of(endpoint)->number];
	struct endpoint *neighbour =
		endpoint->node ? hash_table_put(nodes, endpoint->node, 0, endpoint) : NULL;
	bool is_efa = !strcmp(endpoint->domain->provider, "efa");

	endpoint->is_direct = is_efa && (endpoint->type == ENDPOINT_DGRAM ||
					 !strcmp(endpoint->domain->fabric, "efa-direct"));
	/* With FI_MSG_PREFIX, receives may be zero-copy. No header then restores the order. */
	endpoint->is_unordered = endpoint->is_direct || (is_efa && endpoint->msg_prefix_size);
	if (host->has_packets)
		set_packet_detail(endpoint);
	job->has_headerless_endpoint |= !endpoint->has_headers;
	if (endpoint->enable_time < host->window_opened)
		endpoint->traced_from_start = endpoint->maybe_traced_from_start = false;
	if (neighbour)
		neighbour->has_local_peers = endpoint->has_local_peers = true;
	if (*endpoint->address)
		endpoint->next_with_address = hash_table_put(
			&job->by_address, address_hash(endpoint->address), 0, endpoint);
	add_to_av(job, host, endpoint);
	add_to_cq(host, endpoint);
}

/*
 * Returns the endpoint that has the address, or NULL. Addresses of shm and of loopback are valid on
 * one host only, and are reused there. So an endpoint on `host` is preferred, and among those the
 * latest that was enabled before the address was inserted.
 */
static const struct endpoint *address_owner(const struct job *job, const struct host *host,
					    const struct id_binding *address)
{
	const struct endpoint *latest = hash_table_get(&job->by_address, address->value, 0),
			      *found = NULL;

	for (const struct endpoint *other = latest; other; other = other->next_with_address)
		if (host_of(other) == host && (!found || found->enable_time > address->since))
			found = other;
	return found ?: latest && !latest->next_with_address ? latest : NULL;
}

/*
 * What the address vectors show about the senders to one endpoint. A sender is another endpoint
 * that has its address. The ranks of efa-trace-mpi merge these by the maximum of each member.
 */
struct sender_summary {
	/* The highest number of a sender. A shared address vector counts as PEER_UNSPEC. */
	int64_t highest;
	/* The bitwise complement of the lowest, so that the maximum gives the minimum. */
	int64_t not_lowest;
	/* The endpoint's own address vector has `has_untraced_peers`. */
	int64_t has_untraced_peers;
};

struct address_resolver {
	struct job *job;
	/* By endpoint number. */
	struct sender_summary *summaries;
};

static void resolve_address(void *arg, const struct host *host, uint32_t av_id,
			    struct id_binding *address)
{
	const struct address_resolver *resolver = arg;
	const struct endpoint *owner = address_owner(resolver->job, host, address);
	struct av_info *av = host_object(host, OBJECT_AV, av_id, 0);
	struct sender_summary *summary;
	int64_t endpoint_number;

	if (owner)
		address->peer = owner->number;
	if (!av)
		return;
	av->has_untraced_peers |= !owner;
	endpoint_number = av->endpoint_count == 1 ? av->endpoint_number : PEER_UNSPEC;
	if (!owner || endpoint_number == owner->number)
		return;
	summary = &resolver->summaries[owner->number];
	summary->highest = MAX(summary->highest, endpoint_number);
	summary->not_lowest = MAX(summary->not_lowest, ~endpoint_number);
}

/* Resolves every address, and sets each endpoint's `only_sender` and `has_untraced_peers`. */
static void find_senders(struct job *job)
{
	size_t count = job->endpoint_count;
	struct sender_summary *summaries = memory_resize(NULL, count, sizeof(*summaries));

	for (size_t i = 0; i < count; i++)
		summaries[i] = (struct sender_summary){ INT64_MIN, INT64_MIN, false };
	peers_each_address(job, resolve_address, &(struct address_resolver){ job, summaries });
	for (size_t i = 0; i < count; i++) {
		const struct endpoint *endpoint = job->endpoints[i];
		const struct av_info *av =
			host_object(host_of(endpoint), OBJECT_AV, endpoint->av, 0);

		summaries[i].has_untraced_peers = av->has_untraced_peers;
	}
	comm_allreduce_max(job->trace->comm, (int64_t *)summaries,
			   count * sizeof(*summaries) / sizeof(int64_t));
	for (size_t i = 0; i < count; i++) {
		struct endpoint *endpoint = job->endpoints[i];

		endpoint->has_untraced_peers =
			summaries[i].has_untraced_peers || job->ranks_seen < job->rank_count;
		if (!endpoint->has_untraced_peers &&
		    summaries[i].highest == ~summaries[i].not_lowest)
			endpoint->only_sender = summaries[i].highest;
	}
	free(summaries);
}

static void add_queue_pair(struct job *job, const struct qp_info *qp)
{
	struct endpoint *endpoint = host_object(qp->host, OBJECT_ENDPOINT, qp->ep, 0);
	struct id_binding *id_binding = qp->gid ? id_binding_add(job, &job->queue_pairs, qp->gid,
								 qp->qpn, qp->time, qp->qkey) :
						  NULL;

	if (!id_binding)
		return;
	id_binding->peer = endpoint->number;
	endpoint->qp_count++;
}

void peers_resolve(struct job *job, const struct qp_list *qps)
{
	struct hash_table nodes = { 0 };

	if (job->endpoint_count)
		qsort(job->endpoints, job->endpoint_count, sizeof(void *), by_host_and_time);
	for (job->id_factor = 10; job->id_factor < job->endpoint_count;)
		job->id_factor *= 10;
	for (size_t i = 0; i < job->endpoint_count; i++) {
		job->endpoints[i]->number = i;
		((struct process_entry *)process_of(job->endpoints[i]))->endpoint = i;
		finish_endpoint(job, job->endpoints[i], &nodes);
	}
	for (size_t i = 0; i < qps->count; i++)
		add_queue_pair(job, &qps->each[i]);
	find_senders(job);
	hash_table_free(&nodes, NULL);
}
