/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Most lines have a label on the left, and a list of items after it. */

#include "config.h"

#include "output/commands/report_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/runtime/describe.h"
#include "output/commands/report_bandwidth.h"
#include "output/commands/report_calls.h"
#include "output/commands/report_groups.h"
#include "output/format/escape.h"
#include "output/tables/report.h"

#define PAIRS_SHOWN 3
#define NAMES_SHOWN 3

/* Prints the line, with any text from the trace escaped, and empties it. */
static void print_line(const char *label, struct buffer *line)
{
	struct buffer out = { 0 };

	buffer_format(&out, "%-12s", label);
	escape_for_terminal(buffer_text(line), line->len, &out);
	buffer_char(&out, '\n');
	buffer_flush(&out);
	buffer_free(&out);
	line->len = 0;
}

/* Appends the first few names, and frees all of them. */
static void put_names(struct buffer *line, struct names *names)
{
	for (size_t i = 0; i < names_count(names) && i <= NAMES_SHOWN; i++)
		buffer_format(line, "%s%s", i ? ", " : "",
			      i < NAMES_SHOWN ? names->each[i] : "...");
	names_free(names);
}

static void put_item(struct buffer *line, uint64_t count, const char *what)
{
	if (count)
		buffer_format(line, "%s%" PRIu64 " %s", line->len ? ", " : "", count, what);
}

static void print_job(const struct report_summary *summary, struct buffer *line)
{
	const struct job *job = &summary->model->job;
	struct names commands = { 0 }, providers = { 0 }, recognised = { 0 };
	size_t count = job->ranks_seen ?: job->process_count;

	for (size_t i = 0; i < job->endpoint_count; i++) {
		const struct domain *domain = job->endpoints[i]->domain;
		unsigned int version = domain->process->libfabric_version;

		if (job->endpoints[i]->runtime)
			names_add(&recognised, endpoint_runtime(job->endpoints[i])->name);
		if (*domain->process->command)
			names_add(&commands, domain->process->command);
		buffer_put(line, strcmp(domain->fabric, "efa-direct") ? domain->provider :
									domain->fabric);
		if (version)
			buffer_format(line, " (libfabric %u.%u)", version / 100, version % 100);
		names_add(&providers, buffer_text(line));
		line->len = 0;
	}
	put_names(line, &commands);
	buffer_put(line, line->len ? ": " : "");
	if (count)
		buffer_format(line, "%zu %s%s ", count, job->ranks_seen ? "rank" : "process",
			      plural(count, job->ranks_seen ? "s" : "es"));
	buffer_format(line, "on %zu host%s", job->host_count, plural(job->host_count, "s"));
	if (summary->report->first != NO_TIME && !summary->totals)
		buffer_format(line, ", with messages over %s",
			      duration_text(summary->report->last - summary->report->first).text);
	print_line("job", line);
	put_names(line, &providers);
	if (job->nic_count)
		buffer_format(line, ", %zu NIC%s", job->nic_count, plural(job->nic_count, "s"));
	if (names_count(&recognised))
		buffer_put(line, ", under ");
	put_names(line, &recognised);
	if (line->len)
		print_line("provider", line);
	if (device_remark(job))
		printf("%12s%s\n", "", device_remark(job));
}

static void print_if_any(const char *label, struct buffer *line)
{
	if (line->len)
		print_line(label, line);
}

static void print_transfers(const struct bandwidth *bandwidth, size_t limit, struct buffer *line)
{
	if (!bandwidth || !report_needs_transfers(bandwidth))
		return;
	report_put_startup(bandwidth, line);
	print_if_any("start-up", line);
	report_put_transfers(bandwidth, line);
	print_line("transfers", line);
	report_put_rank_rates(bandwidth, line);
	print_if_any("bandwidth", line);
	report_put_nic_rates(bandwidth, line);
	print_if_any("", line);
	if (bandwidth_can_group(bandwidth->by) && bandwidth->all.ops) {
		putchar('\n');
		report_print_bandwidth(bandwidth, FORMAT_TEXT, limit, NULL);
		putchar('\n');
	}
}

static void print_calls(const struct report_summary *summary, struct buffer *line)
{
	size_t limit = summary->is_by_calls ? summary->limit : TOP_SITES;

	if (!summary->calls)
		return;
	report_put_calls_summary(summary->calls, limit, line);
	print_line("MPI calls", line);
	putchar('\n');
	report_print_calls(summary->calls, FORMAT_TEXT, limit, NULL);
	putchar('\n');
}

static void print_message_counts(const struct report_summary *summary, struct buffer *line)
{
	static const char *const causes[UNJOINED_CAUSES] = {
		"ambiguous", "for missing events", "with a peer that the trace does not name",
		"failed", "not received by the end"
	};
	const struct report_counts *counts = &summary->report->counts;
	uint64_t messages = summary->all.latency.count;
	bool is_part =
		summary->report->selection->keeps || ctf_reading_is_ranged(summary->model->reading);

	if (messages)
		buffer_format(line, "%" PRIu64 " with %s in all", messages,
			      text_size(summary->all.bytes).text);
	else
		buffer_put(line, is_part ? "none of those that were asked for" : "none");
	put_item(line, counts->exact, "joined exactly");
	put_item(line, messages - counts->exact, "inferred");
	print_line("messages", line);
	for (int side = 0; side < 2; side++) {
		struct buffer list = { 0 };

		for (enum unjoined_cause cause = 0; cause < UNJOINED_CAUSES; cause++)
			put_item(&list, counts->unjoined[side][cause], causes[cause]);
		if (list.len) {
			buffer_format(line, "%s: %s", side ? "receives" : "sends",
				      buffer_text(&list));
			print_line(side && report_unjoined(summary->report, false) ? "" :
										     "unjoined",
				   line);
		}
		buffer_free(&list);
	}
}

static void print_clocks(const struct report_summary *summary, struct buffer *line)
{
	const struct histogram *errors = &summary->report->clock_errors;
	const struct model *model = summary->model;
	double offset = 0, drift = 0;

	if (!errors->count)
		return;
	for (size_t i = 0; i < model->job.host_count; i++) {
		offset = fmax(offset, fabs((double)model->clocks.each[i].offset));
		drift = fmax(drift, fabs(model->clocks.each[i].drift));
	}
	buffer_format(
		line, "moved by up to %s and %.1f ppm; now within %s (%s for half the messages)",
		duration_text((int64_t)offset).text, 1e6 * drift, duration_text(errors->max).text,
		duration_text(histogram_percentile(errors, 50)).text);
	print_line("clocks", line);
}

static void print_phases(const struct report_summary *summary)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct group *all = &summary->all;
	uint64_t seen = all->sums[PHASE_WIRE].count;
	double total = 0;
	struct table_printer *printer;

	if (!seen)
		return;
	for (enum phase phase = 0; phase < PHASES; phase++)
		total += all->phases[phase].count ? (double)histogram_mean(&all->phases[phase]) : 0;
	putchar('\n');
	printer = table_printer_open(&phases_table, 0, FORMAT_TEXT, NULL);
	for (enum phase phase = 0; phase < PHASES; phase++)
		if (all->phases[phase].count)
			table_printer_add(printer,
					  &(struct phase_row){ &all->phases[phase], phase, total });
	table_printer_close(printer);
	if (seen < all->latency.count)
		printf("These are of the %" PRIu64 " messages that show their phases.\n", seen);
	if (100 * (double)counts->unpolled_ns >= (double)all->sums[PHASE_WIRE].sum &&
	    counts->unpolled_ns)
		printf("For %.0f%% of the wire time, the receiver was not polling.\n",
		       100 * (double)counts->unpolled_ns / (double)all->sums[PHASE_WIRE].sum);
}

static void print_pairs(const struct report_summary *summary, struct buffer *line)
{
	const struct job *job = &summary->model->job;
	size_t count = PAIRS_SHOWN;
	const struct process_pair **pairs = report_slowest_pairs(summary->report, &count);

	for (size_t i = 0; i < count; i++) {
		const struct process_pair *pair = pairs[i];

		buffer_format(line, "%s to %s: mean %s, up to %s, over %" PRIu64 " message%s",
			      process_text(job, pair->from).text, process_text(job, pair->to).text,
			      duration_text(pair->sum / pair->count).text,
			      duration_text(pair->max).text, pair->count, plural(pair->count, "s"));
		print_line(i ? "" : "slowest", line);
	}
	free(pairs);
}

static void print_example(const struct report_summary *summary, const char *what,
			  const struct op_example *example, struct buffer *line)
{
	const struct job *job = &summary->model->job;

	if (!example->is_set)
		return;
	buffer_format(line, "first %s: %s, ", what, process_text(job, &example->process).text);
	describe_op(job, &example->op, line);
	print_line("", line);
}

static void put_pending(struct buffer *line, uint64_t unfinished, uint64_t standing)
{
	struct buffer list = { 0 };

	put_item(&list, unfinished, "unfinished");
	put_item(&list, standing, "standing");
	if (list.len)
		buffer_format(line, " (%s)", buffer_text(&list));
	buffer_free(&list);
}

static void print_ops(const struct report_summary *summary, struct buffer *line)
{
	const struct report_counts *counts = &summary->report->counts;

	for (enum op_kind kind = OP_SEND; kind < OP_KINDS; kind++) {
		put_item(line, counts->ops[kind], op_kind_names[kind]);
		put_pending(line, counts->unfinished[kind], kind == OP_RECV ? counts->standing : 0);
	}
	put_item(line, counts->maybe_ended, "whose end may be lost");
	buffer_put(line, line->len ? "" : job_shows_ops(&summary->model->job) ? "none" : "unknown");
	print_line("operations", line);
	print_example(summary, "unfinished", &summary->report->unfinished, line);
	if (counts->arrivals)
		buffer_format(line, "%" PRIu64 " arrived before their receive was posted",
			      counts->unexpected);
	else
		buffer_put(line, "unknown without their packets");
	if (summary->all.latency.count)
		print_line("unexpected", line);
	line->len = 0;
}

/*
 * Prints a line of items, or says why it has none. `is_shown` is whether the trace would show any.
 */
static void print_items(const struct job *job, const char *label, bool is_shown,
			struct buffer *line)
{
	buffer_put(line, line->len     ? "" :
			 !is_shown     ? "unknown" :
			 job->is_lossy ? "none in what was recorded" :
					 "none");
	print_line(label, line);
}

static void put_memory(struct buffer *line, uint64_t count, const char *what, uint64_t bytes,
		       uint64_t ns)
{
	if (count)
		buffer_format(line, "%s%" PRIu64 " %s (%s, %s)", line->len ? ", " : "", count, what,
			      text_size(bytes).text, duration_text(ns).text);
}

static void print_retries_and_errors(const struct report_summary *summary, struct buffer *line)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *traffic = &summary->model->counts;
	const struct job *job = &summary->model->job;

	put_item(line, traffic->rnr_packets, "for a receiver that was not ready");
	put_item(line, traffic->eagain_calls, "for -FI_EAGAIN");
	if (traffic->eagain_calls)
		buffer_format(line, " over %s", duration_text(traffic->eagain_ns).text);
	if (job->enabled.eagain && !job_shows_packets(job))
		buffer_format(line, "%s; those of packets are unknown",
			      line->len ? "" : "none of calls");
	print_items(job, "retries", job->enabled.eagain, line);
	put_item(line, counts->failed, "in completions");
	put_item(line, traffic->refused_calls, "in calls");
	put_item(line, traffic->packet_errors, "in packets");
	print_items(job, "errors", job->enabled.op_errors, line);
	print_example(summary, "failed", &summary->report->failed, line);
}

static void print_nics(const struct report_summary *summary, struct buffer *line)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *traffic = &summary->model->counts;
	const struct job *job = &summary->model->job;
	bool is_sampled = false;

	put_memory(line, counts->regions, "by the application", counts->region_bytes,
		   counts->region_ns);
	put_memory(line, traffic->device_mrs, "with the NIC in all", traffic->device_mr_bytes,
		   traffic->device_mr_ns);
	print_items(job, "registered", job->enabled.regions, line);
	for (enum hw_counter counter = 0; counter < HW_FAULT_COUNTERS; counter++) {
		is_sampled |= summary->counters[counter] >= 0;
		put_item(line, summary->counters[counter] > 0 ? summary->counters[counter] : 0,
			 hw_counter_names[counter]);
	}
	if (line->len && summary->counters[HW_TX_PKTS] > 0)
		put_item(line, summary->counters[HW_TX_PKTS], hw_counter_names[HW_TX_PKTS]);
	buffer_put(line, line->len  ? "" :
			 is_sampled ? "no hardware counter shows a fault" :
				      "the hardware counters were not sampled");
	print_line("counters", line);
}

static void print_slowest_peers(const struct totals *totals, struct buffer *line)
{
	struct op_total **slowest = totals_slowest_peers(totals);

	for (size_t i = 0; i < PAIRS_SHOWN && slowest[i]; i++) {
		const struct op_total *pair = slowest[i];

		buffer_format(line, "%s %s %s: %" PRIu64 " %s%s completed in %s on average",
			      process_text(totals->job, process_of(pair->endpoint)).text,
			      pair->kind == OP_READ ? "from" : "to",
			      process_text(totals->job, process_of(pair->peer)).text,
			      pair->times.count, counted_kind_name(pair->kind),
			      plural(pair->times.count, "s"),
			      duration_text(histogram_mean(&pair->times)).text);
		if (!totals->lacks_start)
			buffer_format(line, ", up to %s", duration_text(pair->times.max).text);
		print_line(i ? "" : "slowest", line);
	}
	free(slowest);
}

static void print_counted_example(const struct report_summary *summary, const char *what,
				  const struct op *op, struct buffer *line)
{
	if (op->endpoint)
		print_example(
			summary, what,
			&(struct op_example){ true, *op, .process = *process_of(op->endpoint) },
			line);
}

static void print_counted_ops(const struct report_summary *summary, struct buffer *line)
{
	const struct totals *totals = summary->totals;
	const struct totals_counts *counts = &totals->counts;

	for (enum op_kind kind = OP_SEND; kind < OP_KINDS; kind++) {
		put_item(line, kind == OP_RECV ? counts->posted_recvs : totals->kinds[kind].count,
			 op_kind_names[kind]);
		if (!totals_are_ranged(totals))
			put_pending(line, counts->pending[kind],
				    kind == OP_RECV ? counts->standing : 0);
	}
	buffer_put(line, line->len ? "" : "none");
	print_line("operations", line);
	if (!totals_are_ranged(totals))
		print_counted_example(summary, "unfinished", &totals->unfinished, line);
	if (counts->eagain_calls)
		buffer_format(line, "%" PRIu64 " for -FI_EAGAIN over %s, in %" PRIu64 " spin%s",
			      counts->eagain_calls, duration_text((int64_t)counts->eagain_ns).text,
			      counts->eagain_spins, plural(counts->eagain_spins, "s"));
	buffer_put(line, line->len ? "" : "none for -FI_EAGAIN");
	print_line("retries", line);
	put_item(line, counts->failed, "in completions");
	put_item(line, counts->refused, "in calls");
	buffer_put(line, line->len ? "" : "none");
	print_line("errors", line);
	print_counted_example(summary, "failed", &totals->failed, line);
}

static void print_counted(const struct report_summary *summary, struct buffer *line)
{
	const struct totals *totals = summary->totals;
	uint64_t bytes = totals_bytes(totals);

	if (totals->counts.samples)
		buffer_format(line, "%s, from %" PRIu64 " reading%s of counters over %s",
			      totals_are_ranged(totals) ? "what was added" :
			      totals->counts.cut_short	? "the run so far" :
							  "the whole run",
			      totals->counts.samples, plural(totals->counts.samples, "s"),
			      duration_text(totals->covered.end - totals->covered.begin).text);
	else
		buffer_put(line, "none: the job opened no endpoint");
	print_line("totals", line);
	buffer_format(line, "%" PRIu64 " received", totals_messages(totals));
	if (bytes != NO_SIZE && totals_messages(totals))
		buffer_format(line, ", with %s in all", text_size(bytes).text);
	print_line("messages", line);
	if (totals->groups.each.count) {
		putchar('\n');
		report_print_totals(totals, FORMAT_TEXT, summary->limit, NULL);
		putchar('\n');
	}
	print_slowest_peers(totals, line);
	print_counted_ops(summary, line);
}

static void print_joined(struct report_summary *summary, struct buffer *line)
{
	const struct report_counts *counts = &summary->report->counts;

	print_message_counts(summary, line);
	print_clocks(summary, line);
	if (summary->all.latency.count) {
		putchar('\n');
		report_print_groups(summary->groups, FORMAT_TEXT, summary->limit, NULL);
		print_phases(summary);
	}
	if (counts->within_clock_error)
		printf("For %" PRIu64 " of the %" PRIu64
		       " messages between hosts, the %s is shorter than the clocks' error.\n",
		       counts->within_clock_error, counts->between_hosts,
		       counts->arrivals ? "wire time" : "latency");
	putchar('\n');
	print_pairs(summary, line);
	print_ops(summary, line);
	if (!summary->model->job.is_upstream)
		print_retries_and_errors(summary, line);
}

void report_print_text(struct report_summary *summary)
{
	const struct job *job = &summary->model->job;
	struct buffer line = { 0 };

	print_job(summary, &line);
	print_calls(summary, &line);
	print_transfers(summary->bandwidth, summary->limit, &line);
	if (summary->totals)
		print_counted(summary, &line);
	if (summary->totals && !job_has_only_counters(job))
		printf("\n%-12s%s, which the totals include\n", "detail",
		       job->is_snapshot && !job->is_limited ? "the last moments" :
							      "the recorded events");
	if (!job_has_only_counters(job))
		print_joined(summary, &line);
	if (!job->is_upstream)
		print_nics(summary, &line);
	for (size_t i = 0; i < names_count(&summary->not_seen); i++) {
		buffer_put(&line, summary->not_seen.each[i]);
		print_line(i ? "" : "not seen", &line);
	}
	buffer_free(&line);
}
