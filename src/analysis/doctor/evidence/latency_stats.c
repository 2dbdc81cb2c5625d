/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums and merges the latencies of NICs. */

#include "config.h"

#include "analysis/doctor/evidence/latency_stats.h"

#include <stdlib.h>

#include "analysis/doctor/evidence/pair_stats.h"

static uint64_t second_word(struct latency_key key)
{
	return key.measure << 16 | key.role << 8 | key.size_class;
}

const struct latency_stats *latency_stats_find(const struct hash_table *table,
					       struct latency_key key)
{
	return hash_table_get(table, key.gid, second_word(key));
}

void latency_stats_add_peer(struct latency_stats *stats, struct latency_peer peer)
{
	for_each(each, stats->peers, LATENCY_PEERS_MAX) {
		struct latency_peer displaced = *each;

		if (!each->count || each->gid == peer.gid) {
			*each = (struct latency_peer){ peer.gid, each->count + peer.count };
			return;
		}
		if (each->gid > peer.gid) {
			*each = peer;
			peer = displaced;
		}
	}
}

static void add_timed(struct latency_stats *sum, const struct latency_stats *part)
{
	if (!part->timed_count)
		return;
	sum->lower_ns = sum->timed_count ? MIN(sum->lower_ns, part->lower_ns) : part->lower_ns;
	sum->apparent_ns =
		sum->timed_count ? MIN(sum->apparent_ns, part->apparent_ns) : part->apparent_ns;
	sum->timed_count += part->timed_count;
	sum->busy_ns = time_sum(sum->busy_ns, part->busy_ns);
}

void latency_stats_add(struct hash_table *table, const struct latency_stats *part)
{
	struct latency_stats *sum = hash_table_get(table, part->key.gid, second_word(part->key));

	if (!sum) {
		sum = memory_zalloc(1, sizeof(*sum));
		*sum = (struct latency_stats){ part->key, .upper_ns = TIME_MAX };
		hash_table_put(table, part->key.gid, second_word(part->key), sum);
	}
	for (size_t i = 0; i < LATENCY_PEERS_MAX && part->peers[i].count; i++)
		latency_stats_add_peer(sum, part->peers[i]);
	sum->count += part->count;
	sum->upper_ns = MIN(sum->upper_ns, part->upper_ns);
	sum->total_ns = time_sum(sum->total_ns, part->total_ns);
	add_timed(sum, part);
	sum->initiator_may_be_late |= part->initiator_may_be_late;
	sum->target_may_be_late |= part->target_may_be_late;
}

void latency_stats_add_path(struct hash_table *table, struct latency_stats *part,
			    const struct endpoint *initiator, const struct endpoint *target)
{
	uint64_t gids[NIC_ROLES] = { initiator->gid, target ? target->gid : 0 };

	for (enum nic_role role = 0; role < NIC_ROLES && gids[role]; role++) {
		part->key.gid = gids[role];
		part->key.role = role;
		part->peers[0] = (struct latency_peer){ gids[!role], part->count };
		latency_stats_add(table, part);
	}
}

void latency_stats_merge(struct hash_table *table, struct hash_table *part)
{
	const struct latency_stats *stats;

	for (size_t at = 0; (stats = hash_table_next(part, &at));)
		latency_stats_add(table, stats);
	hash_table_free(part, free);
}

static void add_if_unpacking(struct packer *packer, void *item, void *table)
{
	if (is_unpacking(packer))
		latency_stats_add(table, item);
}

void latency_stats_pack(struct packer *packer, struct hash_table *table)
{
	pack_hash_table(packer, table, sizeof(struct latency_stats), add_if_unpacking, table);
}
