/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* incomplete_trace: one note for each gap in the trace, with the conclusions that it weakens. */

#include "config.h"

#include "analysis/doctor/rules/detail.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/rules/phrases.h"
#include "analysis/omission_text.h"

FINDING_KIND(incomplete_trace, "The trace lacks events, ranks or detail, so it may hide a cause.");

/* The values of finding.variant. */
enum trace_gap {
	GAP_EVENTS,
	GAP_RANKS,
	GAP_PROCESSES,
	GAP_BY_OPTION,
	GAP_SETUP,
	GAP_MESSAGES,
};

/* Returns the finding for the caller to write, or NULL. `host` may be NULL. */
static struct finding *report(const struct rule_ctx *ctx, enum trace_gap gap,
			      const struct host *host)
{
	struct finding draft = { .variant = gap, .host = host, .time = NO_TIME, .cost = NO_COST };
	struct finding *finding = findings_add(ctx, &draft);

	if (finding)
		detail_command(finding, "info", "");
	return finding;
}

static void check_lost_events(const struct rule_ctx *ctx)
{
	const struct model *model = ctx->evidence->model;
	const struct job *job = ctx->job;
	uint64_t events = model->reading->lost_events, packets = model->reading->lost_packets;
	bool has_messages = evidence_has(ctx->evidence, EVIDENCE_MESSAGES);
	bool are_gaps_expected = job->is_snapshot || !has_messages || job->omissions.count;
	uint64_t gaps = are_gaps_expected ? 0 : model->counts.seq_gaps;
	uint64_t missed = model->counts.missed_completions + model->counts.missed_headers;
	struct finding *finding;

	/* A flight recorder overwrites its oldest CTF packets by design. */
	if (!events && !(packets && !job->is_snapshot) && !job->trace->warnings && !gaps && !missed)
		return;
	finding = report(ctx, GAP_EVENTS, NULL);
	if (!finding)
		return;
	if (events || packets) {
		buffer_format(&finding->summary, "The tracer lost %s.",
			      events ? COUNT(events, "event") : COUNT(packets, "buffer"));
		buffer_format(&finding->advice, "record with a larger --buffer%s",
			      has_messages ? ", or with --level ops" : "");
	} else if (job->trace->warnings) {
		buffer_put(&finding->summary, "Parts of the trace are damaged or cut short.");
		buffer_put(&finding->advice, "copy the trace again, once the job has ended");
	} else if (missed) {
		buffer_format(&finding->summary, "Under data path direct, the plug-in missed %s.",
			      COUNT(missed, "packet"));
		buffer_put(&finding->advice, "record with --force-verbs");
	} else {
		buffer_format(&finding->summary, "Events are missing in %s.", COUNT(gaps, "place"));
		buffer_put(&finding->advice, "record with no filter, and from the job's start");
	}
	if (has_messages)
		buffer_put(
			&finding->evidence,
			"Costs are too low, and an error or an unmatched message may be among what "
			"is missing. An operation that began before a loss is not taken for stuck.");
	else
		buffer_put(&finding->evidence,
			   "Each reading of counters is a total, so only the loss of an endpoint's "
			   "last one leaves anything out.");
}

static void check_missing_ranks(const struct rule_ctx *ctx)
{
	const struct job *job = ctx->job;
	struct finding *finding =
		job->ranks_seen < job->rank_count ? report(ctx, GAP_RANKS, NULL) : NULL;
	int64_t first_missing = 0;

	if (!finding)
		return;
	for_each(rank, ctx->ranks, ctx->rank_count)
		first_missing += rank->process->rank == first_missing;
	buffer_format(&finding->summary,
		      "The trace lacks %zu of the job's %zu ranks, from rank %" PRId64 ".",
		      job->rank_count - job->ranks_seen, job->rank_count, first_missing);
	buffer_put(&finding->evidence, "A chain of waiting cannot be followed through those, and "
				       "their exits, lateness and errors do not show.");
	buffer_put(&finding->advice, "copy every node's directory; if there is none, see whether "
				     "those ranks started and opened libfabric");
}

static void check_no_process(const struct rule_ctx *ctx)
{
	struct finding *finding = ctx->rank_count ? NULL : report(ctx, GAP_PROCESSES, NULL);

	if (!finding)
		return;
	buffer_put(&finding->summary, "The trace names no process that used libfabric.");
	buffer_put(&finding->evidence, "So it does not show whether the job was sound.");
	buffer_put(&finding->advice, "run `efa-trace check`, and see that the job uses libfabric "
				     "and that efa:setup_* is recorded");
}

static void check_omissions(const struct rule_ctx *ctx)
{
	const struct omissions *omissions = &ctx->job->omissions;
	struct finding *finding = omissions->count ? report(ctx, GAP_BY_OPTION, NULL) : NULL;

	if (!finding)
		return;
	buffer_put(&finding->summary, "The trace leaves out ");
	omission_describe(omissions->each, &finding->summary);
	buffer_put(&finding->summary, omissions->count > 1 ? ", and more." : ".");
	buffer_put(&finding->evidence,
		   "A cause that lies there is not found, and costs are too low.");
	buffer_put(&finding->advice,
		   ctx->job->is_limited ?
			   "give record a larger --max-size for more of the job in full" :
			   "record the whole job, or use --flight to keep the trace small");
	detail_command(finding, "report", "");
}

static void check_missing_setup(const struct rule_ctx *ctx, const struct host *host)
{
	struct finding *finding = host->lacks_setup ? report(ctx, GAP_SETUP, host) : NULL;

	if (!finding)
		return;
	buffer_put(&finding->summary, "The snapshot may lack some setup events.");
	buffer_put(&finding->evidence,
		   "A wait for a peer whose address is missing cannot be followed.");
	buffer_put(&finding->advice, "record with a larger --buffer");
}

static void report_missing_messages(const struct rule_ctx *ctx)
{
	struct finding *finding = report(ctx, GAP_MESSAGES, NULL);
	size_t cut_short = 0;

	if (!finding)
		return;
	if (ctx->job->is_snapshot) {
		buffer_put(
			&finding->summary,
			"The job went on after its latest snapshot, so this is from its counters.");
		buffer_put(&finding->advice,
			   "give doctor a snapshot's own directory, for the detail of that moment");
	} else if (ctx->job->is_limited) {
		buffer_put(
			&finding->summary,
			"The trace has only counters after its size limit, so this is from those.");
		buffer_put(
			&finding->advice,
			"give record a larger --max-size, which leaves room for the last moments");
	} else {
		buffer_put(&finding->summary, "The trace has only counters.");
		buffer_put(&finding->advice,
			   "add --flight for the last moments in full, or record with --level ops");
	}
	buffer_put(&finding->evidence,
		   "They show no single message, and so cannot tell one that was never sent from "
		   "one that matched no receive, or a slow application from a slow network.");
	for_each(stats, ctx->evidence->endpoints, ctx->job->endpoint_count)
		cut_short += stats->samples.is_cut_short || !stats->samples.sample_time;
	if (cut_short)
		buffer_format(&finding->evidence, " Of %s, the last reading is missing.",
			      COUNT(cut_short, "endpoint"));
	detail_command(finding, "report", "");
}

void find_gaps_in_trace(const struct rule_ctx *ctx)
{
	check_lost_events(ctx);
	check_missing_ranks(ctx);
	check_no_process(ctx);
	check_omissions(ctx);
	for_each(host, ctx->job->hosts, ctx->job->host_count)
		check_missing_setup(ctx, host);
	if (!evidence_has(ctx->evidence, EVIDENCE_MESSAGES))
		report_missing_messages(ctx);
}
