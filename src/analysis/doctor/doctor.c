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

const char *const blame_names[BLAMES] = { NULL, "application", "network", "environment" };

static int by_process(const void *a, const void *b)
{
	return process_compare(((const struct subject *)a)->process,
			       ((const struct subject *)b)->process);
}

static void list_subjects(struct doctor *doctor, const struct account **accounts)
{
	const struct job *job = doctor->job;
	struct subject *next;

	doctor->count = job->process_count;
	doctor->subjects = next = arena_take(&doctor->arena, (doctor->count + 1) * sizeof(*next));
	doctor->by_number = arena_take(&doctor->arena, (doctor->count + 1) * sizeof(void *));
	for_each(process, job->processes, job->process_count)
		*next++ = (struct subject){ *process,
					    .pace = &doctor->model->paces[(*process)->number] };
	qsort(doctor->subjects, doctor->count, sizeof(*next), by_process);
	each_subject(subject, doctor)
		doctor->by_number[subject->process->number] = subject;
	for_each(endpoint, job->endpoints, job->endpoint_count) {
		struct subject *subject = subject_at(doctor, *endpoint);

		if (subject)
			*arena_push(&doctor->arena, subject->endpoints, subject->endpoint_count) =
				*endpoint;
	}
	for_each(account, accounts, doctor->evidence.accounts.count) {
		struct subject *subject = subject_of(doctor, (*account)->process);

		if (!subject->account_count++)
			subject->accounts = account;
	}
}

static int64_t duration_of(const struct doctor *doctor)
{
	const struct ctf_reading *reading = doctor->model->reading;
	int64_t begin = TIME_MAX, end = 0;

	each_subject(subject, doctor) {
		if (subject->pace->first != NO_TIME)
			begin = MIN(begin, subject->pace->first);
		if (subject->is_idle)
			begin = MIN(begin, subject->end - subject->waited);
		end = MAX(end, subject->is_idle || subject->process->host->has_stalled ?
				       subject->end :
				       subject->pace->active);
	}
	begin = MAX(begin, reading->begin);
	end = MIN(end, reading->end);
	return end > begin ? end - begin : 0;
}

void doctor_examine(struct diagnosis *diagnosis, struct model *model)
{
	struct doctor doctor = { model, &model->job, .diagnosis = diagnosis };
	const struct account **accounts;

	*diagnosis = (struct diagnosis){ 0 };
	evidence_gather(&doctor.evidence, model);
	evidence_reduce(&doctor.evidence);
	if (!team_leads(model->job.trace->team)) {
		evidence_free(&doctor.evidence);
		return;
	}
	accounts = accounts_in_order(&doctor.evidence.accounts);
	list_subjects(&doctor, accounts);
	standing_find(&doctor);
	wants_find(&doctor);
	chains_follow(&doctor);
	diagnosis->duration = duration_of(&doctor);

	examine_setup(&doctor);
	examine_failures(&doctor);
	examine_pressure(&doctor);
	examine_batches(&doctor);
	examine_mail(&doctor);
	examine_exits(&doctor);
	examine_waits(&doctor);
	examine_stragglers(&doctor);
	examine_lateness(&doctor);
	examine_cards(&doctor);
	examine_balance(&doctor);
	examine_trace(&doctor);
	findings_finish(&doctor);

	free(accounts);
	evidence_free(&doctor.evidence);
	arena_free(&doctor.arena);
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
