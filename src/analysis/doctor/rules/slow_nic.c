/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * straggler, of a NIC. A slow transfer has two NICs, and the one at fault is that which the slow
 * transfers have in common.
 */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/doctor/rules/straggler.h"
#include "analysis/doctor/state/nics.h"

/* How much speaks against a NIC, from least to most. */
enum suspicion {
	NOT_SLOW,
	SLOW_WITH_ONE_PEER,
	SLOW_WITH_SEVERAL_PEERS,
	/* The transfers that it initiates are by themselves slow with several peers. */
	SLOW_INITIATOR_WITH_SEVERAL_PEERS,
};

/* With whom a NIC's transfers are slow. */
struct slow_peers {
	enum suspicion suspicion;
	/* As slow_class.peers. */
	uint64_t gids[2];
};

/* What one class of slow transfers says about its NIC. */
struct slow_nic {
	const struct nic_stats *nic;
	const struct slow_class *class;
	/* Its only peer, if as much speaks against that. Otherwise NULL. */
	const struct nic_stats *peer;
	/* The trace does not show which end of the path is slow. */
	bool may_be_peer;
	/* A process that polls late would look the same. */
	bool may_be_polling;
	int64_t cost;
};

/* Returns NULL for a peer that is not in the trace. */
static const struct nic_stats *nic_with_gid(const struct rule_ctx *ctx, uint64_t gid)
{
	return hash_table_get(&ctx->state->nics_by_gid, gid, 0);
}

/* Leaves out the transfers that are much faster than `time`, and so have another cause. */
static struct slow_peers slow_peers_of(const struct nic_stats *nic, int64_t time)
{
	uint64_t lowest[NIC_ROLES] = { UINT64_MAX, UINT64_MAX }, highest[NIC_ROLES] = { 0, 0 };
	struct slow_peers peers = { NOT_SLOW, { 0, 0 } };

	if (!nic)
		return peers;
	for_each(class, nic->slow.classes, nic->slow.class_count) {
		enum nic_role role = class->stats->key.role;

		if (class->least_ns < time / FACTOR)
			continue;
		lowest[role] = MIN(lowest[role], class->peers[0]);
		highest[role] = MAX(highest[role], class->peers[1]);
		peers.suspicion = SLOW_WITH_ONE_PEER;
	}
	peers.gids[0] = MIN(lowest[ROLE_INITIATOR], lowest[ROLE_TARGET]);
	peers.gids[1] = MAX(highest[ROLE_INITIATOR], highest[ROLE_TARGET]);
	if (lowest[ROLE_INITIATOR] < highest[ROLE_INITIATOR])
		peers.suspicion = SLOW_INITIATOR_WITH_SEVERAL_PEERS;
	else if (peers.gids[0] < peers.gids[1])
		peers.suspicion = SLOW_WITH_SEVERAL_PEERS;
	return peers;
}

/* The time that the NIC lost in all sizes with the measure and the role of `key`. */
static int64_t cost_of(const struct rule_ctx *ctx, const struct nic_stats *nic,
		       struct latency_key key)
{
	double excess = 0;

	for_each(class, nic->slow.classes, nic->slow.class_count)
		if (class->stats->key.measure == key.measure && class->stats->key.role == key.role)
			excess += class->excess_ns;
	return clamp_cost(ctx, excess);
}

/* A long message takes packets in both directions, and moves only while both sides poll. */
static bool are_long_messages(const struct latency_stats *stats)
{
	return stats->key.measure == LATENCY_ONE_WAY &&
	       stats->key.size_class > latency_size_class(LONG_MESSAGE);
}

static bool is_explained_by_polling(const struct rule_ctx *ctx, const struct slow_nic *slow)
{
	const struct latency_stats *stats = slow->class->stats;
	const struct nic_stats *peer = nic_with_gid(ctx, slow->class->peers[0]);

	if (!slow->may_be_polling && !are_long_messages(stats))
		return false;
	return findings_name_rank(ctx, &no_progress_kind,
				  rank_at(ctx->state, slow->nic->endpoint)) ||
	       (peer && slow->class->peers[0] == slow->class->peers[1] &&
		findings_name_rank(ctx, &no_progress_kind, rank_at(ctx->state, peer->endpoint)));
}

/* Fills in the rest of `slow`. Returns false if the class is no reason to report its NIC. */
static bool judge(const struct rule_ctx *ctx, struct slow_nic *slow)
{
	const struct latency_stats *stats = slow->class->stats;
	int64_t time = slow->class->least_ns;
	struct slow_peers own = slow_peers_of(slow->nic, time);
	const struct nic_stats *peer = nic_with_gid(ctx, own.gids[0]);
	enum suspicion of_peers =
		MIN(slow_peers_of(peer, time).suspicion,
		    slow_peers_of(nic_with_gid(ctx, own.gids[1]), time).suspicion);
	bool has_one_peer = own.suspicion == SLOW_WITH_ONE_PEER;
	bool is_tie = has_one_peer && (!peer || of_peers == SLOW_WITH_ONE_PEER);
	bool is_target = stats->key.role == ROLE_TARGET;

	/* A tie is reported once, at the initiator. */
	if (of_peers > own.suspicion || (is_tie && is_target))
		return false;
	slow->cost = cost_of(ctx, slow->nic, stats->key);
	slow->peer = is_tie ? peer : NULL;
	slow->may_be_polling = !slow->class->has_fast_sibling &&
			       (stats->initiator_may_be_late ||
				(stats->target_may_be_late && (is_tie || is_target)));
	slow->may_be_peer =
		is_tie &&
		(!peer || !peer->slow.fastest_ns || peer->slow.fastest_ns > time / FACTOR ||
		 (slow->may_be_polling && stats->target_may_be_late) || are_long_messages(stats));
	/* Nothing depends on the completion of a small write, such as a credit, so it is read late.
	 */
	if (slow->may_be_polling && has_one_peer &&
	    (is_target || (stats->key.measure == LATENCY_RMA &&
			   stats->key.size_class <= latency_size_class(ONE_PACKET))))
		return false;
	return is_noteworthy(ctx, slow->cost) && !is_explained_by_polling(ctx, slow);
}

/* Such as "efa_1 of rank 3". */
static void put_nic(const struct rule_ctx *ctx, const struct nic_stats *nic, struct buffer *out)
{
	if (nic)
		buffer_format(out, "%s of %s", nic->endpoint->domain->nic,
			      NAME(ctx, process_of(nic->endpoint)));
	else
		buffer_put(out, "a peer that is not in the trace");
}

static void put_summary(const struct rule_ctx *ctx, const struct slow_nic *slow, struct buffer *out)
{
	buffer_put(out, slow->may_be_peer    ? "Transfers between " :
			slow->may_be_polling ? "Transfers on " :
					       "The NIC ");
	put_nic(ctx, slow->nic, out);
	if (slow->may_be_peer) {
		buffer_put(out, " and ");
		put_nic(ctx, slow->peer, out);
	}
	buffer_format(out, " %s consistently slower than the others.",
		      slow->may_be_peer || slow->may_be_polling ? "are" : "is");
}

static void put_evidence(const struct rule_ctx *ctx, const struct slow_nic *slow,
			 struct buffer *out)
{
	static const char *const nouns[] = {
		[LATENCY_ONE_WAY] = "message",
		[LATENCY_SEND] = "send",
		[LATENCY_RMA] = "RMA operation",
		[LATENCY_PACKET] = "sampled packet",
	};
	const struct latency_stats *stats = slow->class->stats;

	buffer_format(
		out,
		"The fastest of %s of up to %s %s it took at least %s. The median NIC's took %s.",
		COUNT(stats->count, nouns[stats->key.measure]),
		text_size(UINT64_C(1) << stats->key.size_class).text,
		stats->key.role == ROLE_TARGET ? "to" : "from", DURATION(slow->class->least_ns),
		DURATION(slow->class->norm_ns));
	if (slow->may_be_peer) {
		buffer_put(out, " The trace does not show which end is slow.");
	} else if (slow->peer) {
		buffer_put(out, " All went to ");
		put_nic(ctx, slow->peer, out);
		buffer_put(out, ", whose own transfers are fast.");
	}
	if (slow->may_be_polling)
		buffer_put(out, " A process that always polls late looks the same.");
}

static void report(const struct rule_ctx *ctx, const struct slow_nic *slow)
{
	const struct endpoint *endpoint = slow->nic->endpoint;
	const struct process *process = slow->may_be_peer ? NULL : process_of(endpoint);
	struct finding draft = {
		.variant = slow->may_be_peer ? STRAGGLER_PATH : STRAGGLER_NIC,
		.cause = slow->may_be_polling ? CAUSE_UNKNOWN : CAUSE_NETWORK,
		.is_problem = is_substantial(ctx, slow->cost),
		.is_inferred = true,
		.process = process,
		.root = process,
		.nic = process ? endpoint->domain->nic : NULL,
		.time = NO_TIME,
		.cost = slow->cost,
	};
	struct finding *finding = findings_add(ctx, &draft);

	findings_add_process(ctx, &draft, process_of(endpoint));
	if (slow->may_be_peer && slow->peer)
		findings_add_process(ctx, &draft, process_of(slow->peer->endpoint));
	if (!finding)
		return;
	put_summary(ctx, slow, &finding->summary);
	put_evidence(ctx, slow, &finding->evidence);
	if (slow->may_be_polling)
		buffer_put(&finding->advice,
			   "see whether the process polls while it computes; if so, ");
	buffer_put(&finding->advice,
		   "check that the host is in the others' placement group, or replace the host");
	if (slow->class->stats->key.measure == LATENCY_ONE_WAY ||
	    slow->class->stats->key.measure == LATENCY_PACKET ||
	    !evidence_has(ctx->evidence, EVIDENCE_MESSAGES))
		detail_command(finding, "report", "--by nic");
	else
		detail_command(
			finding, "query",
			"\"SELECT rank, nic, peer_rank, kind, min(end_ns - begin_ns) AS min_ns FROM ops "
			"WHERE kind <> 'recv' GROUP BY 1, 2, 3, 4 ORDER BY 5 DESC LIMIT 20\"");
}

/* The least doubt goes first, and then the most lost time. */
static bool is_clearer(const struct slow_nic *a, const struct slow_nic *b)
{
	if (a->may_be_polling != b->may_be_polling)
		return b->may_be_polling;
	if (a->may_be_peer != b->may_be_peer)
		return b->may_be_peer;
	return a->cost != b->cost ? a->cost > b->cost : a->class->excess_ns > b->class->excess_ns;
}

void find_slow_nics(const struct rule_ctx *ctx)
{
	for_each(nic, ctx->state->nics, ctx->state->nic_count) {
		struct slow_nic best = { 0 };

		for_each(class, (*nic)->slow.classes, (*nic)->slow.class_count) {
			struct slow_nic slow = { .nic = *nic, .class = class };

			if (judge(ctx, &slow) && (!best.nic || is_clearer(&slow, &best)))
				best = slow;
		}
		if (best.nic)
			report(ctx, &best);
	}
}
