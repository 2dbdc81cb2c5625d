/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each says what is missing, and where that helps, how to get it. */

#include "config.h"

#include "output/commands/caveats.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "output/format/printer.h"

static __attribute__((format(printf, 2, 3))) void say(struct names *caveats, const char *format,
						      ...)
{
	struct errmsg sentence;
	va_list args;

	va_start(args, format);
	vsnprintf(sentence.text, sizeof(sentence.text), format, args);
	va_end(args);
	names_add(caveats, sentence.text);
}

static void of_losses(const struct model *model, struct names *caveats)
{
	const struct job *job = &model->job;
	uint64_t events = model->reading->lost_events, packets = model->reading->lost_packets;

	if (events)
		say(caveats, "%" PRIu64 " events that the tracer lost; a larger --buffer helps",
		    events);
	if (packets)
		say(caveats, "%" PRIu64 " packets of events that the tracer lost", packets);
	if (job->trace->warnings)
		say(caveats, "the parts of the trace that are damaged");
	if (job->is_snapshot && !job->is_limited)
		say(caveats, "what came before the flight recorder's memory%s",
		    job_has_counters(job) ? ", but for its totals" : "");
	else if (model->counts.seq_gaps && !job->is_lossy)
		say(caveats, "events that were filtered out or not recorded, in %" PRIu64 " places",
		    model->counts.seq_gaps);
	for_each(host, job->hosts, job->host_count)
		if (host->has_recorder && !host->has_ended &&
		    (host->limit_time || !job->is_snapshot))
			say(caveats, "the job's end, since a recorder was killed or still runs");
	if (job->ranks_seen < job->rank_count)
		say(caveats, "%zu of the job's %zu ranks: %s", job->rank_count - job->ranks_seen,
		    job->rank_count, job->missing_ranks);
	for (size_t i = 0; i < names_count(&job->left_out); i++)
		say(caveats, "%s", job->left_out.each[i]);
}

static void of_packets(const struct job *job, const struct report *report, struct names *caveats)
{
	const struct group *group;

	for (size_t i = 0; i < job->endpoint_count; i++) {
		const struct endpoint *endpoint = job->endpoints[i];

		if (endpoint->packets == PACKETS_DATA_PATH_DIRECT)
			say(caveats,
			    "packets and phases, which data path direct hides; `record --force-verbs` shows them");
		else if (endpoint->packets == PACKETS_NO_NIC)
			say(caveats, "packets and phases on the provider %.40s, which is not EFA",
			    endpoint->domain->provider);
		else if (endpoint->packets == PACKETS_UNTAPPED)
			say(caveats,
			    "packets and phases, since the provider's calls to the NIC could not be followed");
		else if (!endpoint->has_packets)
			say(caveats,
			    "packets, protocols and phases; `record --level packets` shows them");
	}
	for (size_t at = 0; (group = hash_table_next(&report->groups.each, &at));)
		if (group->key[1] == PROTOCOL_SHM && group->from->has_packets)
			say(caveats,
			    "the phases of messages within a node, which go through shared memory");
	if (!job_shows_ops(job))
		say(caveats, "operations, and so messages, for lack of the events efa:op_*");
	if (!job->enabled.poll_gaps)
		say(caveats, "spins and gaps between polls, for lack of the events efa:wait_*");
	if (!job->endpoint_count)
		say(caveats, "who sent to whom, for lack of the events efa:setup_*");
}

static void of_counters(const struct job *job, const struct totals *totals, struct names *caveats)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t cut_short = counts->cut_short + totals_unsampled(totals);

	if (cut_short && !job->is_snapshot)
		say(caveats,
		    "what %" PRIu64 " endpoint%s did after the last reading that the trace has",
		    cut_short, plural(cut_short, "s"));
	if (counts->stale)
		say(caveats,
		    "some changes by peer of %" PRIu64
		    " endpoint%s, whose rows take turns in the readings",
		    counts->stale, plural(counts->stale, "s"));
	if (totals->kinds[OP_RECV].unsized)
		say(caveats, "the lengths of receives whose CQ's format has none");
	if (!job_has_only_counters(job))
		return;
	say(caveats,
	    "single messages and their time from send to receive; `record --level ops` shows them");
	say(caveats,
	    "packets, protocols and phases; `record --level packets` or `--flight` shows them");
}

void caveats_of(const struct model *model, const struct report *report, const struct totals *totals,
		struct names *caveats)
{
	const struct job *job = &model->job;

	of_losses(model, caveats);
	if (totals)
		of_counters(job, totals, caveats);
	if (job_has_only_counters(job))
		return;
	if (report->counts.unknown_clock_error)
		say(caveats,
		    "how far apart some hosts' clocks are, which needs packets or unbroken messages both ways");
	if (model->clocks.causality_error_ns > 0)
		say(caveats,
		    "the clocks' changes of pace: no steady drift fits, by %s, so their bound is an estimate; --begin and --end narrow it",
		    duration_text((int64_t)model->clocks.causality_error_ns).text);
	if (job->is_upstream)
		say(caveats,
		    "ranks, NICs, errors, and tags beyond 32 bits, which libfabric's own events lack");
	else
		of_packets(job, report, caveats);
}
