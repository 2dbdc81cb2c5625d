/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Time that one process's pauses cost another: late_sender, late_receiver, and no_progress that
 * came to an end. All processes of a job pause. Only one that seldom waits itself is at fault.
 */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

/* What one process's accounts of one kind hold against it, for the peer that they cost most. */
struct pause_cost {
	const struct pair_stats *worst;
	int64_t time;
	uint64_t entries, peers;
};

static struct pause_cost charge_of(const struct rank_state *subject, enum pair_kind kind)
{
	bool counts_all = kind == PAIR_TRANSFER || pauses_regularly(subject);
	struct pause_cost most = { 0 }, pair = { 0 };
	uint64_t peers = 0;

	for_each(each, subject->accounts, subject->account_count) {
		const struct pair_stats *account = *each;
		int64_t time = counts_all ? account->total : account->absent;

		if (account->kind != kind || !time)
			continue;
		if (!pair.worst || pair.worst->other != account->other) {
			pair = (struct pause_cost){ .worst = account };
			peers++;
		}
		if (account->worst.duration > pair.worst->worst.duration)
			pair.worst = account;
		pair.time += time;
		pair.entries += account->entries;
		most = pair.time > most.time ? pair : most;
	}
	most.peers = peers;
	return most;
}

/* The pause before a first call is not in the pace's sum. */
static int64_t paused_with(const struct rank_state *late, const struct pause_cost *charge)
{
	return late->activity->paused_ns + (charge->worst->code ? charge->worst->total : 0);
}

/* A message that lies unread harms its sender only if that has nothing else to do. */
static int64_t harm_to(const struct rank_state *sender, const struct rank_state *late,
		       const struct pause_cost *charge)
{
	int64_t ahead = sender ? MAX(sender->activity->waited_ns - late->activity->waited_ns,
				     paused_with(late, charge) - sender->activity->paused_ns) :
				 0;

	return MAX(MIN(charge->time, ahead), 0);
}

/* Returns the finding, with all but its summary and advice. */
static struct finding *add(struct doctor *doctor, const struct rank_state *late,
			   enum finding_kind kind, const struct pause_cost *charge, int64_t cost,
			   bool is_receiver)
{
	bool is_one_sided = charge->time / FACTOR >= usual_waits(late);
	/* A coordinator waits for workers that all pause alike. */
	bool stands_out = !doctor->usual_pause || kind != LATE_SENDER ||
			  is_substantial(doctor, paused_with(late, charge) - doctor->usual_pause);
	const struct pair_event *longest = &charge->worst->worst;
	struct finding *finding;

	if (is_one_sided ? !is_noteworthy(doctor, charge->time) :
			   !is_substantial(doctor, MIN(cost, charge->worst->absent)))
		return NULL;
	finding = finding_add(
		doctor,
		&(struct finding){ kind, .symptom = 1,
				   .stage = late->is_straggler	? STAGE_SYMPTOM :
					    kind == NO_PROGRESS ? STAGE_NEGLECT :
								  STAGE_LATENESS,
				   .blame = CAUSE_APPLICATION,
				   .is_problem = is_one_sided && stands_out &&
						 is_substantial(doctor, cost),
				   .process = late->process, .peer = charge->worst->other,
				   .origin = late->process, .time = longest->time, .cost = cost });
	if (!finding)
		return NULL;
	buffer_format(&finding->evidence, "That was in %s, of up to %s",
		      COUNT(charge->entries, "pause"), LONG(longest->duration));
	if (charge->peers > 1)
		buffer_format(&finding->evidence, "; it held up %s too",
			      COUNT(charge->peers - 1, "other"));
	buffer_format(&finding->evidence, ". %s itself waited %s in all.", NAME(late->process),
		      LONG(late->activity->waited_ns));
	if (kind == LATE_SENDER) {
		finding->command = "messages";
		buffer_format(&finding->arguments, "--id %" PRIu64, longest->mark);
	} else {
		detail_messages(finding, is_receiver ? "dst" : "src", late->process, NULL);
	}
	return finding;
}

static void examine_sender(struct doctor *doctor, const struct rank_state *late)
{
	struct pause_cost sends = charge_of(late, PAIR_LATE_SEND),
			  transfers = charge_of(late, PAIR_TRANSFER),
			  unpolled = charge_of(late, PAIR_SEND_UNPOLLED);
	struct finding *finding =
		sends.worst ? add(doctor, late, LATE_SENDER, &sends, sends.time, false) : NULL;

	if (finding) {
		buffer_format(&finding->summary,
			      "%s waited %s for messages that %s had yet to send.",
			      NAME(finding->peer), LONG(sends.time), NAME(late->process));
		finding->advice =
			"profile what it does before those sends, and move work from it to others";
	}
	if (!transfers.worst || !unpolled.worst)
		return;
	transfers.time = MIN(transfers.time, unpolled.time);
	finding = add(doctor, late, NO_PROGRESS, &transfers, transfers.time, false);
	if (finding) {
		buffer_format(
			&finding->summary,
			"%s did not poll for %s, while %s waited for the rest of its long messages.",
			NAME(late->process), LONG(transfers.time), NAME(finding->peer));
		finding->advice = ADVICE_POLL;
	}
}

static void examine_receiver(struct doctor *doctor, const struct rank_state *late, bool has_posted)
{
	struct pause_cost charge = charge_of(late, has_posted ? PAIR_UNPOLLED : PAIR_LATE_RECEIVE);
	struct finding *finding;

	if (!charge.worst)
		return;
	finding = add(doctor, late, has_posted ? NO_PROGRESS : LATE_RECEIVER, &charge,
		      harm_to(subject_of(doctor, charge.worst->other), late, &charge), true);
	if (!finding)
		return;
	buffer_format(&finding->summary, "Messages from %s waited %s for %s to %s.",
		      NAME(finding->peer), LONG(charge.time), NAME(late->process),
		      has_posted ? "poll, though their receives were posted" :
				   "post their receives");
	finding->advice = has_posted ? ADVICE_POLL : "post the receives earlier, before computing";
}

void examine_lateness(struct doctor *doctor)
{
	each_subject(subject, doctor) {
		examine_sender(doctor, subject);
		examine_receiver(doctor, subject, false);
		examine_receiver(doctor, subject, true);
	}
}
