/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* incomplete_trace, and what the trace gave no means to look for. */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

enum lack {
	LACKS_EVENTS,
	LACKS_RANKS,
	LACKS_PROCESSES,
	LACKS_BY_CHOICE,
	LACKS_SETUP,
	LACKS_DETAIL,
};

static struct finding *add(struct doctor *doctor, enum lack lack, const struct host *host)
{
	struct finding *finding = finding_add(
		doctor, &(struct finding){ INCOMPLETE_TRACE, .symptom = lack, .stage = STAGE_TRACE,
					   .host = host, .time = NO_TIME, .cost = NO_COST });

	if (finding)
		detail_command(finding, "info", "");
	return finding;
}

static void examine_losses(struct doctor *doctor)
{
	const struct ctf_reading *reading = doctor->model->reading;
	const struct job *job = doctor->job;
	uint64_t events = reading->lost_events, packets = reading->lost_packets;
	uint64_t gaps = job->is_snapshot || doctor->is_counted || names_count(&job->left_out) ?
				0 :
				doctor->model->counts.seq_gaps;
	struct finding *finding;

	if (!events && !(packets && !job->is_snapshot) && !job->trace->warnings && !gaps)
		return;
	finding = add(doctor, LACKS_EVENTS, NULL);
	if (events || packets)
		buffer_format(&finding->summary, "The tracer lost %s.",
			      events ? COUNT(events, "event") : COUNT(packets, "buffer"));
	else if (job->trace->warnings)
		buffer_put(&finding->summary, "Parts of the trace are damaged or cut short.");
	else
		buffer_format(&finding->summary, "Events are missing in %s.", COUNT(gaps, "place"));
	buffer_put(
		&finding->evidence,
		doctor->is_counted ?
			"Each reading of counters is a total, so only the loss of an endpoint's last one leaves anything out." :
			"Costs are too low, and an error or an unmatched message may be among what is missing. "
			"An operation that began before a loss is not taken for stuck.");
	finding->advice = (events || packets) && doctor->is_counted ?
				  "record with a larger --buffer" :
			  events || packets ? "record with a larger --buffer, or with --level ops" :
			  job->trace->warnings ? "copy the trace again, once the job has ended" :
						 "record with no filter, and from the job's start";
}

static void put_missing_ranks(const struct doctor *doctor, struct buffer *out)
{
	int64_t next = 0;

	each_subject(subject, doctor)
		next += subject->process->rank == next;
	buffer_format(out, "The trace lacks %zu of the job's %zu ranks, from rank %" PRId64 ".",
		      doctor->job->ranks - doctor->job->ranks_seen, doctor->job->ranks, next);
}

static void examine_presence(struct doctor *doctor)
{
	const struct job *job = doctor->job;
	struct finding *finding;

	if (job->ranks_seen < job->ranks) {
		finding = add(doctor, LACKS_RANKS, NULL);
		put_missing_ranks(doctor, &finding->summary);
		buffer_put(
			&finding->evidence,
			"A chain of waiting cannot be followed through those, and their exits, lateness and errors do not show.");
		finding->advice =
			"copy every node's directory; if there is none, see whether those ranks started and opened libfabric";
	}
	if (!job->process_count) {
		finding = add(doctor, LACKS_PROCESSES, NULL);
		buffer_put(&finding->summary, "The trace names no process that used libfabric.");
		buffer_put(&finding->evidence, "So it does not show whether the job was sound.");
		finding->advice =
			"run `efa-trace check`, and see that the job uses libfabric and that efa:setup_* is recorded";
	}
	for (size_t i = 0; i < names_count(&job->left_out); i++) {
		finding = add(doctor, LACKS_BY_CHOICE, NULL);
		if (!finding)
			continue;
		buffer_format(&finding->summary, "The trace leaves out %s%s.",
			      job->left_out.each[0],
			      names_count(&job->left_out) > 1 ? ", and more" : "");
		buffer_put(&finding->evidence,
			   "A cause that lies there is not found, and costs are too low.");
		finding->advice =
			job->is_limited ?
				"give record a larger --max-size for more of the job in full" :
				"record the whole job, or use --flight to keep the trace small";
		detail_command(finding, "report", "");
	}
	for_each(host, job->hosts, job->host_count) {
		finding = host->lacks_setup ? add(doctor, LACKS_SETUP, host) : NULL;
		if (!finding)
			continue;
		buffer_put(&finding->summary, "The snapshot may lack some setup events.");
		buffer_put(&finding->evidence,
			   "A wait for a peer whose address is missing cannot be followed.");
		finding->advice = "record with a larger --buffer";
	}
}

static void examine_level(struct doctor *doctor)
{
	struct finding *finding = add(doctor, LACKS_DETAIL, NULL);
	const struct job *job = doctor->job;
	size_t cut_short = 0;

	for_each(doings, doctor->evidence.doings, job->endpoint_count)
		cut_short += doings->counted.is_cut_short || !doings->counted.seen;
	buffer_put(
		&finding->summary,
		job->is_snapshot ?
			"The job went on after its latest snapshot, so this is from its counters." :
		job->is_limited ?
			"The trace has only counters after its size limit, so this is from those." :
			"The trace has only counters.");
	buffer_put(
		&finding->evidence,
		"They show no single message, and so cannot tell one that was never sent from one that matched no receive, or a slow application from a slow network.");
	if (cut_short)
		buffer_format(&finding->evidence, " Of %s, the last reading is missing.",
			      COUNT(cut_short, "endpoint"));
	finding->advice =
		job->is_snapshot ?
			"give doctor a snapshot's own directory, for the detail of that moment" :
		job->is_limited ?
			"give record a larger --max-size, which leaves room for the last moments" :
			"add --flight for the last moments in full, or record with --level ops";
	finding->command = "report";
}

#define UNCHECKED_PACKETS "receivers that were not ready, and unread errors, without packets"
#define UNCHECKED_RETRANSMITS "retransmits, without the NICs' counters"

static void list_unchecked(const struct doctor *doctor, struct names *unchecked)
{
	const struct job *job = doctor->job;

	if (doctor->is_counted) {
		names_add(unchecked, "unmatched messages and lateness, which counters do not show");
		names_add(unchecked, UNCHECKED_PACKETS);
		if (!job->enabled.hw_counters)
			names_add(unchecked, UNCHECKED_RETRANSMITS);
		return;
	}
	if (job->is_upstream) {
		names_add(unchecked, "most causes, which libfabric's own events do not show");
		return;
	}
	if (job->is_limited)
		names_add(
			unchecked,
			"causes between the size limit and the last moments that counters do not show");
	else if (job->is_snapshot)
		names_add(
			unchecked,
			job_has_counters(job) ?
				"causes from before the flight recorder's memory that counters do not show" :
				"causes from before the flight recorder's memory");
	if (!job_shows_ops(job))
		names_add(unchecked, "waits and lateness, without efa:op_*");
	if (!job_shows_packets(job))
		names_add(unchecked, UNCHECKED_PACKETS);
	if (!job->enabled.idle_polls)
		names_add(unchecked, "spins and absence, without efa:wait_*");
	if (!job->enabled.hw_counters)
		names_add(unchecked, UNCHECKED_RETRANSMITS);
	if (!job->enabled.options)
		names_add(unchecked, "killed processes, which only `efa-trace record` notes");
}

void examine_trace(struct doctor *doctor)
{
	examine_losses(doctor);
	examine_presence(doctor);
	if (doctor->is_counted)
		examine_level(doctor);
	list_unchecked(doctor, &doctor->diagnosis->unchecked);
}
