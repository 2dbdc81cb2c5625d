/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* not_efa: libfabric chose another provider. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(not_efa, "A process uses a provider other than EFA.");

static bool has_efa_endpoint(const struct rank_state *rank)
{
	for_each(endpoint, rank->endpoints, rank->endpoint_count)
		if (uses_efa(*endpoint))
			return true;
	return false;
}

static bool uses_shm(const struct endpoint *endpoint)
{
	return !strcmp(endpoint->domain->provider, "shm");
}

/* Returns the rank's first endpoint that is not of shm, or else its last one. */
static const struct endpoint *main_endpoint(const struct rank_state *rank)
{
	for_each(endpoint, rank->endpoints, rank->endpoint_count)
		if (!uses_shm(*endpoint))
			return *endpoint;
	return rank->endpoints[rank->endpoint_count - 1];
}

static void report(const struct rule_ctx *ctx, const struct rank_state *rank,
		   const struct endpoint *endpoint, size_t ranks_on_efa)
{
	const struct host *host = rank->process->host;
	bool is_efa_expected = ranks_on_efa || host->has_soft_device || ctx->job->host_count > 1;
	struct finding draft = {
		.cause = CAUSE_ENVIRONMENT,
		/* Shared memory is the right choice for a job on one host. */
		.is_problem = is_efa_expected && !uses_shm(endpoint),
		.process = rank->process,
		.time = aligned_time(ctx->evidence, host, endpoint->enable_time),
		.cost = NO_COST,
	};
	struct finding *finding = findings_add(ctx, &draft);
	uint64_t ops = 0;

	if (!finding)
		return;
	for_each(each, rank->endpoints, rank->endpoint_count)
		ops += ep_stats_of(ctx->evidence, *each)->completed_ops;
	buffer_format(&finding->summary, "%s uses the provider %.40s, and not EFA.",
		      NAME(ctx, rank->process), endpoint->domain->provider);
	buffer_format(&finding->evidence, "It finished %s there. %zu of the job's %s use%s EFA.",
		      COUNT(ops, "operation"), ranks_on_efa, COUNT(ctx->rank_count, "process"),
		      ranks_on_efa == 1 ? "s" : "");
	buffer_put(&finding->advice, "run `efa-trace check` on its host, and set FI_PROVIDER=efa "
				     "so that no fallback is silent");
	detail_query(finding, "* FROM endpoints", NULL, NULL);
}

void find_other_providers(const struct rule_ctx *ctx)
{
	size_t ranks_on_efa = 0;

	for_each(rank, ctx->ranks, ctx->rank_count)
		ranks_on_efa += has_efa_endpoint(rank);
	for_each(rank, ctx->ranks, ctx->rank_count)
		if (rank->endpoint_count && !has_efa_endpoint(rank) &&
		    *main_endpoint(rank)->domain->provider)
			report(ctx, rank, main_endpoint(rank), ranks_on_efa);
}
