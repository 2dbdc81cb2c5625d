/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gathers the evidence, sorts it by process, and runs each examination. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/findings.h"

const char *const finding_names[FINDING_KINDS] = {
	[UNFINISHED_OP] = "unfinished_op",
	[UNMATCHED_MESSAGE] = "unmatched_message",
	[DEADLOCK] = "deadlock",
	[RANK_EXITED] = "rank_exited",
	[LATE_RECEIVER] = "late_receiver",
	[LATE_SENDER] = "late_sender",
	[STRAGGLER] = "straggler",
	[NO_PROGRESS] = "no_progress",
	[OPEN_BATCH] = "open_batch",
	[PEER_UNREACHABLE] = "peer_unreachable",
	[PEER_LOST] = "peer_lost",
	[COMPLETION_ERROR] = "completion_error",
	[BACKPRESSURE] = "backpressure",
	[RNR_STORM] = "rnr_storm",
	[UNEXPECTED_FLOOD] = "unexpected_flood",
	[RETRANSMITS] = "retransmits",
	[SETUP_FAILED] = "setup_failed",
	[NOT_EFA] = "not_efa",
	[REGISTRATION_CHURN] = "registration_churn",
	[NIC_IMBALANCE] = "nic_imbalance",
	[INCOMPLETE_TRACE] = "incomplete_trace",
};

const char *const cause_names[CAUSES] = { NULL, "application", "network", "environment" };

static int by_process(const void *a, const void *b)
{
	return process_compare(((const struct rank_state *)a)->process,
			       ((const struct rank_state *)b)->process);
}

static void list_subjects(struct doctor *doctor, const struct pair_stats **accounts)
{
	const struct job *job = doctor->job;
	struct rank_state *next;

	doctor->count = job->process_count;
	doctor->subjects = next = arena_alloc(&doctor->arena, (doctor->count + 1) * sizeof(*next));
	doctor->by_number = arena_alloc(&doctor->arena, (doctor->count + 1) * sizeof(void *));
	for_each(process, job->processes, job->process_count)
		*next++ = (struct rank_state){
			*process, .activity = &doctor->evidence.activities[(*process)->number]
		};
	qsort(doctor->subjects, doctor->count, sizeof(*next), by_process);
	each_subject(subject, doctor)
		doctor->by_number[subject->process->number] = subject;
	for_each(endpoint, job->endpoints, job->endpoint_count) {
		struct rank_state *subject = subject_at(doctor, *endpoint);

		if (subject)
			*arena_push(&doctor->arena, subject->endpoints, subject->endpoint_count) =
				*endpoint;
	}
	for_each(account, accounts, doctor->evidence.accounts.count) {
		struct rank_state *subject = subject_of(doctor, (*account)->process);

		if (!subject->account_count++)
			subject->accounts = account;
	}
}

static int64_t duration_of(const struct doctor *doctor)
{
	const struct ctf_reading *reading = doctor->model->reading;
	int64_t begin = TIME_MAX, end = 0, unrecorded = 0;

	each_subject(subject, doctor) {
		unrecorded = MAX(unrecorded, subject->activity->unrecorded_ns);
		if (subject->activity->first_call != NO_TIME)
			begin = MIN(begin, subject->activity->first_call);
		if (subject->is_idle)
			begin = MIN(begin, subject->end - subject->waited);
		end = MAX(end, subject->is_idle || subject->process->host->has_stalled ?
				       subject->end :
				       subject->activity->last_op);
	}
	begin = MAX(begin, reading->begin);
	end = MIN(end, reading->end);
	if (end <= begin)
		return 0;
	return end - begin - (unrecorded < end - begin ? unrecorded : 0);
}

/* Returns the accounts, for the caller to free. */
static const struct pair_stats **prepare(struct doctor *doctor)
{
	const struct pair_stats **accounts = pair_stats_in_order(&doctor->evidence.accounts);

	list_subjects(doctor, accounts);
	standing_find(doctor);
	wants_find(doctor);
	chains_follow(doctor);
	doctor->diagnosis->duration = MAX(doctor->diagnosis->duration, duration_of(doctor));
	return accounts;
}

static void examine_all(struct doctor *doctor)
{
	const struct pair_stats **accounts = prepare(doctor);

	examine_setup(doctor);
	examine_failures(doctor);
	examine_pressure(doctor);
	examine_batches(doctor);
	examine_mail(doctor);
	examine_exits(doctor);
	examine_waits(doctor);
	examine_stragglers(doctor);
	examine_lateness(doctor);
	examine_cards(doctor);
	examine_laggards(doctor);
	examine_balance(doctor);
	examine_trace(doctor);
	free(accounts);
}

/* The events tell how the job ended. Counters add what those have not shown of the whole run. */
static void examine_both(struct doctor *of_events, struct doctor *of_counters)
{
	const struct diagnosis *diagnosis = of_events->diagnosis;
	const struct pair_stats **accounts;

	/* Each holds a NIC's whole run against its traffic. */
	of_events->least_gravity[RETRANSMITS] = of_events->least_gravity[NIC_IMBALANCE] = GRAVITIES;
	examine_all(of_events);
	for_each(finding, diagnosis->findings, diagnosis->count) {
		uint8_t *least = &of_counters->least_gravity[(*finding)->kind];

		*least = MAX(*least, finding_gravity(*finding) + 1);
	}
	accounts = prepare(of_counters);
	examine_failures(of_counters);
	examine_pressure(of_counters);
	examine_cards(of_counters);
	examine_laggards(of_counters);
	examine_balance(of_counters);
	free(accounts);
}

/* A flight recorder that was recovered from /dev/shm does not say when it ends, but its events do.
 */
static bool has_outlasted_snapshots(const struct doctor *of_events,
				    const struct doctor *of_counters)
{
	const struct job *job = of_counters->job;

	for_each(process, job->processes, job->process_count) {
		const struct host *host = (*process)->host;
		const struct activity *seen = &of_events->evidence.activities[(*process)->number];
		int64_t saved = MAX(aligned(of_counters, host, host->snapshot_time), seen->last_op);

		if (job->is_limited && !host->limit_time)
			continue;
		if (host->stop_time - host->snapshot_time >= STUCK_NS ||
		    (!host->snapshot_time && !host->has_trace_without_counters) ||
		    (of_counters->evidence.activities[(*process)->number].last_op >=
			     saved + STUCK_NS &&
		     (host->snapshot_time || seen->last_op != NO_TIME)))
			return true;
	}
	return false;
}

static void conclude(struct doctor *of_events, struct doctor *of_counters)
{
	const struct job *job = of_events->job;

	if (of_counters)
		counted_complete(&of_counters->evidence, &of_events->evidence);
	if (!of_counters)
		examine_all(of_events);
	else if (!job->is_snapshot || has_outlasted_snapshots(of_events, of_counters))
		examine_all(of_counters);
	else
		examine_both(of_events, of_counters);
	findings_finish(of_events);
}

void doctor_examine(struct diagnosis *diagnosis, struct model *model,
		    const struct sink_list *others)
{
	const struct job *job = &model->job;
	struct doctor doctors[2] = { { model, job, .diagnosis = diagnosis },
				     { model, job, .is_counted = true, .diagnosis = diagnosis } };
	bool counts = job->is_snapshot || job->is_limited ? job_has_counters(job) :
							    job_has_only_counters(job);

	*diagnosis = (struct diagnosis){ 0 };
	evidence_from_events(&doctors[0].evidence, model, others);
	if (counts)
		evidence_from_counters(&doctors[1].evidence, model);
	for_each(doctor, doctors, 1 + counts)
		evidence_reduce(&doctor->evidence);
	if (comm_is_root(job->trace->comm))
		conclude(&doctors[0], counts ? &doctors[1] : NULL);
	for_each(doctor, doctors, 1 + counts) {
		evidence_free(&doctor->evidence);
		arena_free(&doctor->arena);
	}
}

void diagnosis_free(struct diagnosis *diagnosis)
{
	for_each(finding, diagnosis->findings, diagnosis->count) {
		buffer_free(&(*finding)->summary);
		buffer_free(&(*finding)->evidence);
		buffer_free(&(*finding)->arguments);
	}
	names_free(&diagnosis->unchecked);
	arena_free(&diagnosis->arena);
}
