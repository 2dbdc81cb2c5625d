/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* rank_exited: the first to leave while others still needed it. */

#include "config.h"

#include <signal.h>
#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"
#include "analysis/doctor/vendor.h"

/* Who still needed one that has left. */
struct need {
	size_t waiters;
	/* The latest of those, and the want of the first. */
	const struct rank_state *latest;
	const struct wait_edge *want;
	/* Work that was sent to it came back. */
	const struct pair_stats *bounce;
};

/* One that gave up a wait of its own is not why others were waiting already. */
static bool is_owed(const struct wait_edge *want)
{
	const struct rank_state *gone = want->peer;

	return gone && gone != want->owner && gone->has_left && has_outlived(want->owner, gone) &&
	       (!gone->waits || want->op->begin > gone->end) &&
	       (want->owner->waits || (!gone->has_finished && !want->owner->has_finished)) &&
	       (!want->is_in_advance || !gone->has_finished);
}

static void find_needs(struct doctor *doctor, const struct rank_state *subject, struct need *needs)
{
	for_each(want, subject->wants, subject->want_count) {
		struct need *need = is_owed(want) ? &needs[want->peer - doctor->subjects] : NULL;

		if (!need || need->latest == subject)
			continue;
		need->waiters++;
		need->latest = subject;
		need->want = need->want ?: want;
	}
	for_each(each, subject->accounts, subject->account_count) {
		const struct pair_stats *account = *each;
		const struct rank_state *gone = subject_of(doctor, account->other);

		if ((account->kind == PAIR_OP_FAILED || account->kind == PAIR_PACKET_FAILED) &&
		    account->has_work && gone && gone->has_left && !is_aftermath(account, gone) &&
		    vendor_meaning(account->code)->may_be_gone &&
		    gone->end - account->worst.time < BRIEF_NS)
			needs[gone - doctor->subjects].bounce = account;
	}
}

static enum finding_stage stage_of(const struct rank_state *gone)
{
	if (gone->waits)
		return STAGE_SYMPTOM;
	return gone->has_finished || gone->blame ? STAGE_EXIT : STAGE_CRASH;
}

static void tell(struct doctor *doctor, struct rank_state *gone, const struct need *need)
{
	const struct wait_edge *want = need->want;
	const struct process *peer = want	  ? want->owner->process :
				     need->bounce ? need->bounce->process :
						    NULL;
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){
			RANK_EXITED, .stage = stage_of(gone),
			.blame = gone->has_vanished ? CAUSE_ENVIRONMENT :
				 gone->blame	    ?:
						      CAUSE_APPLICATION,
			.is_fatal = peer || gone->has_crashed || gone->process->exit.is_abrupt,
			.is_inferred = gone->has_vanished || (want && want->is_guessed),
			.process = gone->process, .peer = peer, .origin = gone->process,
			.time = gone->end, .cost = want ? want->owner->end - gone->end : NO_COST,
			.interest = -gone->end });

	gone->is_missed = true;
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s", NAME(gone->process), leaving_phrase(gone).text);
	if (want) {
		buffer_format(&finding->summary, " while %s waited for it.",
			      need->waiters > 1 ? COUNT(need->waiters, "other") : NAME(peer));
		buffer_format(&finding->evidence, "When last seen, %s later, %s waited for %s.",
			      LONG(finding->cost), NAME(peer), WANT(want));
	} else if (peer) {
		buffer_format(&finding->summary, " while %s still sent to it.", NAME(peer));
		buffer_format(&finding->evidence, "%s failed with vendor code %d: %s.",
			      COUNT(need->bounce->count, "request"), need->bounce->code,
			      vendor_meaning(need->bounce->code)->words);
	} else {
		buffer_char(&finding->summary, '.');
		buffer_format(
			&finding->evidence, "It had made %s%s. No other is seen to wait for it.",
			gone->process->host->limit_time ? "at least " : "",
			COUNT(MAX(gone->activity->calls, gone->process->counted_recvs), "call"));
	}
	if (gone->followers > need->waiters)
		buffer_format(&finding->evidence, " In all, it holds up %s.",
			      COUNT(gone->followers, "other"));
	finding->advice =
		gone->has_vanished ?
			"see whether the host went down or was reclaimed" :
		gone->has_finished ?
			"find why it left early; finish all transfers, and meet the others, before closing" :
		gone->process->exit.has_status && gone->process->exit.signal != SIGKILL ?
			"read its own output, or its core dump" :
			"read its own output, and dmesg on its host for the out-of-memory killer";
	detail_pending(finding, NULL);
}

static bool is_worth_telling(const struct doctor *doctor, const struct rank_state *gone,
			     const struct need *need)
{
	if (need->want || need->bounce)
		return true;
	return !gone->blame && (gone == doctor->first_dead ||
				(gone->has_crashed && gone->process->exit.signal != SIGKILL));
}

/* Those that left later have probably been ended by the launcher, or by their own errors. */
void examine_exits(struct doctor *doctor)
{
	struct need *needs = memory_zalloc(doctor->count + 1, sizeof(*needs));
	int64_t first = TIME_MAX;

	each_subject(subject, doctor)
		find_needs(doctor, subject, needs);
	for (size_t i = 0; i < doctor->count; i++)
		if (needs[i].want || needs[i].bounce)
			first = MIN(first, doctor->subjects[i].end);
	for (size_t i = 0; i < doctor->count; i++)
		if (is_worth_telling(doctor, &doctor->subjects[i], &needs[i]) &&
		    doctor->subjects[i].end - first < BRIEF_NS)
			tell(doctor, &doctor->subjects[i], &needs[i]);
	free(needs);
}
