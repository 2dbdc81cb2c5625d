/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Compares a lower bound on each NIC's fastest transfer with an upper bound on the median NIC's. */

#include "config.h"

#include "analysis/doctor/state/slow_transfers.h"

#include <stdlib.h>

#include "analysis/doctor/state/median.h"
#include "analysis/doctor/state/nics.h"

/* Returns the median of the initiators' fastest times, or 0 if too few NICs have any. */
static int64_t find_norm(const struct job_state *state, enum latency_measure measure,
			 unsigned int size_class, int64_t *times)
{
	size_t count = 0;

	for_each(nic, state->nics, state->nic_count) {
		const struct latency_stats *stats =
			nic_latencies(state, *nic, measure, ROLE_INITIATOR, size_class);

		if (stats && stats->count >= REPEATS)
			times[count++] = stats->upper_ns;
	}
	return count >= PEERS_MIN ? MAX(low_median(times, count), 1) : 0;
}

static bool is_much_slower(int64_t time, int64_t norm)
{
	return time / FACTOR >= norm && time - norm >= PAUSE_NS;
}

static bool share_a_peer(const struct latency_stats *a, const struct latency_stats *b)
{
	for_each(of_a, a->peers, LATENCY_PEERS_MAX)
		for_each(of_b, b->peers, LATENCY_PEERS_MAX)
			if (of_a->count && of_b->count && of_a->gid == of_b->gid)
				return true;
	return false;
}

/* A few transfers with another peer, as at startup, say nothing about a NIC that has one main peer.
 */
static void set_peers(struct slow_class *class)
{
	const struct latency_stats *stats = class->stats;
	uint64_t total = 0;

	for_each(peer, stats->peers, LATENCY_PEERS_MAX)
		total += peer->count;
	/* The counts may leave out further peers, or be those of all sizes. */
	total = MAX(total, stats->count);
	class->peers[0] = stats->peers[0].gid;
	for_each(peer, stats->peers, LATENCY_PEERS_MAX) {
		if (peer->count)
			class->peers[1] = peer->gid;
		if (peer->count >= REPEATS && peer->count + REPEATS > total) {
			class->peers[0] = peer->gid;
			return;
		}
	}
}

/*
 * A slow NIC widens the bound on the clocks' error by its own delay, since the clocks are fitted
 * to its messages. But an error shortens the times in one direction as much as it lengthens those
 * in the other. So what both directions take is no error.
 */
static int64_t least_one_way(const struct job_state *state, const struct nic_stats *nic,
			     const struct latency_stats *stats)
{
	const struct latency_stats *back =
		nic_latencies(state, nic, LATENCY_ONE_WAY, !stats->key.role, stats->key.size_class);

	if (!back || back->timed_count < REPEATS || !share_a_peer(stats, back))
		return stats->lower_ns;
	return MAX(stats->lower_ns,
		   MIN(MIN(stats->apparent_ns, back->apparent_ns), back->upper_ns));
}

/* Returns the least that the fastest transfer of the class took, or 0 if too few are timed. */
static int64_t least_time(const struct job_state *state, const struct nic_stats *nic,
			  const struct latency_stats *stats)
{
	struct latency_key key = stats->key;
	int64_t least =
		key.measure == LATENCY_ONE_WAY ? least_one_way(state, nic, stats) : stats->lower_ns;

	if (stats->timed_count < REPEATS)
		return 0;
	/* No NIC takes longer for fewer bytes, or for a send's completion than for the message. */
	for (unsigned int size_class = key.size_class; size_class < LATENCY_SIZE_CLASSES;
	     size_class++) {
		const struct latency_stats *larger =
			nic_latencies(state, nic, key.measure, key.role, size_class);
		const struct latency_stats *messages =
			nic_latencies(state, nic, LATENCY_ONE_WAY, key.role, size_class);

		if (larger)
			least = MIN(least, larger->upper_ns);
		if (messages && stats->initiator_may_be_late)
			least = MIN(least, time_sum(messages->upper_ns, messages->upper_ns));
	}
	return least;
}

static bool has_fast_sibling(const struct job_state *state, const struct nic_stats *nic,
			     struct latency_key key, int64_t least_ns)
{
	const struct rank_state *rank = rank_at(state, nic->endpoint);

	for_each(endpoint, rank->endpoints, rank->endpoint_count) {
		const struct latency_stats *stats;

		key.gid = (*endpoint)->gid;
		stats = latency_stats_find(&state->evidence->latencies, key);
		if (stats && is_much_slower(least_ns, stats->upper_ns))
			return true;
	}
	return false;
}

/* `stats` may be NULL. */
static void compare(struct job_state *state, struct nic_stats *nic,
		    const struct latency_stats *stats, int64_t norm)
{
	struct slow_transfers *slow = &nic->slow;
	int64_t least = stats ? least_time(state, nic, stats) : 0;

	if (stats && stats->key.role == ROLE_INITIATOR && stats->count >= REPEATS)
		slow->fastest_ns = MIN(slow->fastest_ns ?: TIME_MAX, stats->upper_ns);
	if (!stats || !norm || !is_much_slower(least, norm))
		return;
	*arena_push(&state->arena, slow->classes, slow->class_count) = (struct slow_class){
		.stats = stats,
		.least_ns = least,
		.norm_ns = norm,
		/* Transfers that are in progress together lose their time only once. */
		.excess_ns = (double)(least - norm) * MIN((double)stats->timed_count,
							  (double)stats->busy_ns / (double)least),
		.has_fast_sibling = has_fast_sibling(state, nic, stats->key, least),
	};
	set_peers(&slow->classes[slow->class_count - 1]);
}

void slow_transfers_derive(struct job_state *state)
{
	int64_t *times = memory_zalloc(state->nic_count + 1, sizeof(*times));

	for (enum latency_measure measure = 0; measure < LATENCY_MEASURES; measure++) {
		for (unsigned int size_class = 0; size_class < LATENCY_SIZE_CLASSES; size_class++) {
			int64_t norm = find_norm(state, measure, size_class, times);

			for_each(nic, state->nics, state->nic_count)
				for (enum nic_role role = 0; role < NIC_ROLES; role++)
					compare(state, (struct nic_stats *)*nic,
						nic_latencies(state, *nic, measure, role,
							      size_class),
						norm);
		}
	}
	free(times);
}
