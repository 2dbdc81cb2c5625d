/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* registration_churn: the application or the provider keeps registering the same buffers. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"

FINDING_KIND(registration_churn, "A process registers the same memory again and again.");

static void report(const struct rule_ctx *ctx, const struct pair_stats *churn)
{
	bool is_by_provider = churn->code == CODE_BY_PROVIDER;
	struct finding draft = {
		.cause = CAUSE_APPLICATION,
		.is_problem = is_substantial(ctx, churn->total_ns),
		.process = churn->process,
		.time = churn->worst.time,
		.cost = churn->total_ns,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s%s registered the same memory again %s.",
		      is_by_provider ? "The provider of " : "", NAME(ctx, churn->process),
		      COUNT(churn->count, "time"));
	buffer_format(&finding->evidence,
		      "That took %s in all. The slowest was for %s, and took %s.",
		      DURATION(churn->total_ns), text_size(churn->worst.bytes).text,
		      DURATION(churn->worst.duration));
	if (is_by_provider) {
		buffer_put(&finding->advice, "pass registered buffers, or turn on libfabric's "
					     "cache: FI_EFA_MR_CACHE_ENABLE=1");
		detail_command(finding, "dump", "--event efa:setup_pin");
	} else {
		buffer_put(&finding->advice, "register each buffer once, and keep it");
		detail_query(finding, "* FROM regions", NULL, churn->process);
	}
}

/* The application's registrations contain the provider's, so only the costlier are reported. */
void find_registration_churn(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count) {
		const struct pair_stats *worst = NULL;

		for_each_pair(churn, rank, PAIR_REREGISTERED)
			if (churn->count >= REPEATS &&
			    (!worst || churn->total_ns > worst->total_ns))
				worst = churn;
		if (worst)
			report(ctx, worst);
	}
}
