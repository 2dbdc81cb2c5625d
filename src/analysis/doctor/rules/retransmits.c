/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* retransmits: one of a NIC's hardware counters for trouble rose during the job. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/state/nics.h"

FINDING_KIND(retransmits, "A NIC counted resent packets, timeouts or drops.");

/* The most bytes in one of EFA's packets. No event has the NIC's own value. */
#define EFA_MTU 8928

static bool has_tx_pkts(const struct nic *nic)
{
	return nic->hw_deltas[HW_TX_PKTS] > 0;
}

/* How many packets the NIC has sent, or 0 if that is not known. `stats` may be NULL. */
static uint64_t sent_packets(const struct nic *nic, const struct nic_stats *stats)
{
	if (has_tx_pkts(nic))
		return nic->hw_deltas[HW_TX_PKTS];
	return stats ? MAX(stats->completed_ops, stats->bytes / EFA_MTU) : 0;
}

/* If resends are not rare, they are blamed for all time beyond the fastest of each size. */
static int64_t estimate_cost(const struct rule_ctx *ctx, const struct nic_stats *stats,
			     int64_t resent, uint64_t sent)
{
	enum latency_measure measure =
		evidence_has(ctx->evidence, EVIDENCE_MESSAGES) ? LATENCY_ONE_WAY : LATENCY_SEND;
	double excess = 0;

	if (!stats || resent < REPEATS || (uint64_t)resent < sent / RARE)
		return NO_COST;
	for (unsigned int size_class = 0; size_class < LATENCY_SIZE_CLASSES; size_class++) {
		const struct latency_stats *size =
			nic_latencies(ctx->state, stats, measure, ROLE_INITIATOR, size_class);

		if (size)
			excess += MAX(0, (double)size->total_ns -
						 (double)size->upper_ns * (double)size->count);
	}
	return clamp_cost(ctx, excess) ?: NO_COST;
}

static void put_counters(const struct nic *nic, struct buffer *out)
{
	const char *separator = "Its ";

	for (enum hw_counter counter = 0; counter < HW_FAULT_COUNTERS; counter++) {
		if (nic->hw_deltas[counter] <= 0)
			continue;
		buffer_format(out, "%s%s rose by %" PRId64, separator, hw_counter_names[counter],
			      nic->hw_deltas[counter]);
		separator = ", ";
	}
	buffer_char(out, '.');
}

static void put_sent_packets(const struct nic *nic, uint64_t sent, struct buffer *out)
{
	if (has_tx_pkts(nic))
		buffer_format(out, " It sent %s in all.", COUNT(sent, "packet"));
	else if (sent)
		buffer_format(out, " The trace lacks tx_pkts, but the traffic suggests about %s.",
			      COUNT(sent, "packet"));
}

static void report(const struct rule_ctx *ctx, const struct nic *nic, int64_t largest_delta)
{
	const struct nic_stats *stats = nic_stats_of(ctx->state, nic);
	int64_t resent = MAX(nic->hw_deltas[HW_RETRANS_PKTS], 0);
	uint64_t sent = sent_packets(nic, stats);
	int64_t cost = estimate_cost(ctx, stats, resent, sent);
	struct finding draft = {
		.stage = resent ? STAGE_OF_RULE : STAGE_SIDE_EFFECT,
		.cause = resent ? CAUSE_NETWORK : CAUSE_UNKNOWN,
		.is_problem = is_substantial(ctx, cost),
		.is_inferred = resent && sent && !has_tx_pkts(nic),
		.process = stats ? process_of(stats->endpoint) : NULL,
		.host = nic->host,
		.nic = nic->name,
		.time = NO_TIME,
		.cost = cost,
		.priority = largest_delta,
	};
	struct finding *finding = findings_add(ctx, &draft);

	if (!finding)
		return;
	if (resent)
		buffer_format(&finding->summary, "The NIC sent %s again", COUNT(resent, "packet"));
	else
		buffer_put(&finding->summary, "The NIC counted trouble");
	if (stats)
		buffer_format(&finding->summary, ", during %s",
			      COUNT(stats->completed_ops, "operation"));
	buffer_char(&finding->summary, '.');
	put_counters(nic, &finding->evidence);
	if (resent)
		put_sent_packets(nic, sent, &finding->evidence);
	buffer_put(&finding->evidence, " A NIC counts for other jobs too.");
	if (cost != NO_COST)
		buffer_put(&finding->evidence, " The cost is an estimate.");
	buffer_put(
		&finding->advice,
		"keep the hosts in one placement group; if one NIC stands out, replace its host");
	detail_query(finding, "* FROM nics", NULL, NULL);
}

void find_retransmits(const struct rule_ctx *ctx)
{
	for_each(nic, ctx->job->nics, ctx->job->nic_count) {
		int64_t largest_delta = 0;

		for_each(delta, (*nic)->hw_deltas, HW_FAULT_COUNTERS)
			largest_delta = MAX(largest_delta, *delta);
		if (largest_delta)
			report(ctx, *nic, largest_delta);
	}
}
