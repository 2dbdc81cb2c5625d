/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums and merges the latencies between hosts. */

#include "config.h"

#include "analysis/doctor/evidence/host_latencies.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

void host_latencies_add(struct hash_table *table, const struct host_latency *part)
{
	struct host_latency *sum = hash_table_get(table, part->from, part->to);

	if (!sum) {
		hash_table_put(table, part->from, part->to, memory_copy(part, sizeof(*part)));
		return;
	}
	sum->count += part->count;
	sum->min_ns = MIN(sum->min_ns, part->min_ns);
}

void host_latencies_merge(struct hash_table *table, struct hash_table *part)
{
	const struct host_latency *latency;

	for (size_t at = 0; (latency = hash_table_next(part, &at));)
		host_latencies_add(table, latency);
	hash_table_free(part, free);
}

static void add_if_unpacking(struct packer *packer, void *item, void *table)
{
	if (is_unpacking(packer))
		host_latencies_add(table, item);
}

void host_latencies_pack(struct packer *packer, struct hash_table *table)
{
	pack_hash_table(packer, table, sizeof(struct host_latency), add_if_unpacking, table);
}
