/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* setup_failed: a call that creates an object failed, probably at a limit. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/setup_failures.h"

FINDING_KIND(setup_failed,
	     "A call that creates an endpoint, a CQ, an address or a registration failed.");

static const struct {
	/* The limit that the call probably met. */
	const char *limit;
	const char *advice;
} resources[] = {
	[RESOURCE_MR] = { "the limit on locked memory, or the NIC's on registrations",
			  "set ulimit -l unlimited for the job, and register fewer or smaller buffers" },
	[RESOURCE_QP] = { "the NIC's limit on queue pairs, or the one on locked memory",
			  "open fewer endpoints on each NIC (ibv_devinfo -v gives max_qp), and set ulimit -l unlimited" },
	[RESOURCE_CQ] = { "the NIC's limit on the size or number of CQs",
			  "ask for fewer or shorter CQs (ibv_devinfo -v gives max_cq and max_cqe)" },
	[RESOURCE_AH] = { "the NIC's limit on address handles, unless the address was not valid",
			  "check that each peer's address is of EFA, and of a host in the same subnet" },
	[RESOURCE_OTHER] = { NULL, "run with FI_LOG_LEVEL=warn for libfabric's own account" },
};

static void put_resources_in_use(const struct rule_ctx *ctx, const struct rank_state *rank,
				 const struct setup_failure *failure, struct buffer *out)
{
	const struct mr_usage *usage = &ctx->evidence->mr_usage[rank->process->number];
	size_t endpoints = 0;

	for_each(endpoint, rank->endpoints, rank->endpoint_count)
		endpoints += (*endpoint)->enable_time < failure->time;
	buffer_format(out, "By then it had opened %s, and held %s of %s in all.",
		      COUNT(endpoints, "endpoint"), COUNT(usage->regions, "registration"),
		      text_size(usage->bytes).text);
}

static void report(const struct rule_ctx *ctx, const struct rank_state *rank,
		   const struct setup_failure *failure)
{
	enum setup_resource resource = setup_failure_resource(failure);
	int64_t time = aligned_time(ctx->evidence, rank->process->host, failure->time);
	struct finding draft = {
		.variant = resource,
		.cause = setup_failure_cause(failure),
		.is_fatal = setup_failure_stops_work(failure),
		.process = rank->process,
		.root = rank->process,
		.time = time,
		.cost = NO_COST,
		.priority = -time,
	};
	struct finding *finding = findings_add(ctx, &draft);
	bool is_limit = draft.cause == CAUSE_ENVIRONMENT;

	if (!finding)
		return;
	buffer_format(&finding->summary, "%.40s failed in %s", failure->what,
		      NAME(ctx, rank->process));
	if (failure->size != NO_SIZE)
		buffer_format(&finding->summary, ", for %s",
			      resource == RESOURCE_MR ? text_size(failure->size).text :
							COUNT(failure->size, "item"));
	buffer_format(&finding->summary, ": %s.", status_phrase(failure->status).text);
	if (is_limit)
		buffer_format(&finding->evidence, "It probably met %s. ",
			      resources[resource].limit);
	put_resources_in_use(ctx, rank, failure, &finding->evidence);
	buffer_put(&finding->advice, resources[is_limit ? resource : RESOURCE_OTHER].advice);
	detail_command(finding, "dump", "--event efa:setup_failed");
}

/* If some failure has stopped a rank's work, its harmless failures are left out. */
void find_setup_failures(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		const struct process *process = rank->process;
		bool has_stopped = false;

		for_each(failure, process->failures, process->failure_count)
			has_stopped |= setup_failure_stops_work(failure);
		for_each(failure, process->failures, process->failure_count)
			if (setup_failure_stops_work(failure) == has_stopped)
				report(ctx, rank, failure);
	}
}
