/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A NIC is identified by its GID. */

#include "config.h"

#include "analysis/doctor/state/nics.h"

static void add_endpoint(struct job_state *state, const struct endpoint *endpoint)
{
	struct nic_stats *nic = hash_table_get(&state->nics_by_gid, endpoint->gid, 0);

	if (!nic) {
		nic = arena_new(&state->arena, struct nic_stats);
		nic->endpoint = endpoint;
		*arena_push(&state->arena, state->nics, state->nic_count) = nic;
		hash_table_put(&state->nics_by_gid, endpoint->gid, 0, nic);
	}
	nic->completed_ops += ep_stats_of(state->evidence, endpoint)->completed_ops;
	nic->bytes += ep_stats_of(state->evidence, endpoint)->nic_bytes;
}

void nics_derive(struct job_state *state)
{
	const struct latency_stats *stats;

	for_each(rank, state->ranks, state->rank_count)
		for_each(endpoint, rank->endpoints, rank->endpoint_count)
			if ((*endpoint)->gid)
				add_endpoint(state, *endpoint);
	for (size_t at = 0; (stats = hash_table_next(&state->evidence->latencies, &at));) {
		struct nic_stats *nic = hash_table_get(&state->nics_by_gid, stats->key.gid, 0);

		if (nic)
			nic->size_classes[stats->key.measure] |= UINT64_C(1)
								 << stats->key.size_class;
	}
}

const struct nic_stats *nic_stats_of(const struct job_state *state, const struct nic *nic)
{
	return hash_table_get(&state->nics_by_gid, gid_of_text(nic->gid), 0);
}
