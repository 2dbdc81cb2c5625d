/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each phrase says what is missing and, where that helps, how to record it. */

#include "config.h"

#include "analysis/omission_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/time_of_day.h"

static __attribute__((format(printf, 2, 3))) void add_phrase(struct names *phrases,
							     const char *format, ...)
{
	struct errmsg phrase;
	va_list args;

	va_start(args, format);
	vsnprintf(phrase.text, sizeof(phrase.text), format, args);
	va_end(args);
	names_add(phrases, phrase.text);
}

void omission_describe(const struct omission *omission, struct buffer *out)
{
	const char *detail = omission->detail;
	const char *limit = omission->is_disk_full ? "the disk was nearly full" :
						     "the trace reached its size limit";

	switch (omission->kind) {
	case OMITTED_BY_FILTER:
		return buffer_format(out, "events that fail --filter '%s'", detail);
	case OMITTED_RANKS:
		return buffer_format(out, "ranks outside --ranks %s", detail);
	case OMITTED_BY_DELAY:
		return buffer_put(out, "the traffic during --delay");
	case OMITTED_AFTER_STOP:
		return buffer_format(out, "the traffic after recording stopped, for %s", detail);
	case OMITTED_AFTER_LIMIT:
		return buffer_format(out, "the traffic after %s", limit);
	case OMITTED_EXCEPT_TOTALS:
		return buffer_format(out, "the traffic after %s, but for its totals", limit);
	case OMITTED_EXCEPT_TOTALS_AND_FLIGHT:
		return buffer_format(
			out, "the traffic after %s, but for its totals and its last moments",
			limit);
	case OMITTED_SAMPLES:
		return buffer_format(out, "the counters' readings at intervals, some time after %s",
				     limit);
	case OMITTED_ADDRESSES:
		return buffer_put(out, "the latest addresses, for which the trace had no room");
	case OMITTED_SETUP:
		return buffer_put(out,
				  "the latest setup and totals, for which the trace had no room");
	case OMITTED_PROCESSES:
		return buffer_format(out, "processes that could not be recorded: %s", detail);
	case OMITTED_OBJECT:
		return buffer_put(out, detail);
	}
}

static void list_size_limit(const struct omissions *omissions, struct names *phrases)
{
	struct buffer phrase = { 0 };

	buffer_put(&phrase, "events from ");
	time_of_day_put(omissions->whole_until, &phrase);
	buffer_format(&phrase, " on, when %" PRIu64 " host%s ", omissions->limited_hosts,
		      plural(omissions->limited_hosts, "s"));
	if (omissions->is_disk_full)
		buffer_put(&phrase, "found the disk nearly full");
	else
		buffer_format(&phrase, "reached the size limit of %s",
			      text_size(omissions->size_limit).text);
	if (omissions->has_totals)
		buffer_format(&phrase, "; totals%s go on from there",
			      omissions->has_flight ? " and a flight recorder" : "");
	names_add(phrases, buffer_text(&phrase));
	buffer_free(&phrase);
}

void omissions_list_unintended(const struct omissions *omissions, struct names *phrases)
{
	if (omissions->limited_hosts)
		list_size_limit(omissions, phrases);
	if (omissions->unfinished_hosts)
		add_phrase(phrases,
			   "the job's end on %" PRIu64
			   " host%s, whose recorder was killed or still runs",
			   omissions->unfinished_hosts, plural(omissions->unfinished_hosts, "s"));
	if (omissions->untraced_processes)
		add_phrase(phrases, "%" PRIu64 " process%s that could not be recorded",
			   omissions->untraced_processes,
			   plural(omissions->untraced_processes, "es"));
}

static void list_losses(const struct model *model, struct names *phrases)
{
	const struct job *job = &model->job;
	uint64_t events = model->reading->lost_events, packets = model->reading->lost_packets;

	if (events)
		add_phrase(phrases,
			   "%" PRIu64 " events that the tracer lost; a larger --buffer helps",
			   events);
	if (packets)
		add_phrase(phrases, "%" PRIu64 " packets of events that the tracer lost", packets);
	if (model->counts.missed_completions)
		add_phrase(
			phrases,
			"%" PRIu64
			" completion%s that the NIC wrote over before the plug-in had read the CQ",
			model->counts.missed_completions,
			plural(model->counts.missed_completions, "s"));
	if (model->counts.missed_headers)
		add_phrase(phrases,
			   "the header%s of %" PRIu64
			   " packet%s, which the plug-in could not read in time",
			   plural(model->counts.missed_headers, "s"), model->counts.missed_headers,
			   plural(model->counts.missed_headers, "s"));
	if (job->trace->warnings)
		add_phrase(phrases, "the parts of the trace that are damaged");
	if (job->is_snapshot && !job->is_limited)
		add_phrase(phrases, "what came before the flight recorder's memory%s",
			   job_has_counters(job) ? ", but for its totals" : "");
	else if (model->counts.seq_gaps && !job->is_lossy)
		add_phrase(phrases,
			   "events that were filtered out or not recorded, in %" PRIu64 " places",
			   model->counts.seq_gaps);
	for_each(host, job->hosts, job->host_count)
		if (host->has_recorder && !host->has_ended &&
		    (host->limit_time || !job->is_snapshot))
			add_phrase(phrases,
				   "the job's end, since a recorder was killed or still runs");
	if (job->ranks_seen < job->rank_count)
		add_phrase(phrases, "%zu of the job's %zu ranks: %s",
			   job->rank_count - job->ranks_seen, job->rank_count, job->missing_ranks);
	for_each(omission, job->omissions.each, job->omissions.count) {
		struct buffer phrase = { 0 };

		omission_describe(omission, &phrase);
		names_add(phrases, buffer_text(&phrase));
		buffer_free(&phrase);
	}
}

static void list_missing_detail(const struct job *job, const struct report *report,
				struct names *phrases)
{
	const struct group *group;

	for (size_t i = 0; i < job->endpoint_count; i++) {
		const struct endpoint *endpoint = job->endpoints[i];

		if (endpoint->packets == PACKETS_DIRECT_HIDDEN)
			add_phrase(
				phrases,
				"packets and phases, which data path direct hides; `record --force-verbs` shows them");
		else if (endpoint->packets == PACKETS_NO_NIC)
			add_phrase(phrases,
				   "packets and phases on the provider %.40s, which is not EFA",
				   endpoint->domain->provider);
		else if (endpoint->packets == PACKETS_UNTAPPED)
			add_phrase(
				phrases,
				"packets and phases, since the provider's calls to the NIC could not be followed");
		else if (endpoint->lacks_posts && !endpoint->has_packets)
			add_phrase(
				phrases,
				"protocols and phases, since this libfabric's data path direct is not known; `record --force-verbs` shows them");
		else if (endpoint->lacks_posts)
			add_phrase(
				phrases,
				"the posts of packets under data path direct, so `wire` includes `queued`; `record --force-verbs` shows them");
		else if (!endpoint->has_packets)
			add_phrase(
				phrases,
				"packets, protocols and phases; `record --level packets` shows them");
	}
	for (size_t at = 0; (group = hash_table_next(&report->groups.each, &at));)
		if (group->key[1] == PROTOCOL_SHM && group->from->has_packets)
			add_phrase(
				phrases,
				"the phases of messages within a node, which go through shared memory");
	if (!job_shows_ops(job))
		add_phrase(phrases, "operations, and so messages, for lack of the events efa:op_*");
	if (!job->enabled.poll_gaps)
		add_phrase(phrases,
			   "spins and gaps between polls, for lack of the events efa:wait_*");
	if (!job->endpoint_count)
		add_phrase(phrases, "who sent to whom, for lack of the events efa:setup_*");
}

static void list_limits_of_counters(const struct job *job, const struct totals *totals,
				    struct names *phrases)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t cut_short = counts->cut_short + totals_unsampled(totals);

	if (cut_short && !job->is_snapshot)
		add_phrase(phrases,
			   "what %" PRIu64
			   " endpoint%s did after the last reading that the trace has",
			   cut_short, plural(cut_short, "s"));
	if (counts->stale)
		add_phrase(phrases,
			   "some changes by peer of %" PRIu64
			   " endpoint%s, whose rows take turns in the readings",
			   counts->stale, plural(counts->stale, "s"));
	if (totals->kinds[OP_RECV].unsized)
		add_phrase(phrases, "the lengths of receives whose CQ's format has none");
	if (!job_has_only_counters(job))
		return;
	add_phrase(
		phrases,
		"single messages and their time from send to receive; `record --level ops` shows them");
	add_phrase(
		phrases,
		"packets, protocols and phases; `record --level packets` or `--flight` shows them");
}

void omissions_list_all(const struct model *model, const struct report *report,
			const struct totals *totals, struct names *phrases)
{
	const struct job *job = &model->job;

	list_losses(model, phrases);
	if (totals)
		list_limits_of_counters(job, totals, phrases);
	if (job_has_only_counters(job))
		return;
	if (report->counts.unknown_clock_error)
		add_phrase(
			phrases,
			"how far apart some hosts' clocks are, which needs packets or unbroken messages both ways");
	if (model->clocks.causality_error_ns > 0)
		add_phrase(
			phrases,
			"the clocks' changes of rate: no steady drift fits, by %s, so their bound is an estimate; --begin and --end narrow it",
			duration_text((int64_t)model->clocks.causality_error_ns).text);
	if (job->is_upstream)
		add_phrase(
			phrases,
			"ranks, NICs, errors, and tags beyond 32 bits, which libfabric's own events lack");
	else
		list_missing_detail(job, report, phrases);
}
