/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The fit, in which hosts are the nodes of a graph and each host pair is a directed edge:
 *
 * 1. Choose two reference times within the traffic.
 * 2. At each of them, weigh each edge with its upper bound on the offset, from the convex hull.
 *    Bounds add up along a path. So the shortest paths from and to a root host give each clock's
 *    greatest and least offset from the root's. Take the middle, which satisfies every edge.
 * 3. A host's corrections at the two reference times define its line: an offset and a drift.
 * 4. The lines may still violate a sample at some other time. If so, move clocks forward until
 *    none does. If that is impossible, try again with reference times further apart.
 * 5. Weigh the edges with the delays that remain. The shortest paths then bound the error.
 */

#include "config.h"

#include "model/clock/clocks.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/topology/peers.h"

#define NO_GROUP UINT32_MAX

/*
 * The reference times are on the aligned clock, which depends on the fit. So the fit is iterated.
 */
#define FIT_ITERATIONS 3

struct clock_fit {
	struct clocks *clocks;
	size_t host_count, pair_count;
	/* The edges. They are sorted, so that the result does not depend on threads or ranks. */
	struct host_pair **pairs;
	/* By edge, in ns. */
	double *weights;
	/* By host: the lengths of the shortest paths from and to its group's root. */
	double *from_root, *to_root;
	/* By host: what the fit adds to its time at each reference time, in ns. */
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

/* Interpolates a host's correction, or extrapolates it beyond the reference times. */
static double correction_at(const struct clock_fit *fit, uint32_t host, int64_t time)
{
	const int64_t *ref_times = fit->clocks->ref_times;
	const double *corrections = fit->corrections[host];

	return corrections[0] + (corrections[1] - corrections[0]) * (double)(time - ref_times[0]) /
					(double)(ref_times[1] - ref_times[0]);
}

/* Adds the corrections to the hosts' clocks, and frees the fit. */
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
 * Lowers `distances` to those of the shortest paths, with `extra` added to each edge's weight.
 * `backwards` reverses the edges. With `in_groups`, no path leaves its group. Returns false if a
 * cycle has a negative length, which means that the bounds contradict each other.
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

/* Finds the graph's strongly connected components. All weights must still be 0. */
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

/*
 * Sets `from_root` and `to_root`. If the bounds contradict each other, all are loosened by the same
 * amount until they agree.
 */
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

/* Returns what the host's clock, without its correction, reads at a reference time. */
static int64_t uncorrected_ref_time(const struct clock_fit *fit, uint32_t host, int ref)
{
	int64_t time = fit->clocks->ref_times[ref];

	return time_clamp(time - (int64_t)fmax(-CLOCK_UNKNOWN, fmin(correction_at(fit, host, time),
								    CLOCK_UNKNOWN)));
}

/* Steps 2 and 3. No drift exceeds DRIFT_MAX. */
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
		/* `found` is by aligned time, and a line is by its host's time. `rate` converts. */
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

/* Returns a message's apparent delay once both hosts' clocks are corrected. */
static double corrected_delay(const struct clock_fit *fit, const struct host_pair *pair,
			      int64_t send_time, double delay)
{
	return delay +
	       correction_at(fit, pair->to,
			     time_clamp(send_time + (int64_t)fmin(delay, CLOCK_UNKNOWN))) -
	       correction_at(fit, pair->from, send_time);
}

/*
 * Step 4: moves clocks forward until no sample arrives before it was sent, and returns 0. If no
 * offsets achieve that, it changes nothing, and returns how early the worst sample is.
 */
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

/* Step 5: sets the slack of each host pair, and of each host's paths from and to its root. */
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
 * Step 1. A hull's ends are single messages, and so are loose bounds. The first choice therefore
 * lies well inside the traffic: on either side of its mean time, at half the distance to the nearer
 * end. Later choices move towards the ends.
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
	/* If no choice fits every sample, a last iteration repeats the best one. */
	for (int choice = 0; fit.pair_count && choice <= REF_TIME_CHOICES && least > 0; choice++) {
		choose_ref_times(&fit, choice < REF_TIME_CHOICES ? choice : best);
		fit_lines(&fit);
		clocks->causality_error_ns = enforce_causality(&fit);
		best = clocks->causality_error_ns < least ? choice : best;
		least = fmin(least, clocks->causality_error_ns);
	}
	find_bounds(&fit);
	fit_close(&fit);
}

struct address_samples {
	const struct job *job;
	struct sync_samples samples;
};

/* An address cannot be inserted before its endpoint is enabled, so this counts as a message. */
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
	clocks->addresses = state.samples;
}

/*
 * Within a group, the error is at most the greater of the slacks in the two directions. Between
 * groups there is no fit, and only the kernels' own bounds on their wall clocks apply.
 */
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
						     2 * clocks->causality_error_ns + 1);
		}
	}
	bound.is_constant = a == b;
	return bound;
}

/*
 * The error is linear in time, so its bounds at the two reference times bound it at any other.
 * DRIFT_MAX gives a second bound, which is tighter if the reference times are close together.
 */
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
	sync_samples_free(&clocks->addresses);
	free(clocks->each);
	free(clocks->slack);
}
