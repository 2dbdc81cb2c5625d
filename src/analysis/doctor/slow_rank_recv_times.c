/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * straggler, from counters. They show no pause, but two of its effects on the time of receives.
 * Where those are posted after the work, a slow rank's own are short. Where they are posted before
 * it, its peers' take longer from it than from their other senders.
 */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

struct receives {
	int64_t count, time;
	bool awaits_some;
};

/* The medians of those that receive about as often as most do. */
struct norm {
	struct receives receives;
	size_t count;
};

static struct receives receives_of(const struct doctor *doctor, const struct rank_state *subject)
{
	struct receives sum = { 0 };

	for_each(endpoint, subject->endpoints, subject->endpoint_count) {
		const struct ep_samples *counted =
			&doctor->evidence.doings[(*endpoint)->number].counted;

		sum.count = time_sum(sum.count, (int64_t)MIN(counted->receives, TIME_MAX));
		sum.time = time_sum(sum.time, counted->received_in);
		sum.awaits_some |= counted->awaits_some;
	}
	return sum;
}

static bool is_comparable(struct receives receives, const struct norm *norm)
{
	return receives.count >= REPEATS && receives.count >= norm->receives.count / FACTOR &&
	       receives.count / FACTOR <= norm->receives.count;
}

/* With half of them slow, the norm is still that of the others. */
static struct norm norm_of(const struct doctor *doctor)
{
	int64_t *values = memory_zalloc(doctor->count + 1, sizeof(*values));
	struct norm norm = { 0 };
	size_t count = 0;

	each_subject(subject, doctor) {
		values[count] = receives_of(doctor, subject).count;
		count += values[count] >= REPEATS;
	}
	norm.receives.count = low_median(values, count);
	each_subject(subject, doctor)
		if (is_comparable(receives_of(doctor, subject), &norm))
			values[norm.count++] = -receives_of(doctor, subject).time;
	norm.receives.time = -low_median(values, norm.count);
	free(values);
	return norm;
}

static const struct pair_stats *awaited(const struct rank_state *subject, bool is_late)
{
	for_each(account, subject->accounts, subject->account_count)
		if ((*account)->kind == PAIR_AWAITED && (*account)->code == is_late)
			return *account;
	return NULL;
}

/* Returns the finding, with all but its evidence. */
static struct finding *add(struct doctor *doctor, const struct rank_state *subject, int64_t cost)
{
	struct finding *finding;

	if (!is_noteworthy(doctor, cost))
		return NULL;
	finding = finding_add(doctor,
			      &(struct finding){ STRAGGLER, .stage = STAGE_STRAGGLER,
						 .is_problem = is_substantial(doctor, cost),
						 .is_inferred = true, .process = subject->process,
						 .origin = subject->process, .time = NO_TIME,
						 .cost = cost });
	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s is consistently later than the others.",
		      NAME(subject->process));
	finding->advice =
		"balance the work, and check its CPU, GPU and NIC; `record --level ops` tells which is slow";
	detail_command(finding, "report", "--by peer");
	return finding;
}

static void examine(struct doctor *doctor, const struct rank_state *subject,
		    const struct norm *norm)
{
	const struct pair_stats *late = awaited(subject, true), *prompt = awaited(subject, false);
	struct receives own = receives_of(doctor, subject);
	int64_t usual = norm->receives.time;
	struct finding *finding;

	if (subject->is_straggler || !is_comparable(own, norm))
		return;
	if (usual && own.time <= usual / FACTOR) {
		/* Receives overlap, so their sum may exceed the job's time. */
		finding = add(doctor, subject,
			      (int64_t)((double)MIN(usual, doctor->diagnosis->duration) *
					(1 - (double)own.time / (double)usual)));
		if (finding)
			buffer_format(
				&finding->evidence,
				"Its %s took about %s in all, and those of the median of %zu processes %s. The cost is an estimate.",
				COUNT(own.count, "receive"), LONG(own.time), norm->count,
				LONG(usual));
	} else if (late && !own.awaits_some && late->entries > (prompt ? prompt->entries : 1)) {
		finding = add(doctor, subject, late->total / (int64_t)late->entries);
		if (finding)
			buffer_format(
				&finding->evidence,
				"At %s, receives from it took over %d times as long as from the promptest other sender. It awaits none of its own senders so. The cost is an estimate.",
				COUNT(late->entries, "peer"), FACTOR);
	}
}

void examine_laggards(struct doctor *doctor)
{
	struct norm norm = norm_of(doctor);

	for_each(subject, doctor->subjects, norm.count >= PEERS_MIN ? doctor->count : 0)
		examine(doctor, subject, &norm);
}
