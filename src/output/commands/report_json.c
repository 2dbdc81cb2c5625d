/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A report for programs. docs/messages.md and docs/totals.md list these keys. */

#include "config.h"

#include <stdlib.h>

#include "output/commands/report.h"
#include "output/format/json.h"
#include "output/tables/cells.h"
#include "output/tables/durations.h"
#include "output/tables/report.h"
#include "output/tables/totals.h"

static void put_count(struct buffer *out, const char *key, bool known, uint64_t count)
{
	json_member(out, key, value_if(known, value_unsigned(count)));
}

static void put_counts(struct buffer *out, const char *key, const char *const *names,
		       const uint64_t *counts, size_t count)
{
	json_line(out, key);
	buffer_char(out, '{');
	for (size_t i = 0; i < count; i++)
		if (names[i])
			put_count(out, names[i], true, counts[i]);
	buffer_char(out, '}');
}

/* `keys` has a space between names. */
static void put_nulls(struct buffer *out, const char *keys)
{
	for (int len; *keys; keys += len + !!keys[len]) {
		len = (int)strcspn(keys, " ");
		buffer_format(out, ",\"%.*s\":null", len, keys);
	}
}

static void put_durations(struct buffer *out, const struct histogram *durations, size_t first)
{
	static const struct column columns[] = { DURATION_COLUMNS };
	struct ctf_value cells[DURATION_CELLS];

	duration_cells(durations, cells);
	for (size_t i = first; i < DURATION_CELLS; i++)
		json_member(out, columns[i].name, value_if(!i || durations->count, cells[i]));
}

static void put_job(struct buffer *out, const struct report_summary *summary)
{
	const struct job *job = &summary->model->job;
	struct names providers = { 0 };

	buffer_format(out, "{\"software\":%s", software_as_json(job));
	put_count(out, "hosts", true, job->host_count);
	put_count(out, "processes", job->process_count, job->process_count);
	put_count(out, "ranks", job->ranks_seen, job->ranks_seen);
	put_count(out, "nics", job->enabled.nics, job->nic_count);
	json_member(out, "begin_ns", value_of_time(summary->report->first));
	json_member(out, "end_ns", value_of_time(summary->report->last));
	for (size_t i = 0; i < job->endpoint_count; i++)
		names_add(&providers, job->endpoints[i]->domain->provider);
	json_line(out, "providers");
	json_texts(out, &providers);
	names_free(&providers);
}

/* These keys mean the same of counters as of events. */
static void put_counted(struct buffer *out, const struct totals *totals)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t ops[OP_KINDS];

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		ops[kind] = kind == OP_RECV ? counts->posted_recvs : totals->kinds[kind].count;
	put_count(out, "messages", true, totals_messages(totals));
	json_member(out, "bytes", value_of_size(totals_bytes(totals)));
	put_counts(out, "ops", op_kind_names, ops, OP_KINDS);
	if (totals_are_ranged(totals))
		put_nulls(out, "unfinished");
	else
		put_counts(out, "unfinished", op_kind_names, counts->pending, OP_KINDS);
	put_count(out, "errors", true, counts->failed + counts->refused);
	put_count(out, "eagain_calls", true, counts->eagain_calls);
	put_count(out, "eagain_ns", true, counts->eagain_ns);
}

static void put_unjoinable(struct buffer *out)
{
	put_durations(out, &(struct histogram){ 0 }, 1);
	put_nulls(out, "exact inferred unjoined_sends unjoined_receives unjoined_sends_by_cause "
		       "unjoined_receives_by_cause phases unpolled_ns unexpected maybe_ended "
		       "clock_error_ns within_clock_error clocks groups slowest_pairs");
}

static void put_messages(struct buffer *out, const struct report_summary *summary)
{
	static const char *const causes[UNJOINED_CAUSES] = { "ambiguous", "lost", "untraced",
							     "failed", "unreceived" };
	const struct report_counts *counts = &summary->report->counts;
	uint64_t messages = summary->all.latency.count;

	put_count(out, "messages", true, messages);
	put_count(out, "bytes", true, summary->all.bytes);
	put_count(out, "exact", true, counts->exact);
	put_count(out, "inferred", true, messages - counts->exact);
	put_durations(out, &summary->all.latency, 1);
	put_count(out, "unjoined_sends", true, report_unjoined(summary->report, false));
	put_count(out, "unjoined_receives", true, report_unjoined(summary->report, true));
	put_counts(out, "unjoined_sends_by_cause", causes, counts->unjoined[0], UNJOINED_CAUSES);
	put_counts(out, "unjoined_receives_by_cause", causes, counts->unjoined[1], UNJOINED_FAILED);
	buffer_put(out, ",\n\"phases\":{");
	for (enum phase phase = 0; phase < PHASES; phase++) {
		json_line(out, phase_names[phase]);
		buffer_char(out, '{');
		put_durations(out,
			      summary->all.phases ? &summary->all.phases[phase] :
						    &(struct histogram){ 0 },
			      0);
		buffer_char(out, '}');
	}
	buffer_char(out, '}');
	put_count(out, "unpolled_ns", counts->arrivals && summary->model->job.enabled.poll_gaps,
		  counts->unpolled_ns);
	put_count(out, "unexpected", counts->arrivals, counts->unexpected);
}

static void put_ops(struct buffer *out, const struct report_summary *summary)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *tally = &summary->model->counts;
	const struct job *job = &summary->model->job;

	if (job_shows_ops(job)) {
		put_counts(out, "ops", op_kind_names, counts->ops, OP_KINDS);
		put_counts(out, "unfinished", op_kind_names, counts->unfinished, OP_KINDS);
	} else {
		buffer_put(out, ",\n\"ops\":null,\"unfinished\":null");
	}
	put_count(out, "maybe_ended", job_shows_ops(job), counts->maybe_ended);
	put_count(out, "errors", job->enabled.op_errors, counts->failed + tally->refused_calls);
	put_count(out, "eagain_calls", job->enabled.eagain, tally->eagain_calls);
	put_count(out, "eagain_ns", job->enabled.eagain, tally->eagain_ns);
}

static void put_rest(struct buffer *out, const struct report_summary *summary)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *tally = &summary->model->counts;
	const struct job *job = &summary->model->job;
	bool has_packets = job_shows_packets(job), has_regions = job->enabled.regions,
	     has_pins = job->enabled.device_mrs;

	put_count(out, "packets", has_packets, tally->packets_sent);
	put_count(out, "rnr_resends", has_packets, tally->rnr_packets);
	put_count(out, "packet_errors", has_packets, tally->packet_errors);
	put_count(out, "registrations", has_regions, counts->regions);
	put_count(out, "registered_bytes", has_regions, counts->region_bytes);
	put_count(out, "registration_ns", has_regions, counts->region_ns);
	put_count(out, "pins", has_pins, tally->device_mrs);
	put_count(out, "pinned_bytes", has_pins, tally->device_mr_bytes);
	put_count(out, "pin_ns", has_pins, tally->device_mr_ns);
	put_count(out, "lost_events", true, summary->model->reading->lost_events);
	put_count(out, "lost_ctf_packets", true, summary->model->reading->lost_packets);
	buffer_put(out, ",\n\"counters\":{");
	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++)
		json_member(out, hw_counter_names[counter],
			    value_of_number(summary->counters[counter]));
	buffer_char(out, '}');
	json_line(out, "not_seen");
	json_texts(out, &summary->not_seen);
}

static void put_clocks(struct buffer *out, const struct report_summary *summary)
{
	const struct histogram *errors = &summary->report->clock_errors;
	const struct report_counts *counts = &summary->report->counts;
	const struct model *model = summary->model;

	json_member(out, "clock_error_ns",
		    value_if(!counts->unknown_clock_error,
			     value_signed(counts->between_hosts ? errors->max : 0)));
	put_count(out, "within_clock_error", true, counts->within_clock_error);
	buffer_put(out, ",\n\"clocks\":[");
	for (size_t i = 0; i < model->job.host_count; i++) {
		const struct host_clock *clock = &model->clocks.each[i];

		buffer_put(out, i ? ",\n{" : "{");
		json_member(out, "host", value_of_name(model->job.hosts[i].name));
		json_member(out, "offset_ns", value_signed(-clock->offset));
		buffer_format(out, ",\"drift_ppm\":%.3f}", 0 - 1e6 * clock->drift);
	}
	buffer_char(out, ']');
}

static void print_pairs(const struct report *report)
{
	static const struct column columns[] = {
		{ "src_rank", COLUMN_PLAIN },	{ "dst_rank", COLUMN_PLAIN },
		{ "src_host", COLUMN_TEXT },	{ "dst_host", COLUMN_TEXT },
		{ "src_pid", COLUMN_PLAIN },	{ "dst_pid", COLUMN_PLAIN },
		{ "count", COLUMN_PLAIN },	{ "bytes", COLUMN_PLAIN },
		{ "mean_ns", COLUMN_DURATION }, { "max_ns", COLUMN_DURATION },
	};
	struct table *table = table_open(FORMAT_JSON, columns, COUNT_OF(columns));
	size_t count = SLOWEST_PAIRS_MAX;
	const struct process_pair **pairs = report_slowest_pairs(report, &count);

	for (size_t i = 0; i < count; i++) {
		const struct process_pair *pair = pairs[i];

		table_row(table,
			  (struct ctf_value[]){
				  value_of_number(pair->from->rank),
				  value_of_number(pair->to->rank),
				  value_of_name(pair->from->host->name),
				  value_of_name(pair->to->host->name),
				  value_of_number(pair->from->pid), value_of_number(pair->to->pid),
				  value_unsigned(pair->count), value_unsigned(pair->bytes),
				  value_signed(pair->sum / pair->count), value_signed(pair->max) });
	}
	table_close(table);
	free(pairs);
}

static void print_totals(const struct totals *totals, struct buffer *out)
{
	buffer_char(out, '{');
	json_member(out, "begin_ns", value_of_time(totals->covered.begin));
	json_member(out, "end_ns", value_of_time(totals->covered.end));
	put_count(out, "readings", true, totals->counts.samples);
	put_counted(out, totals);
	put_count(out, "eagain_spins", true, totals->counts.eagain_spins);
	json_before_table(out, "groups");
	sums_print_groups(totals, FORMAT_JSON, 0);
	json_before_table(out, "slowest_peers");
	sums_print_slowest(totals);
	buffer_char(out, '}');
}

void report_print_json(struct report_summary *summary)
{
	struct buffer out = { 0 };

	put_job(&out, summary);
	if (job_has_only_counters(&summary->model->job)) {
		put_counted(&out, summary->totals);
		put_unjoinable(&out);
		put_rest(&out, summary);
	} else {
		put_messages(&out, summary);
		put_ops(&out, summary);
		put_rest(&out, summary);
		put_clocks(&out, summary);
		json_before_table(&out, "groups");
		breakdown_print(&summary->model->job, summary->groups, FORMAT_JSON, 0);
		json_before_table(&out, "slowest_pairs");
		print_pairs(summary->report);
	}
	json_line(&out, "totals");
	if (summary->totals)
		print_totals(summary->totals, &out);
	buffer_put(&out, summary->totals ? "}\n" : "null}\n");
	buffer_flush(&out);
	buffer_free(&out);
}
