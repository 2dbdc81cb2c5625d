/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The state of a replay. A host_replay has an ep_state for each endpoint, and an ep_state has a
 * peer_state for each peer. Each has a part for each file NAME.c that keeps state there, and
 * NAME_state.h describes those parts. Only one thread at a time runs a host's replay.
 */

#ifndef FABRIC_STATE_H
#define FABRIC_STATE_H

#include <sys/queue.h>

#include "model/fabric/cq_reads_state.h"
#include "model/fabric/headerless_state.h"
#include "model/fabric/incidents_state.h"
#include "model/fabric/lookup_state.h"
#include "model/fabric/ops_state.h"
#include "model/fabric/packets_state.h"
#include "model/fabric/recvs_state.h"
#include "model/fabric/reorder_state.h"
#include "model/fabric/sends_state.h"
#include "model/fabric/sequence_state.h"
#include "model/sink/activity.h"
#include "model/sink/emitter.h"

struct host_replay {
	const struct job *job;
	const struct host *host;
	const struct host_clock *clock;
	/* The time of the current event, on the aligned clock. It never decreases. */
	int64_t now;

	struct emitter emitter;
	struct traffic_counts counts;
	/* Where the match events go. */
	struct buffer *output;
	/* The model's array, by process.number. */
	struct activity *activities;
	/* Shared by all processes that the setup events lack. */
	struct activity unknown_activity;

	/* Holds what lasts as long as the replay, such as each ep_state and peer_state. */
	struct arena arena;
	/* In the order of their first events. */
	struct ep_state **eps;
	size_t ep_count;

	struct host_lookup lookup;
	struct host_ops ops;
	struct host_sends sends;
	struct host_recvs recvs;
	struct host_reorder reorder;
	struct host_packets packets;
	struct host_incidents incidents;
	/* size_limit.c: when the host reaches its limit. INT64_MAX if none lies ahead. */
	int64_t limit_time;
	/* close.c: by ID, each struct endpoint whose closing has been counted. */
	struct hash_table closed_endpoints;
	/* regions.c: by domain ID and region number, each open struct region. */
	struct hash_table regions;
	/* upstream.c: NULL before the first of libfabric's own events. */
	struct upstream *upstream;
};

/* An endpoint. A CQ has one too, for completions that cannot be traced to an endpoint. */
struct ep_state {
	struct host_replay *replay;
	/* The field `ep` of its events. */
	uint32_t id;
	/* A placeholder if the setup events do not define an endpoint with that ID. */
	const struct endpoint *endpoint;
	/*
	 * The first endpoint that receives on the same CQ, which may be this one. The completion of
	 * a peer's write names only the CQ, so that endpoint stands for all in matching writes.
	 */
	struct ep_state *first_on_cq;
	/* The domain's latest gap between polls. */
	const struct span *poll_gap;
	/* That of the endpoint's process. */
	struct activity *activity;
	SLIST_HEAD(, peer_state) peers;
	/* When events that may concern sends were last found to be missing, or NO_TIME. */
	int64_t lost_at;
	/* The same for events of arriving packets. */
	int64_t arrivals_lost_at;
	/* Several threads use the endpoint, so its events may be out of order. */
	bool is_threaded;
	bool is_closed;

	struct ep_lookup lookup;
	struct ep_sequence sequence;
	struct ep_ops ops;
	struct ep_sends sends;
	struct ep_recvs recvs;
	struct ep_headerless headerless;
	struct ep_cq_reads cq_reads;
	struct ep_packets packets;
	struct ep_incidents incidents;
	/* races.c: NULL until a call is made while `is_threaded` is set. */
	struct races *races;
};

/* What an endpoint knows about one peer, like the provider's struct efa_rdm_peer. */
struct peer_state {
	struct ep_state *ep;
	/* The peer's number in the job: see job_endpoint(). */
	uint32_t number;
	/* NULL if the peer is not in the trace. */
	const struct endpoint *endpoint;
	/* In ep_state.peers. */
	SLIST_ENTRY(peer_state) link;
	/* The peer is on the same node, so the provider may reach it through shared memory. */
	bool may_use_shm;
	/* A packet to or from the peer has shown that its messages go through the NIC. */
	bool uses_nic;

	struct peer_sends sends;
	struct peer_recvs recvs;
	struct peer_reorder reorder;
	struct peer_incidents incidents;
};

/* False for a CQ, and for an endpoint that the setup events lack. */
static inline bool ep_is_known(const struct ep_state *ep)
{
	return ep->endpoint->number != PEER_UNSPEC;
}

/* For a CQ, returns its first endpoint. For an endpoint, returns `ep`. */
static inline const struct ep_state *ep_or_first_on_cq(const struct ep_state *ep)
{
	return ep_is_known(ep) ? ep : ep->first_on_cq;
}

/* The second word of a hash key for an ID that is unique only for one peer, such as a msg_id. */
static inline uint64_t peer_key(const struct peer_state *peer, uint32_t id)
{
	return (uint64_t)peer->number << 32 | id;
}

static inline struct activity *activity_of(struct host_replay *replay,
					   const struct process *process)
{
	return process->number ? &replay->activities[process->number] : &replay->unknown_activity;
}

#endif /* FABRIC_STATE_H */
