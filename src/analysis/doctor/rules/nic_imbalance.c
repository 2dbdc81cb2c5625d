/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* nic_imbalance: how a host's traffic is spread over its NICs. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(nic_imbalance, "Some of a host's NICs carry its traffic while the others are idle.");

/* No host has more. */
#define NICS_MAX 64

struct nic_load {
	const char *nic;
	uint64_t bytes, ops;
	/* The ranks that moved data through the NIC: their number, the first and the latest. */
	uint64_t rank_count;
	const struct rank_state *first, *latest;
	/* The longest that one of those ranks waited during long transfers. */
	int64_t waited_ns;
};

struct host_load {
	struct nic_load *nics;
	size_t nic_count;
};

/* More NICs would shorten only the waits for long transfers. */
static int64_t transfer_wait_ns(const struct rank_state *rank)
{
	int64_t total = 0;

	for_each_pair(transfers, rank, PAIR_LONG_TRANSFER)
		total = time_sum(total, transfers->total_ns - transfers->uncertain_ns);
	return MIN(rank->activity->waited_ns, total);
}

/* Returns NULL for a NIC beyond NICS_MAX. */
static struct nic_load *get_load(struct arena *arena, struct host_load *host, const char *nic)
{
	struct nic_load *load;

	for_each(each, host->nics, host->nic_count)
		if (!strcmp(each->nic, nic))
			return each;
	if (host->nic_count == NICS_MAX)
		return NULL;
	load = arena_push(arena, host->nics, host->nic_count);
	load->nic = nic;
	return load;
}

static void add_traffic(struct nic_load *load, const struct rank_state *rank,
			const struct ep_stats *stats)
{
	if (!load || !stats->nic_bytes)
		return;
	load->bytes += stats->nic_bytes;
	load->ops += stats->completed_ops;
	load->rank_count += load->latest != rank;
	load->first = load->first ?: rank;
	load->latest = rank;
	load->waited_ns = MAX(load->waited_ns, transfer_wait_ns(rank));
}

/* The idle NICs would help only ranks that share the busiest one, and whose messages are long. */
static int64_t estimate_cost(const struct rule_ctx *ctx, const struct nic_load *busiest,
			     size_t idle_nics)
{
	int64_t usable_nics = MIN(busiest->rank_count, idle_nics + 1);

	if (!evidence_has(ctx->evidence, EVIDENCE_MESSAGES) || busiest->rank_count <= 1 ||
	    busiest->bytes / busiest->ops <= LONG_MESSAGE)
		return NO_COST;
	return busiest->waited_ns - busiest->waited_ns / usable_nics;
}

static void report(const struct rule_ctx *ctx, const struct nic_load *busiest, size_t busy_nics,
		   size_t all_nics, uint64_t host_bytes)
{
	int64_t cost = estimate_cost(ctx, busiest, all_nics - busy_nics);
	struct finding draft = {
		.cause = CAUSE_ENVIRONMENT,
		.is_problem = is_substantial(ctx, cost),
		.process = busiest->first->process,
		.nic = busiest->nic,
		.time = NO_TIME,
		.cost = cost,
		/* Halved, so that it fits into a signed number. */
		.priority = busiest->bytes / 2,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary,
		      "%zu of the host's %zu NICs %s its traffic, and the rest idle.", busy_nics,
		      all_nics, busy_nics == 1 ? "carries" : "carry");
	buffer_format(&finding->evidence, "%.64s moved %s of %s, for %s.", busiest->nic,
		      text_size(busiest->bytes).text, text_size(host_bytes).text,
		      COUNT(busiest->rank_count, "process"));
	if (cost != NO_COST)
		buffer_put(&finding->evidence, " The cost is an estimate.");
	buffer_put(&finding->advice,
		   "give each rank the NIC nearest to its CPU or GPU, or run a rank for each NIC");
	detail_command(finding, "report", "--by nic");
}

/* A NIC is idle if it moves less than a tenth of what the busiest does. */
static void check_host(const struct rule_ctx *ctx, const struct host *host,
		       const struct host_load *loads)
{
	size_t all_nics = MAX(host->nic_count, loads->nic_count), busy_nics = 0;
	const struct nic_load *busiest = loads->nics;
	uint64_t host_bytes = 0;

	for_each(load, loads->nics, loads->nic_count)
		if (load->bytes > busiest->bytes)
			busiest = load;
	for_each(load, loads->nics, loads->nic_count) {
		busy_nics += load->bytes >= busiest->bytes / REPEATS;
		host_bytes += load->bytes;
	}
	if (busiest && busy_nics < all_nics && busiest->ops >= REPEATS)
		report(ctx, busiest, busy_nics, all_nics, host_bytes);
}

void find_nic_imbalance(const struct rule_ctx *ctx)
{
	struct host_load *hosts = memory_zalloc(ctx->job->host_count + 1, sizeof(*hosts));
	struct arena arena = { 0 };

	for_each(rank, ctx->ranks, ctx->rank_count) {
		struct host_load *host = &hosts[rank->process->host->number];

		for_each(endpoint, rank->endpoints, rank->endpoint_count) {
			const char *nic = (*endpoint)->domain->nic;

			if (uses_efa(*endpoint) && *nic)
				add_traffic(get_load(&arena, host, nic), rank,
					    ep_stats_of(ctx->evidence, *endpoint));
		}
	}
	for_each(host, ctx->job->hosts, ctx->job->host_count)
		check_host(ctx, host, &hosts[host->number]);
	arena_free(&arena);
	free(hosts);
}
