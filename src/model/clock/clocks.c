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
#define ROUNDS 3

struct fit {
	struct clocks *clocks;
	size_t hosts, count;
	/* In order, so that the result does not depend on how they were gathered. */
	struct host_link **links;
	/* By link, and by host. */
	double *weights, *out, *back;
	/* What is added to each host's time so far, at the two moments. */
	double (*shifts)[2];
};

static int by_hosts(const void *left, const void *right)
{
	const struct host_link *a = *(struct host_link *const *)left,
			       *b = *(struct host_link *const *)right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void fit_open(struct fit *fit, struct clocks *clocks, struct sync_samples *samples)
{
	size_t hosts = clocks->job->host_count, links = samples->links.count;
	struct host_link *link;

	*fit = (struct fit){ clocks,
			     hosts,
			     0,
			     memory_zalloc(links, sizeof(void *)),
			     memory_zalloc(links, sizeof(double)),
			     memory_zalloc(hosts, sizeof(double)),
			     memory_zalloc(hosts, sizeof(double)),
			     memory_zalloc(hosts, sizeof(*fit->shifts)) };
	for (size_t at = 0; (link = hash_table_next(&samples->links, &at));) {
		link_reduce(link);
		if (link->count)
			fit->links[fit->count++] = link;
	}
	qsort(fit->links, fit->count, sizeof(void *), by_hosts);
}

static double shift_at(const struct fit *fit, uint32_t host, int64_t time)
{
	const int64_t *moments = fit->clocks->moments;
	const double *shifts = fit->shifts[host];

	return shifts[0] + (shifts[1] - shifts[0]) * (double)(time - moments[0]) /
				   (double)(moments[1] - moments[0]);
}

/* Makes the shifts part of the clocks. */
static void fit_close(struct fit *fit)
{
	const int64_t *moments = fit->clocks->moments;

	for (size_t i = 0; i < fit->hosts; i++) {
		struct host_clock *clock = &fit->clocks->each[i];

		clock->at = time_clamp(moments[0] - clock->offset);
		clock->offset = llround(
			fmax(-CLOCK_UNKNOWN * 2.0,
			     fmin((double)clock->offset + fit->shifts[i][0], CLOCK_UNKNOWN * 2.0)));
		clock->drift =
			(fit->shifts[i][1] - fit->shifts[i][0]) / (double)(moments[1] - moments[0]);
	}
	free(fit->links);
	free(fit->weights);
	free(fit->out);
	free(fit->back);
	free(fit->shifts);
}

/*
 * Bellman and Ford's shortest paths, from the distances that are given. With `in_groups`, no path
 * leaves its group. Returns false if a circle has a negative length.
 */
static bool relax(const struct fit *fit, double *distances, bool backwards, bool in_groups,
		  double extra)
{
	const struct host_slack *hosts = fit->clocks->slack;

	for (size_t round = 0; round <= fit->hosts; round++) {
		bool changed = false;

		for (size_t i = 0; i < fit->count; i++) {
			const struct host_link *link = fit->links[i];
			uint32_t from = backwards ? link->to : link->from,
				 to = backwards ? link->from : link->to;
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
static void find_groups(struct fit *fit)
{
	struct host_slack *hosts = fit->clocks->slack;

	for (size_t i = 0; i < fit->hosts; i++)
		hosts[i].group = NO_GROUP;
	for (size_t first = 0; first < fit->hosts; first++) {
		if (hosts[first].group != NO_GROUP)
			continue;
		for (size_t i = 0; i < fit->hosts; i++)
			fit->out[i] = fit->back[i] = i == first ? 0 : INFINITY;
		relax(fit, fit->out, false, false, 0);
		relax(fit, fit->back, true, false, 0);
		for (size_t i = first; i < fit->hosts; i++)
			if (isfinite(fit->out[i] + fit->back[i]))
				hosts[i].group = first;
	}
}

/* Fills in `out` and `back`. Where the links contradict each other, each gets as much more time as
 * that takes. */
static void find_paths(struct fit *fit)
{
	for (int64_t extra = 0; extra < CLOCK_UNKNOWN; extra = 2 * extra + 100) {
		for (size_t i = 0; i < fit->hosts; i++)
			fit->out[i] = fit->back[i] =
				fit->clocks->slack[i].group == i ? 0 : INFINITY;
		if (relax(fit, fit->out, false, true, (double)extra) &&
		    relax(fit, fit->back, true, true, (double)extra))
			return;
	}
	memset(fit->out, 0, fit->hosts * sizeof(double));
	memset(fit->back, 0, fit->hosts * sizeof(double));
}

/* What the host's time so far shows at one of the moments. */
static int64_t shown_at(const struct fit *fit, uint32_t host, int moment)
{
	int64_t time = fit->clocks->moments[moment];

	return time_clamp(time - (int64_t)fmax(-CLOCK_UNKNOWN,
					       fmin(shift_at(fit, host, time), CLOCK_UNKNOWN)));
}

static void fit_lines(struct fit *fit)
{
	double most = DRIFT_MAX * (double)(fit->clocks->moments[1] - fit->clocks->moments[0]);
	double(*found)[2] = memory_zalloc(fit->hosts, sizeof(*found));

	memset(fit->shifts, 0, fit->hosts * sizeof(*found));
	for (int round = 0; round < ROUNDS; round++) {
		for (int moment = 0; moment < 2; moment++) {
			for (size_t i = 0; i < fit->count; i++)
				fit->weights[i] = link_limit(
					fit->links[i], shown_at(fit, fit->links[i]->from, moment));
			find_paths(fit);
			for (size_t i = 0; i < fit->hosts; i++)
				found[i][moment] = (fit->back[i] - fit->out[i]) / 2;
		}
		/* So far the shifts are by the common time. A clock's line is by its own. */
		for (size_t i = 0; i < fit->hosts; i++) {
			double rise = fmax(-most, fmin(found[i][1] - found[i][0], most)),
			       rate = rise / most * DRIFT_MAX;

			fit->shifts[i][0] = (found[i][0] + found[i][1] - rise) / 2 * (1 + rate);
			fit->shifts[i][1] = fit->shifts[i][0] + rise;
		}
	}
	free(found);
}

/* How long something seems to take with the shifts. */
static double shifted(const struct fit *fit, const struct host_link *link, int64_t left,
		      double took)
{
	return took +
	       shift_at(fit, link->to, time_clamp(left + (int64_t)fmin(took, CLOCK_UNKNOWN))) -
	       shift_at(fit, link->from, left);
}

/* Moves clocks forward until nothing arrives early. Returns by how much something still does. */
static double repair(struct fit *fit)
{
	double worst = 0;

	for (size_t i = 0; i < fit->count; i++) {
		const struct host_link *link = fit->links[i];

		fit->weights[i] = INFINITY;
		for_each(point, link->points, link->count)
			fit->weights[i] = fmin(fit->weights[i], shifted(fit, link, point->left,
									(double)point->took));
		worst = fmax(worst, -fit->weights[i]);
	}
	memset(fit->out, 0, fit->hosts * sizeof(double));
	if (!relax(fit, fit->out, false, false, 0))
		return worst;
	for (size_t i = 0; i < fit->hosts; i++) {
		fit->shifts[i][0] -= fit->out[i];
		fit->shifts[i][1] -= fit->out[i];
	}
	return 0;
}

static void find_bounds(struct fit *fit)
{
	struct clocks *clocks = fit->clocks;

	for (int moment = 0; moment < 2; moment++) {
		for (size_t i = 0; i < fit->count; i++) {
			const struct host_link *link = fit->links[i];
			struct clock_bound *bound =
				hash_table_get(&clocks->direct, link->from, link->to) ?:
					memory_zalloc(1, sizeof(*bound));
			int64_t time = shown_at(fit, link->from, moment);

			bound->at[moment] = fit->weights[i] =
				fmax(0, shifted(fit, link, time, link_limit(link, time)));
			hash_table_put(&clocks->direct, link->from, link->to, bound);
		}
		find_paths(fit);
		for (size_t i = 0; i < fit->hosts; i++) {
			clocks->slack[i].from_first[moment] = fit->out[i];
			clocks->slack[i].to_first[moment] = fit->back[i];
		}
	}
}

/*
 * A hull is high at its ends, which are single messages. So the first choice of moments is inside
 * the traffic, halfway from its middle to each end. The others are for when that line breaks a
 * link.
 */
static void choose_moments(struct fit *fit, int choice)
{
	static const double reaches[] = { 0.5, 0.8, 0.95, 1 };
	int64_t first = TIME_MAX, last = 0, middle, *moments = fit->clocks->moments, inner;
	__int128 sum = 0;
	uint64_t seen = 0;

	for (size_t i = 0; i < fit->count; i++) {
		const struct host_link *link = fit->links[i];

		first = MIN(first, link->points->left);
		last = MAX(last, link->points[link->count - 1].left);
		sum += link->sum;
		seen += link->seen;
	}
	middle = sum / MAX(seen, 1);
	inner = MIN(middle - first, last - middle);
	/* Most traffic may be in a short part of the time. */
	moments[0] =
		middle - (int64_t)(reaches[choice] * (double)(choice ? middle - first : inner));
	moments[1] = middle + (int64_t)(reaches[choice] * (double)(choice ? last - middle : inner));
	moments[1] = MAX(moments[1], moments[0] + 1000);
}

#define CHOICES 4

void clocks_fit(struct clocks *clocks, struct sync_samples *samples)
{
	double least = INFINITY;
	struct fit fit;
	int best = 0;

	fit_open(&fit, clocks, samples);
	find_groups(&fit);
	for (int choice = 0; fit.count && choice <= CHOICES && least > 0; choice++) {
		choose_moments(&fit, choice < CHOICES ? choice : best);
		fit_lines(&fit);
		clocks->unsteady = repair(&fit);
		best = clocks->unsteady < least ? choice : best;
		least = fmin(least, clocks->unsteady);
	}
	find_bounds(&fit);
	fit_close(&fit);
}

struct introductions {
	const struct job *job;
	struct sync_samples samples;
};

/* Nobody has an endpoint's address before that exists. */
static void sight_address(void *arg, const struct host *host, uint32_t table,
			  struct id_binding *address)
{
	struct introductions *all = arg;
	const struct endpoint *owner = job_endpoint(all->job, address->peer);

	(void)table;
	if (owner && host_of(owner) != host)
		link_add(sync_samples_link(&all->samples, host_of(owner)->number, host->number),
			 time_clamp(owner->enable_time), time_clamp(address->since));
}

void clocks_open(struct clocks *clocks, const struct job *job)
{
	struct introductions all = { .job = job };
	struct fit fit;

	*clocks = (struct clocks){ job, memory_zalloc(job->host_count, sizeof(*clocks->each)),
				   memory_zalloc(job->host_count, sizeof(*clocks->slack)),
				   .moments = { 0, 1 } };
	for (size_t i = 0; i < job->host_count; i++)
		clocks->slack[i].group = i;
	if (!job->is_upstream)
		peers_each(job, sight_address, &all);
	sync_samples_allgather(&all.samples, job->trace->comm);
	fit_open(&fit, clocks, &all.samples);
	repair(&fit);
	fit_close(&fit);
	sync_samples_free(&all.samples);
}

/* The true difference is within the slack that is left in one direction, or in the other. */
struct clock_bound clocks_bound(const struct clocks *clocks, uint32_t a, uint32_t b)
{
	const struct host *hosts = clocks->job->hosts;
	struct clock_bound bound = { .is_steady = false };
	uint32_t ends[2] = { a, b };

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
			hash_table_get(&clocks->direct, ends[way], ends[!way]);

		for (int moment = 0; moment < 2; moment++) {
			double slack = clocks->slack[ends[way]].to_first[moment] +
				       clocks->slack[ends[!way]].from_first[moment];

			bound.at[moment] =
				fmax(bound.at[moment],
				     fmin(slack, direct ? direct->at[moment] : INFINITY) +
					     2 * clocks->unsteady + 1);
		}
	}
	bound.is_steady = a == b;
	return bound;
}

/* Two lines that are close at two moments are no further apart than this at a third. */
int64_t clocks_error(const struct clocks *clocks, const struct clock_bound *bound, int64_t time)
{
	double since[2] = { (double)(time - clocks->moments[0]),
			    (double)(time - clocks->moments[1]) },
	       error = bound->at[0];

	if (!bound->is_steady) {
		error = (fabs(since[1]) * bound->at[0] + fabs(since[0]) * bound->at[1]) /
			(since[0] - since[1]);
		for (int moment = 0; moment < 2; moment++)
			error = fmin(error,
				     bound->at[moment] + 2 * DRIFT_MAX * fabs(since[moment]));
	}
	return error < CLOCK_UNKNOWN ? (int64_t)ceil(error) : CLOCK_UNKNOWN;
}

void clocks_close(struct clocks *clocks)
{
	hash_table_free(&clocks->direct, free);
	free(clocks->each);
	free(clocks->slack);
}
