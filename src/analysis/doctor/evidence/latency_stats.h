/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * How long each NIC's transfers took, by size. They show a slow NIC. A transfer counts at two NICs:
 * at its initiator, which sends, writes or reads, and at its target.
 */

#ifndef DOCTOR_EVIDENCE_LATENCY_STATS_H
#define DOCTOR_EVIDENCE_LATENCY_STATS_H

#include <sys/param.h>

#include "base/pack.h"
#include "model/sink/records.h"

/* A send of up to this size is one packet, and completes whatever its receiver is doing. */
#define ONE_PACKET 8192

/* Class N has the sizes of up to 2^N bytes, as in the counters. */
#define LATENCY_SIZE_CLASSES 64

static inline unsigned int latency_size_class(uint64_t bytes)
{
	return bytes > 1 ? MIN(64 - __builtin_clzll(bytes - 1), LATENCY_SIZE_CLASSES - 1) : 0;
}

enum latency_measure {
	/* From a send's call to the completion of a receive that was already posted. */
	LATENCY_ONE_WAY,
	/* From the call to the completion, which is on one clock: of a send of one packet, */
	LATENCY_SEND,
	/* and of a read or a write. */
	LATENCY_RMA,
	/* From the post to the completion of a packet, whatever message it serves. */
	LATENCY_PACKET,
	LATENCY_MEASURES,
};

enum nic_role {
	ROLE_INITIATOR,
	ROLE_TARGET,
	NIC_ROLES,
};

struct latency_key {
	/* As endpoint.gid. */
	uint64_t gid;
	/* An enum latency_measure, an enum nic_role, and a size class. */
	uint8_t measure, role, size_class;
};

#define LATENCY_PEERS_MAX 4

/* The transfers with one NIC at the other end. A peer that is not in the trace has the GID 0. */
struct latency_peer {
	uint64_t gid, count;
};

struct latency_stats {
	struct latency_key key;
	/* The peers with the lowest GIDs, in that order. An unused element has the count 0. */
	struct latency_peer peers[LATENCY_PEERS_MAX];

	/* Of all transfers. */

	uint64_t count;
	/* The most that the fastest can have taken. */
	int64_t upper_ns;
	/* The least that they took in all. */
	int64_t total_ns;

	/* Of the "timed" transfers: all but those whose completion is known to be read late. */

	uint64_t timed_count;
	/* The least that the fastest took. */
	int64_t lower_ns;
	/* The same, but without an allowance for the clocks' error. */
	int64_t apparent_ns;
	/* For how long at least one was in progress, or more if that is not known. */
	int64_t busy_ns;

	/* The trace does not show whether the initiator read its completions late. */
	bool initiator_may_be_late;
	/* The provider may emulate RMA with packets, which need the target to poll. */
	bool target_may_be_late;
};

/* Whether traffic between the two passes through two NICs. `peer` is NULL if it is not known. */
static inline bool latency_is_of_nics(const struct endpoint *endpoint, const struct endpoint *peer)
{
	return endpoint->gid && !may_use_shm(endpoint, peer) &&
	       (!peer || (peer->gid != endpoint->gid && process_of(peer) != process_of(endpoint)));
}

/* The measure for completion times, or LATENCY_MEASURES if they depend on the peer's receives. */
static inline enum latency_measure completion_measure(const struct endpoint *endpoint,
						      unsigned int kind, uint64_t bytes)
{
	if (bytes == NO_SIZE)
		return LATENCY_MEASURES;
	if (kind == OP_READ || kind == OP_WRITE)
		return LATENCY_RMA;
	return kind == OP_SEND && (bytes <= ONE_PACKET || endpoint->is_direct) ? LATENCY_SEND :
										 LATENCY_MEASURES;
}

void latency_stats_add_peer(struct latency_stats *stats, struct latency_peer peer);

/* Here and below, `table` holds struct latency_stats by their key, and owns them. */
const struct latency_stats *latency_stats_find(const struct hash_table *table,
					       struct latency_key key);

void latency_stats_add(struct hash_table *table, const struct latency_stats *part);

/* Adds `part` at both NICs, with the GID, role and peers of each. `target` may be NULL. */
void latency_stats_add_path(struct hash_table *table, struct latency_stats *part,
			    const struct endpoint *initiator, const struct endpoint *target);

/* Adds all of `part` to `table`, and frees `part`. */
void latency_stats_merge(struct hash_table *table, struct hash_table *part);

/* Unpacking adds to `table`. */
void latency_stats_pack(struct packer *packer, struct hash_table *table);

#endif /* DOCTOR_EVIDENCE_LATENCY_STATS_H */
