/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The samples in clocks.addresses show which hosts have inserted which hosts' addresses. */

#include "config.h"

#include "model/clock/senders.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/topology/trace_gaps.h"

static const struct host_pair *address_pair(const struct clocks *clocks, const struct host *owner,
					    const struct host *inserter)
{
	return hash_table_get(&clocks->addresses.pairs, owner->number, inserter->number);
}

static int64_t error_between(const struct clocks *clocks, const struct host *a,
			     const struct host *b, int64_t time)
{
	struct clock_bound bound = clocks_bound(clocks, a->number, b->number);

	return clocks_error(clocks, &bound, time);
}

/* Converts one end of a gap, and moves it by the error times `sign`. An open end stays open. */
static int64_t align_end(const struct clocks *clocks, const struct host *sender,
			 const struct host *receiver, int64_t time, int sign)
{
	if (!time || time == TIME_MAX)
		return time;
	time = clock_align(&clocks->each[sender->number], time);
	return time_clamp(time + sign * error_between(clocks, sender, receiver, time));
}

struct sender_gaps sender_gaps_find(const struct clocks *clocks, const struct host *receiver,
				    bool adds_error, struct arena *arena)
{
	const struct job *job = clocks->job;
	struct buffer all = { 0 };
	struct sender_gaps gaps;

	for_each(sender, job->hosts, job->host_count) {
		if (sender != receiver && !address_pair(clocks, receiver, sender))
			continue;
		for_each(gap, sender->gaps, sender->gap_count) {
			struct span aligned = {
				align_end(clocks, sender, receiver, gap->begin, -adds_error),
				align_end(clocks, sender, receiver, gap->end, adds_error),
			};

			buffer_add(&all, (const char *)&aligned, sizeof(aligned));
		}
	}
	gaps.count = trace_gaps_merge((void *)all.data, all.len / sizeof(struct span));
	gaps.each = arena_alloc(arena, (gaps.count + 1) * sizeof(struct span));
	if (all.data)
		memcpy(gaps.each, all.data, gaps.count * sizeof(struct span));
	buffer_free(&all);
	return gaps;
}

/* The most that the aligned clock of `to` can be ahead of that of `from`, at an aligned time. */
static double max_lead(const struct clocks *clocks, const struct host *from, const struct host *to,
		       int64_t time)
{
	const struct host_pair *pair = address_pair(clocks, from, to);
	int64_t from_offset = clocks->each[from->number].offset;

	if (!pair)
		return INFINITY;
	return host_pair_max_offset(pair, time_clamp(time - from_offset)) +
	       (double)clocks->each[to->number].offset - (double)from_offset;
}

struct prior_error prior_error_find(const struct clocks *clocks, const struct endpoint *receiver)
{
	const struct job *job = clocks->job;
	const struct host *host = host_of(receiver);
	struct prior_error error = { .time = clock_align(&clocks->each[host->number],
							 receiver->enable_time) };
	double lead = 0;

	for_each(sender, job->hosts, job->host_count) {
		if (!address_pair(clocks, host, sender))
			continue;
		error.by_kernel =
			MAX(error.by_kernel, error_between(clocks, sender, host, error.time));
		lead = fmax(lead, fmax(max_lead(clocks, host, sender, error.time),
				       max_lead(clocks, sender, host, error.time)));
	}
	error.by_addresses = lead < CLOCK_UNKNOWN ? (int64_t)ceil(lead) : CLOCK_UNKNOWN;
	return error;
}

int64_t prior_error_at(const struct prior_error *error, int64_t time)
{
	int64_t drift = (int64_t)(DRIFT_MAX * fabs((double)time - (double)error->time));

	return MIN(error->by_kernel, error->by_addresses + drift);
}
