/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums and merges the latencies of endpoints. */

#include "config.h"

#include "analysis/doctor/evidence/latency_stats.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence/pair_stats.h"
#include "model/topology/pack.h"

void latency_stats_sum(struct latency_stats *sum, const struct latency_stats *part)
{
	*sum = (struct latency_stats){
		.endpoint = part->endpoint,
		.size_class = part->size_class,
		.count = sum->count + part->count,
		.min_ns = sum->count ? MIN(sum->min_ns, part->min_ns) : part->min_ns,
		.total_ns = time_sum(sum->total_ns, part->total_ns),
		.ends_at_sender = part->ends_at_sender,
	};
}

void latency_stats_add(struct hash_table *table, const struct latency_stats *part)
{
	struct latency_stats *sum = hash_table_get(table, part->endpoint->number, part->size_class);

	if (!sum) {
		sum = memory_zalloc(1, sizeof(*sum));
		hash_table_put(table, part->endpoint->number, part->size_class, sum);
	}
	latency_stats_sum(sum, part);
}

void latency_stats_merge(struct hash_table *table, struct hash_table *part)
{
	const struct latency_stats *stats;

	for (size_t at = 0; (stats = hash_table_next(part, &at));)
		latency_stats_add(table, stats);
	hash_table_free(part, free);
}

struct latency_pack_args {
	const struct job *job;
	struct hash_table *table;
};

static void pack_pointers(struct packer *packer, void *item, void *arg)
{
	const struct latency_pack_args *args = arg;
	struct latency_stats *stats = item;

	pack_endpoint(packer, args->job, &stats->endpoint);
	if (is_unpacking(packer))
		latency_stats_add(args->table, stats);
}

void latency_stats_pack(struct packer *packer, const struct job *job, struct hash_table *table)
{
	pack_hash_table(packer, table, sizeof(struct latency_stats), pack_pointers,
			&(struct latency_pack_args){ job, table });
}
