/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* rnr_storm: packets keep failing with "receiver not ready", and the provider keeps resending. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/stalls.h"

FINDING_KIND(rnr_storm, "A receiver has no buffer posted for the packets that are sent to it.");

static bool has_spun_for_handshake(const struct rank_state *rank)
{
	for_each_pair(spins, rank, PAIR_EAGAIN)
		if (spins->code == CODE_BEFORE_HANDSHAKE)
			return true;
	return false;
}

/* A receiver that has never polled may have no buffer at all, and then refuses any packet. */
static bool is_side_effect(const struct rank_state *sender, const struct pair_stats *bursts)
{
	return bursts->code == CODE_BEFORE_HANDSHAKE &&
	       (has_spun_for_handshake(sender) || sender->activity->calls < REPEATS);
}

/* The finding is about the receiver, unless that is not in the trace. */
static void check_bursts(const struct rule_ctx *ctx, const struct rank_state *sender,
			 const struct pair_stats *bursts)
{
	const struct process *receiver = bursts->peer;
	bool is_stuck = is_stuck_on_rnr(ctx->state, sender, bursts);
	int64_t cost = MAX(bursts->total_ns, is_stuck ? sender->end_time - bursts->worst.time : 0);
	struct finding draft = {
		.stage = is_side_effect(sender, bursts) ? STAGE_SIDE_EFFECT : STAGE_OF_RULE,
		.cause = CAUSE_APPLICATION,
		.is_problem = is_substantial(ctx, cost),
		.is_fatal = is_stuck,
		.process = receiver ?: sender->process,
		.peer = receiver ? sender->process : NULL,
		.root = receiver,
		.nic = receiver ? bursts->worst.peer_nic : bursts->worst.nic,
		.time = bursts->worst.time,
		.cost = cost,
	};
	struct finding *finding;

	if (!is_stuck && (bursts->count < REPEATS || !is_noteworthy(ctx, cost)))
		return;
	finding = findings_add(ctx, &draft);
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s no buffer for the packets of %s, for %s.",
		      NAME(ctx, receiver), is_stuck ? "has had" : "had", NAME(ctx, sender->process),
		      DURATION(cost));
	buffer_format(&finding->evidence, "%s came back as receiver not ready, in %s.",
		      COUNT(bursts->count, "packet"), COUNT(bursts->events, "burst"));
	buffer_put(&finding->advice, vendor_error_of(VENDOR_RNR)->advice);
	detail_query(finding, "* FROM packets", "vendor == 10", sender->process);
}

void find_rnr_storms(const struct rule_ctx *ctx)
{
	for_each(rank, ctx->ranks, ctx->rank_count)
		for_each_pair(bursts, rank, PAIR_RNR)
			check_bursts(ctx, rank, bursts);
}
