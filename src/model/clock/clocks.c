/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * At one moment, each link limits how far one clock is ahead of another. Shortest paths to and from
 * a first host give each clock a range, and the middles of those ranges satisfy every link. Two
 * moments give a line. What slack is left on the way from one host to another and back bounds their
 * error.
 */

#include "config.h"

#include "model/clock/clocks.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/topology/peers.h"

#define NO_GROUP UINT32_MAX

/* The moments are on the common clock, which each round knows better. */
#define FIT_ITERATIONS 3

struct clock_fit {
	struct clocks *clocks;
	size_t host_count, pair_count;
	/* In order, so that the result does not depend on how they were gathered. */
	struct host_pair **pairs;
	/* By link, and by host. */
	double *weights, *from_root, *to_root;
	/* What is added to each host's time so far, at the two moments. */
	double (*corrections)[2];
};

static int by_hosts(const void *left, const void *right)
{
	const struct host_pair *a = *(struct host_pair *const *)left,
			       *b = *(struct host_pair *const *)right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void fit_open(struct clock_fit *fit, struct clocks *clocks, struct sync_samples *samples)
{
	size_t hosts = clocks->job->host_count, pairs = samples->pairs.count;
	struct host_pair *pair;

	*fit = (struct clock_fit){ clocks,
				   hosts,
				   0,
				   memory_zalloc(pairs, sizeof(void *)),
				   memory_zalloc(pairs, sizeof(double)),
				   memory_zalloc(hosts, sizeof(double)),
				   memory_zalloc(hosts, sizeof(double)),
				   memory_zalloc(hosts, sizeof(*fit->corrections)) };
	for (size_t at = 0; (pair = hash_table_next(&samples->pairs, &at));) {
		host_pair_reduce(pair);
		if (pair->count)
			fit->pairs[fit->pair_count++] = pair;
	}
	qsort(fit->pairs, fit->pair_count, sizeof(void *), by_hosts);
}

static double correction_at(const struct clock_fit *fit, uint32_t host, int64_t time)
{
	const int64_t *ref_times = fit->clocks->ref_times;
	const double *corrections = fit->corrections[host];

	return corrections[0] + (corrections[1] - corrections[0]) * (double)(time - ref_times[0]) /
					(double)(ref_times[1] - ref_times[0]);
}

/* Makes the shifts part of the clocks. */
static void fit_close(struct clock_fit *fit)
{
	const int64_t *ref_times = fit->clocks->ref_times;

	for (size_t i = 0; i < fit->host_count; i++) {
		struct host_clock *clock = &fit->clocks->each[i];

		clock->at = time_clamp(ref_times[0] - clock->offset);
		clock->offset = llround(fmax(
			-CLOCK_UNKNOWN * 2.0,
			fmin((double)clock->offset + fit->corrections[i][0], CLOCK_UNKNOWN * 2.0)));
		clock->drift = (fit->corrections[i][1] - fit->corrections[i][0]) /
			       (double)(ref_times[1] - ref_times[0]);
	}
	free(fit->pairs);
	free(fit->weights);
	free(fit->from_root);
	free(fit->to_root);
	free(fit->corrections);
}

/*
 * Bellman and Ford's shortest paths, from the distances that are given. With `in_groups`, no path
 * leaves its group. Returns false if a circle has a negative length.
 */
static bool bellman_ford(const struct clock_fit *fit, double *distances, bool backwards,
			 bool in_groups, double extra)
{
	const struct host_slack *hosts = fit->clocks->slack;

	for (size_t round = 0; round <= fit->host_count; round++) {
		bool changed = false;

		for (size_t i = 0; i < fit->pair_count; i++) {
			const struct host_pair *pair = fit->pairs[i];
			uint32_t from = backwards ? pair->to : pair->from,
				 to = backwards ? pair->from : pair->to;
			double distance = distances[from] + fit->weights[i] + extra;

			if (!(distance < distances[to] - 0.01) ||
			    (in_groups && hosts[from].group != hosts[to].group))
				continue;
			if (in_groups && hosts[to].group == to)
				return false;
			distances[to] = distance;
			changed = true;
		}
		if (!changed)
			return true;
	}
	return false;
}

/* The weights are all 0 so far. */
static void find_groups(struct clock_fit *fit)
{
	struct host_slack *hosts = fit->clocks->slack;

	for (size_t i = 0; i < fit->host_count; i++)
		hosts[i].group = NO_GROUP;
	for (size_t first = 0; first < fit->host_count; first++) {
		if (hosts[first].group != NO_GROUP)
			continue;
		for (size_t i = 0; i < fit->host_count; i++)
			fit->from_root[i] = fit->to_root[i] = i == first ? 0 : INFINITY;
		bellman_ford(fit, fit->from_root, false, false, 0);
		bellman_ford(fit, fit->to_root, true, false, 0);
		for (size_t i = first; i < fit->host_count; i++)
			if (isfinite(fit->from_root[i] + fit->to_root[i]))
				hosts[i].group = first;
	}
}

/* Fills in `out` and `back`. Where the links contradict each other, each gets as much more time as
 * that takes. */
static void find_paths(struct clock_fit *fit)
{
	for (int64_t extra = 0; extra < CLOCK_UNKNOWN; extra = 2 * extra + 100) {
		for (size_t i = 0; i < fit->host_count; i++)
			fit->from_root[i] = fit->to_root[i] =
				fit->clocks->slack[i].group == i ? 0 : INFINITY;
		if (bellman_ford(fit, fit->from_root, false, true, (double)extra) &&
		    bellman_ford(fit, fit->to_root, true, true, (double)extra))
			return;
	}
	memset(fit->from_root, 0, fit->host_count * sizeof(double));
	memset(fit->to_root, 0, fit->host_count * sizeof(double));
}

/* What the host's time so far shows at one of the moments. */
static int64_t uncorrected_ref_time(const struct clock_fit *fit, uint32_t host, int ref)
{
	int64_t time = fit->clocks->ref_times[ref];

	return time_clamp(time - (int64_t)fmax(-CLOCK_UNKNOWN, fmin(correction_at(fit, host, time),
								    CLOCK_UNKNOWN)));
}

static void fit_lines(struct clock_fit *fit)
{
	double max_change =
		DRIFT_MAX * (double)(fit->clocks->ref_times[1] - fit->clocks->ref_times[0]);
	double(*found)[2] = memory_zalloc(fit->host_count, sizeof(*found));

	memset(fit->corrections, 0, fit->host_count * sizeof(*found));
	for (int round = 0; round < FIT_ITERATIONS; round++) {
		for (int ref = 0; ref < 2; ref++) {
			for (size_t i = 0; i < fit->pair_count; i++)
				fit->weights[i] = host_pair_max_offset(
					fit->pairs[i],
					uncorrected_ref_time(fit, fit->pairs[i]->from, ref));
			find_paths(fit);
			for (size_t i = 0; i < fit->host_count; i++)
				found[i][ref] = (fit->to_root[i] - fit->from_root[i]) / 2;
		}
		/* So far the shifts are by the common time. A clock's line is by its own. */
		for (size_t i = 0; i < fit->host_count; i++) {
			double change = fmax(-max_change,
					     fmin(found[i][1] - found[i][0], max_change)),
			       rate = change / max_change * DRIFT_MAX;

			fit->corrections[i][0] =
				(found[i][0] + found[i][1] - change) / 2 * (1 + rate);
			fit->corrections[i][1] = fit->corrections[i][0] + change;
		}
	}
	free(found);
}

/* How long something seems to take with the shifts. */
static double corrected_delay(const struct clock_fit *fit, const struct host_pair *pair,
			      int64_t send_time, double delay)
{
	return delay +
	       correction_at(fit, pair->to,
			     time_clamp(send_time + (int64_t)fmin(delay, CLOCK_UNKNOWN))) -
	       correction_at(fit, pair->from, send_time);
}

/* Moves clocks forward until nothing arrives early. Returns by how much something still does. */
static double enforce_causality(struct clock_fit *fit)
{
	double worst = 0;

	for (size_t i = 0; i < fit->pair_count; i++) {
		const struct host_pair *pair = fit->pairs[i];

		fit->weights[i] = INFINITY;
		for_each(point, pair->points, pair->count)
			fit->weights[i] =
				fmin(fit->weights[i], corrected_delay(fit, pair, point->send_time,
								      (double)point->delay));
		worst = fmax(worst, -fit->weights[i]);
	}
	memset(fit->from_root, 0, fit->host_count * sizeof(double));
	if (!bellman_ford(fit, fit->from_root, false, false, 0))
		return worst;
	for (size_t i = 0; i < fit->host_count; i++) {
		fit->corrections[i][0] -= fit->from_root[i];
		fit->corrections[i][1] -= fit->from_root[i];
	}
	return 0;
}

static void find_bounds(struct clock_fit *fit)
{
	struct clocks *clocks = fit->clocks;

	for (int ref = 0; ref < 2; ref++) {
		for (size_t i = 0; i < fit->pair_count; i++) {
			const struct host_pair *pair = fit->pairs[i];
			struct clock_bound *bound =
				hash_table_get(&clocks->pair_slack, pair->from, pair->to) ?:
					memory_zalloc(1, sizeof(*bound));
			int64_t time = uncorrected_ref_time(fit, pair->from, ref);

			bound->at[ref] = fit->weights[i] =
				fmax(0, corrected_delay(fit, pair, time,
							host_pair_max_offset(pair, time)));
			hash_table_put(&clocks->pair_slack, pair->from, pair->to, bound);
		}
		find_paths(fit);
		for (size_t i = 0; i < fit->host_count; i++) {
			clocks->slack[i].from_root[ref] = fit->from_root[i];
			clocks->slack[i].to_root[ref] = fit->to_root[i];
		}
	}
}

/*
 * A hull is high at its ends, which are single messages. So the first choice of moments is inside
 * the traffic, halfway from its middle to each end. The others are for when that line breaks a
 * link.
 */
static void choose_ref_times(struct clock_fit *fit, int choice)
{
	static const double spreads[] = { 0.5, 0.8, 0.95, 1 };
	int64_t first = TIME_MAX, last = 0, middle, *ref_times = fit->clocks->ref_times, inner;
	__int128 send_time_sum = 0;
	uint64_t sample_count = 0;

	for (size_t i = 0; i < fit->pair_count; i++) {
		const struct host_pair *pair = fit->pairs[i];

		first = MIN(first, pair->points->send_time);
		last = MAX(last, pair->points[pair->count - 1].send_time);
		send_time_sum += pair->send_time_sum;
		sample_count += pair->sample_count;
	}
	middle = send_time_sum / MAX(sample_count, 1);
	inner = MIN(middle - first, last - middle);
	/* Most traffic may be in a short part of the time. */
	ref_times[0] =
		middle - (int64_t)(spreads[choice] * (double)(choice ? middle - first : inner));
	ref_times[1] =
		middle + (int64_t)(spreads[choice] * (double)(choice ? last - middle : inner));
	ref_times[1] = MAX(ref_times[1], ref_times[0] + 1000);
}

#define REF_TIME_CHOICES 4

void clocks_fit(struct clocks *clocks, struct sync_samples *samples)
{
	double least = INFINITY;
	struct clock_fit fit;
	int best = 0;

	fit_open(&fit, clocks, samples);
	find_groups(&fit);
	for (int choice = 0; fit.pair_count && choice <= REF_TIME_CHOICES && least > 0; choice++) {
		choose_ref_times(&fit, choice < REF_TIME_CHOICES ? choice : best);
		fit_lines(&fit);
		clocks->unsteady = enforce_causality(&fit);
		best = clocks->unsteady < least ? choice : best;
		least = fmin(least, clocks->unsteady);
	}
	find_bounds(&fit);
	fit_close(&fit);
}

struct address_samples {
	const struct job *job;
	struct sync_samples samples;
};

/* Nobody has an endpoint's address before that exists. */
static void add_address_sample(void *arg, const struct host *host, uint32_t table,
			       struct id_binding *address)
{
	struct address_samples *state = arg;
	const struct endpoint *owner = job_endpoint(state->job, address->peer);

	(void)table;
	if (owner && host_of(owner) != host)
		host_pair_add(sync_samples_get_pair(&state->samples, host_of(owner)->number,
						    host->number),
			      time_clamp(owner->enable_time), time_clamp(address->since));
}

void clocks_open(struct clocks *clocks, const struct job *job)
{
	struct address_samples state = { .job = job };
	struct clock_fit fit;

	*clocks = (struct clocks){ job, memory_zalloc(job->host_count, sizeof(*clocks->each)),
				   memory_zalloc(job->host_count, sizeof(*clocks->slack)),
				   .ref_times = { 0, 1 } };
	for (size_t i = 0; i < job->host_count; i++)
		clocks->slack[i].group = i;
	if (!job->is_upstream)
		peers_each_address(job, add_address_sample, &state);
	sync_samples_allgather(&state.samples, job->trace->comm);
	fit_open(&fit, clocks, &state.samples);
	enforce_causality(&fit);
	fit_close(&fit);
	sync_samples_free(&state.samples);
}

/* The true difference is within the slack that is left in one direction, or in the other. */
struct clock_bound clocks_bound(const struct clocks *clocks, uint32_t a, uint32_t b)
{
	const struct host *hosts = clocks->job->hosts;
	struct clock_bound bound = { .is_constant = false };
	uint32_t numbers[2] = { a, b };

	if (clocks->slack[a].group != clocks->slack[b].group) {
		double known = hosts[a].sync_error < 0 || hosts[b].sync_error < 0 ?
				       INFINITY :
				       (double)(hosts[a].sync_error + hosts[b].sync_error) +
					       fabs((double)clocks->each[a].offset -
						    (double)clocks->each[b].offset);

		return (struct clock_bound){ { known, known }, true };
	}
	for (int way = 0; way < 2 && a != b; way++) {
		const struct clock_bound *direct =
			hash_table_get(&clocks->pair_slack, numbers[way], numbers[!way]);

		for (int ref = 0; ref < 2; ref++) {
			double slack = clocks->slack[numbers[way]].to_root[ref] +
				       clocks->slack[numbers[!way]].from_root[ref];

			bound.at[ref] = fmax(bound.at[ref],
					     fmin(slack, direct ? direct->at[ref] : INFINITY) +
						     2 * clocks->unsteady + 1);
		}
	}
	bound.is_constant = a == b;
	return bound;
}

/* Two lines that are close at two moments are no further apart than this at a third. */
int64_t clocks_error(const struct clocks *clocks, const struct clock_bound *bound, int64_t time)
{
	double since[2] = { (double)(time - clocks->ref_times[0]),
			    (double)(time - clocks->ref_times[1]) },
	       error = bound->at[0];

	if (!bound->is_constant) {
		error = (fabs(since[1]) * bound->at[0] + fabs(since[0]) * bound->at[1]) /
			(since[0] - since[1]);
		for (int ref = 0; ref < 2; ref++)
			error = fmin(error, bound->at[ref] + 2 * DRIFT_MAX * fabs(since[ref]));
	}
	return error < CLOCK_UNKNOWN ? (int64_t)ceil(error) : CLOCK_UNKNOWN;
}

void clocks_close(struct clocks *clocks)
{
	hash_table_free(&clocks->pair_slack, free);
	free(clocks->each);
	free(clocks->slack);
}
