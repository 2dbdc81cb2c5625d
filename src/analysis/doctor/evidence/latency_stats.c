/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums and merges the latencies of endpoints. */

#include "config.h"

#include "analysis/doctor/evidence/latency_stats.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence/pair_stats.h"
#include "base/compare.h"
#include "model/topology/pack.h"

/* The hosts break a tie, so that the order of merging does not matter. */
static bool is_faster(const struct latency_stats *a, const struct latency_stats *b)
{
	return (COMPARE(a->min_ns, b->min_ns)	  ?:
			COMPARE(a->from, b->from) ?:
						    COMPARE(a->to, b->to)) < 0;
}

void latency_stats_sum(struct latency_stats *sum, const struct latency_stats *part)
{
	if (!sum->count) {
		*sum = *part;
		return;
	}
	if (is_faster(part, sum)) {
		sum->min_ns = part->min_ns;
		sum->from = part->from;
		sum->to = part->to;
	}
	sum->count += part->count;
	sum->total_ns = time_sum(sum->total_ns, part->total_ns);
	sum->min_lower_ns = MIN(sum->min_lower_ns, part->min_lower_ns);
	sum->min_upper_ns = MIN(sum->min_upper_ns, part->min_upper_ns);
	sum->total_error_ns = time_sum(sum->total_error_ns, part->total_error_ns);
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
