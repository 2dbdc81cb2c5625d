/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The keys are released names. What the trace does not show is null. */

#include "config.h"

#include "output/commands/report_json.h"

#include <stdlib.h>

#include "output/commands/device.h"
#include "output/commands/report_bandwidth.h"
#include "output/commands/report_calls.h"
#include "output/commands/report_groups.h"
#include "output/tables/cells.h"
#include "output/tables/report.h"

static void put_count(struct json *json, const char *key, bool known, uint64_t count)
{
	json_member(json, key, value_if(known, value_unsigned(count)));
}

static void put_counts(struct json *json, const char *key, const char *const *names,
		       const uint64_t *counts, size_t count)
{
	json_key_on_new_line(json, key);
	json_begin_object(json);
	for (size_t i = 0; i < count; i++)
		if (names[i])
			put_count(json, names[i], true, counts[i]);
	json_end_object(json);
}

static void put_null(struct json *json, const char *key)
{
	json_member(json, key, (struct ctf_value){ 0 });
}

/*
 * Writes the columns of phases_table from the index `first` on. Without times, only `count` is
 * known.
 */
static void put_durations(struct json *json, const struct histogram *times, size_t first)
{
	struct phase_row row = { .times = times };
	struct buffer scratch = { 0 };

	for (size_t i = first; i < phases_table.count; i++) {
		const struct column *column = &phases_table.columns[i];

		json_member(json, column->name,
			    value_if(!i || times->count,
				     table_get(&phases_table, column, &row, &scratch)));
	}
	buffer_free(&scratch);
}

static void put_job(struct json *json, const struct report_summary *summary)
{
	const struct job *job = &summary->model->job;
	struct names providers = { 0 }, names = { 0 };

	put_software(json, "software", job);
	put_count(json, "hosts", true, job->host_count);
	put_count(json, "processes", job->process_count, job->process_count);
	put_count(json, "ranks", job->ranks_seen, job->ranks_seen);
	put_count(json, "nics", job->enabled.nics, job->nic_count);
	json_member(json, "begin_ns", value_of_time(summary->report->first));
	json_member(json, "end_ns", value_of_time(summary->report->last));
	for (size_t i = 0; i < job->endpoint_count; i++)
		names_add(&providers, job->endpoints[i]->domain->provider);
	json_key_on_new_line(json, "providers");
	json_strings(json, &providers);
	names_free(&providers);
	for_each(endpoint, job->endpoints, job->endpoint_count)
		if (endpoint_runtime(*endpoint)->name)
			names_add(&names, endpoint_runtime(*endpoint)->name);
	json_key(json, "runtimes");
	json_strings(json, &names);
	names_free(&names);
}

static void put_transfers(struct json *json, const struct report_summary *summary)
{
	static const struct bandwidth unknown = { .startup_ns = NO_TIME };
	const struct bandwidth *bandwidth = summary->bandwidth ?: &unknown;
	const struct bandwidth_row *all = &bandwidth->all;
	bool is_known = summary->bandwidth;

	json_new_line(json);
	put_count(json, "transfers", is_known && !bandwidth->is_counted, bandwidth->transfers);
	put_count(json, "transfer_bytes", is_known, all->bytes);
	put_count(json, "read_bytes", is_known, all->read_bytes);
	put_count(json, "write_bytes", is_known, all->write_bytes);
	json_member(json, "startup_ns", value_of_time(bandwidth->startup_ns));
	put_count(json, "steady_ns", all->ops, all->ops ? all->span.end - all->span.begin : 0);
	json_key_on_new_line(json, "bandwidth");
	if (bandwidth_can_group(bandwidth->by))
		report_print_bandwidth(bandwidth, FORMAT_JSON, 0, json);
	else
		json_value(json, &(struct ctf_value){ 0 });
}

/* These keys have the same meaning whether they come from counters or from events. */
static void put_counted(struct json *json, const struct totals *totals)
{
	const struct totals_counts *counts = &totals->counts;
	uint64_t ops[OP_KINDS];

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		ops[kind] = kind == OP_RECV ? counts->posted_recvs : totals->kinds[kind].count;
	put_count(json, "messages", true, totals_messages(totals));
	json_member(json, "bytes", value_of_size(totals_bytes(totals)));
	put_counts(json, "ops", op_kind_names, ops, OP_KINDS);
	if (totals_are_ranged(totals))
		put_null(json, "unfinished");
	else
		put_counts(json, "unfinished", op_kind_names, counts->pending, OP_KINDS);
	put_count(json, "standing", !totals_are_ranged(totals), counts->standing);
	put_count(json, "errors", true, counts->failed + counts->refused);
	put_count(json, "eagain_calls", true, counts->eagain_calls);
	put_count(json, "eagain_ns", true, counts->eagain_ns);
}

/* Counters show no single message, so all that needs one is null. */
static void put_unjoinable(struct json *json)
{
	/* clang-format off */
	static const char *const keys[] = {
		"exact", "inferred", "unjoined_sends", "unjoined_receives",
		"unjoined_sends_by_cause", "unjoined_receives_by_cause", "phases", "unpolled_ns",
		"unexpected", "maybe_ended", "clock_error_ns", "within_clock_error", "clocks",
		"slowest_pairs",
	};
	/* clang-format on */

	put_durations(json, &(struct histogram){ 0 }, 1);
	for_each(key, keys, COUNT_OF(keys))
		put_null(json, *key);
}

static void put_messages(struct json *json, const struct report_summary *summary)
{
	static const char *const causes[UNJOINED_CAUSES] = { "ambiguous", "lost", "untraced",
							     "failed", "unreceived" };
	const struct report_counts *counts = &summary->report->counts;
	uint64_t messages = summary->all.latency.count;

	put_count(json, "messages", true, messages);
	put_count(json, "bytes", true, summary->all.bytes);
	put_count(json, "exact", true, counts->exact);
	put_count(json, "inferred", true, messages - counts->exact);
	put_durations(json, &summary->all.latency, 1);
	put_count(json, "unjoined_sends", true, report_unjoined(summary->report, false));
	put_count(json, "unjoined_receives", true, report_unjoined(summary->report, true));
	put_counts(json, "unjoined_sends_by_cause", causes, counts->unjoined[0], UNJOINED_CAUSES);
	put_counts(json, "unjoined_receives_by_cause", causes, counts->unjoined[1],
		   UNJOINED_FAILED);
	json_key_on_new_line(json, "phases");
	json_begin_object(json);
	for (enum phase phase = 0; phase < PHASES; phase++) {
		json_key_on_new_line(json, phase_names[phase]);
		json_begin_object(json);
		put_durations(json,
			      summary->all.phases ? &summary->all.phases[phase] :
						    &(struct histogram){ 0 },
			      0);
		json_end_object(json);
	}
	json_end_object(json);
	put_count(json, "unpolled_ns", counts->arrivals && summary->model->job.enabled.poll_gaps,
		  counts->unpolled_ns);
	put_count(json, "unexpected", counts->arrivals, counts->unexpected);
}

static void put_ops(struct json *json, const struct report_summary *summary)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *traffic = &summary->model->counts;
	const struct job *job = &summary->model->job;

	if (job_shows_ops(job)) {
		put_counts(json, "ops", op_kind_names, counts->ops, OP_KINDS);
		put_counts(json, "unfinished", op_kind_names, counts->unfinished, OP_KINDS);
	} else {
		json_new_line(json);
		put_null(json, "ops");
		put_null(json, "unfinished");
	}
	put_count(json, "standing", job_shows_ops(job), counts->standing);
	put_count(json, "maybe_ended", job_shows_ops(job), counts->maybe_ended);
	put_count(json, "errors", job->enabled.op_errors, counts->failed + traffic->refused_calls);
	put_count(json, "eagain_calls", job->enabled.eagain, traffic->eagain_calls);
	put_count(json, "eagain_ns", job->enabled.eagain, traffic->eagain_ns);
}

static void put_nics_and_losses(struct json *json, const struct report_summary *summary)
{
	const struct report_counts *counts = &summary->report->counts;
	const struct traffic_counts *traffic = &summary->model->counts;
	const struct job *job = &summary->model->job;
	bool has_packets = job_shows_packets(job), has_regions = job->enabled.regions,
	     has_device_mrs = job->enabled.device_mrs;

	put_count(json, "packets", has_packets, traffic->packets_sent);
	put_count(json, "rnr_resends", has_packets, traffic->rnr_packets);
	put_count(json, "packet_errors", has_packets, traffic->packet_errors);
	put_count(json, "missed_completions", has_packets, traffic->missed_completions);
	put_count(json, "missed_headers", has_packets, traffic->missed_headers);
	put_count(json, "registrations", has_regions, counts->regions);
	put_count(json, "registered_bytes", has_regions, counts->region_bytes);
	put_count(json, "registration_ns", has_regions, counts->region_ns);
	put_count(json, "pins", has_device_mrs, traffic->device_mrs);
	put_count(json, "pinned_bytes", has_device_mrs, traffic->device_mr_bytes);
	put_count(json, "pin_ns", has_device_mrs, traffic->device_mr_ns);
	put_count(json, "lost_events", true, summary->model->reading->lost_events);
	put_count(json, "lost_ctf_packets", true, summary->model->reading->lost_packets);
	json_key_on_new_line(json, "counters");
	json_begin_object(json);
	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++)
		json_member(json, hw_counter_names[counter],
			    value_of_number(summary->counters[counter]));
	json_end_object(json);
	json_key_on_new_line(json, "not_seen");
	json_strings(json, &summary->not_seen);
}

static void put_clocks(struct json *json, const struct report_summary *summary)
{
	const struct histogram *errors = &summary->report->clock_errors;
	const struct report_counts *counts = &summary->report->counts;
	const struct model *model = summary->model;

	json_member(json, "clock_error_ns",
		    value_if(!counts->unknown_clock_error,
			     value_signed(counts->between_hosts ? errors->max : 0)));
	put_count(json, "within_clock_error", true, counts->within_clock_error);
	json_key_on_new_line(json, "clocks");
	json_begin_array(json);
	for (size_t i = 0; i < model->job.host_count; i++) {
		if (i)
			json_new_line(json);
		json_begin_object(json);
		row_put_json_members(
			&clocks_table,
			&(struct clock_row){ &model->job.hosts[i], &model->clocks.each[i] }, json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_slowest_pairs(struct json *json, const struct report *report)
{
	struct table_printer *printer =
		table_printer_open(&slowest_pairs_table, 0, FORMAT_JSON, json);
	size_t count = SLOWEST_PAIRS_MAX;
	const struct process_pair **pairs = report_slowest_pairs(report, &count);

	for_each(pair, pairs, count)
		table_printer_add(printer, *pair);
	table_printer_close(printer);
	free(pairs);
}

static void put_totals(struct json *json, const struct totals *totals)
{
	json_begin_object(json);
	json_member(json, "begin_ns", value_of_time(totals->covered.begin));
	json_member(json, "end_ns", value_of_time(totals->covered.end));
	put_count(json, "readings", true, totals->counts.samples);
	put_counted(json, totals);
	put_count(json, "eagain_spins", true, totals->counts.eagain_spins);
	json_key_on_new_line(json, "groups");
	report_print_totals(totals, FORMAT_JSON, 0, json);
	json_key_on_new_line(json, "slowest_peers");
	report_print_slowest_peers(totals, json);
	json_end_object(json);
}

static void put_groups(struct json *json, const struct report_summary *summary)
{
	json_key_on_new_line(json, "groups");
	if (summary->is_by_calls && summary->calls)
		report_print_calls(summary->calls, FORMAT_JSON, SIZE_MAX, json);
	else if (job_has_only_counters(&summary->model->job))
		json_value(json, &(struct ctf_value){ 0 });
	else
		report_print_groups(summary->groups, FORMAT_JSON, 0, json);
}

static void put_calls(struct json *json, const struct report_summary *summary)
{
	json_key_on_new_line(json, "calls");
	if (summary->calls)
		report_print_calls(summary->calls, FORMAT_JSON,
				   summary->is_by_calls ? SIZE_MAX : TOP_SITES, json);
	else
		json_value(json, &(struct ctf_value){ 0 });
}

void report_print_json(struct report_summary *summary)
{
	struct buffer out = { 0 };
	struct json json = { .out = &out };

	json_begin_object(&json);
	put_job(&json, summary);
	if (job_has_only_counters(&summary->model->job)) {
		put_counted(&json, summary->totals);
		put_unjoinable(&json);
		put_groups(&json, summary);
		put_nics_and_losses(&json, summary);
	} else {
		put_messages(&json, summary);
		put_ops(&json, summary);
		put_nics_and_losses(&json, summary);
		put_clocks(&json, summary);
		put_groups(&json, summary);
		json_key_on_new_line(&json, "slowest_pairs");
		put_slowest_pairs(&json, summary->report);
	}
	put_transfers(&json, summary);
	put_calls(&json, summary);
	json_key_on_new_line(&json, "totals");
	if (summary->totals)
		put_totals(&json, summary->totals);
	else
		json_value(&json, &(struct ctf_value){ 0 });
	json_end_object(&json);
	json_print(&json);
}
