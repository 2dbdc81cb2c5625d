/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* More was asked of a queue than it could take: backpressure, rnr_storm and unexpected_flood. */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"
#include "analysis/doctor/vendor.h"

static void tell_of_spin(struct doctor *doctor, struct rank_state *subject,
			 const struct pair_stats *account)
{
	const struct rank_state *peer = subject_of(doctor, account->other);
	const struct pair_event *spin = &account->worst;
	bool is_stuck = is_stuck_spin(doctor, subject, spin);
	/* Counters know of a poll up to BRIEF_NS late. */
	bool never_polled =
		is_stuck && subject->activity->last_poll <
				    spin->time + (doctor->is_counted ? 2 : 1) * (int64_t)BRIEF_NS;
	int64_t cost = is_stuck ? MAX(account->total, subject->waited) : account->total;
	struct finding *finding;

	subject->awaited_handshake |= account->code;
	if (!is_stuck && !is_noteworthy(doctor, cost))
		return;
	if (is_stuck)
		subject->blame = subject->blame ?: CAUSE_APPLICATION;
	finding = finding_add(
		doctor,
		&(struct finding){ BACKPRESSURE, .symptom = account->code, .stage = STAGE_QUEUE,
				   .blame = subject->blame ?: CAUSE_APPLICATION,
				   .is_problem = is_substantial(doctor, cost), .is_fatal = is_stuck,
				   .is_inferred = doctor->is_counted && account->code,
				   .process = subject->process, .peer = account->other,
				   .nic = spin->nics[0], .time = spin->time, .cost = cost });
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s on -FI_EAGAIN for %s%s", NAME(subject->process),
		      is_stuck ? "has spun" : "spun",
		      doctor->is_counted && !is_stuck ? "at least " : "", LONG(cost));
	if (account->code)
		buffer_format(&finding->summary, ": the handshake of %s %s.", NAME(account->other),
			      is_stuck ? "never came" : "came late");
	else if (doctor->is_counted && !is_stuck)
		buffer_put(&finding->summary,
			   ": a queue was full, or a peer's handshake came late.");
	else if (peer)
		buffer_format(&finding->summary, ": its queue towards %s was full.",
			      NAME(peer->process));
	else
		buffer_format(&finding->summary, ": its %s queue was full.",
			      spin->op_kind == OP_RECV ? "receive" : "send");
	buffer_format(&finding->evidence, "libfabric refused %s%s in %s.",
		      is_stuck ? "at least " : "", COUNT(account->count, "call"),
		      COUNT(MAX(account->entries, doctor->is_counted ? account->highest_mark : 0),
			    "spin"));
	if (never_polled && shows_polling(doctor))
		buffer_put(&finding->evidence, " It does not poll between them.");
	else if (is_stuck && peer)
		buffer_format(&finding->evidence, " %s %s.", NAME(peer->process), STATE(peer));
	finding->advice =
		never_polled ?
			"read the completion queue between tries: nothing else makes room" :
		account->code ?
			"have the peer poll from the start: only then does it answer" :
			"have both sides poll more often, or keep fewer operations in flight";
	detail_events(finding, "wait_busy", "count_busy");
}

/* A receiver that has never polled may have no buffer at all, and then refuses any packet. */
static bool is_side_effect(const struct rank_state *sender, const struct pair_stats *rebuffs)
{
	return rebuffs->code && (sender->awaited_handshake || sender->activity->calls < REPEATS);
}

/*
 * A sender that polls tries again, at intervals that double. Where that has stopped, the try that
 * got through may be among the events that are missing.
 */
static bool may_have_got_through(const struct doctor *doctor, const struct rank_state *sender,
				 const struct pair_event *storm)
{
	int64_t silence = sender->end - storm->time - storm->duration;

	return doctor->job->is_lossy && sender->is_idle && silence - BRIEF_NS > 2 * storm->duration;
}

static void tell_of_rebuffs(struct doctor *doctor, struct rank_state *sender,
			    const struct pair_stats *account)
{
	const struct pair_event *storm = &account->worst;
	bool is_stuck = storm->is_unresolved && !may_have_got_through(doctor, sender, storm) &&
			(storm->duration >= doctor->stuck || sender->is_idle);
	int64_t cost = MAX(account->total, is_stuck ? sender->end - storm->time : 0);
	struct finding *finding;

	if (!is_stuck && (account->count < REPEATS || !is_noteworthy(doctor, cost)))
		return;
	if (is_stuck)
		sender->blame = sender->blame ?: CAUSE_APPLICATION;
	finding = finding_add(
		doctor,
		&(struct finding){
			RNR_STORM,
			.stage = is_side_effect(sender, account) ? STAGE_SYMPTOM : STAGE_BUFFERS,
			.blame = CAUSE_APPLICATION, .is_problem = is_substantial(doctor, cost),
			.is_fatal = is_stuck, .process = account->other ?: sender->process,
			.peer = account->other ? sender->process : NULL, .origin = account->other,
			.nic = storm->nics[!!account->other], .time = storm->time, .cost = cost });
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s no buffer for the packets of %s, for %s.",
		      NAME(account->other), is_stuck ? "has had" : "had", NAME(sender->process),
		      LONG(cost));
	buffer_format(&finding->evidence, "%s came back as receiver not ready, in %s.",
		      COUNT(account->count, "packet"), COUNT(account->entries, "burst"));
	finding->advice = vendor_meaning(VENDOR_RNR)->advice;
	detail_query(finding, "* FROM packets", "vendor == 10", sender->process);
}

static void tell_of_flood(struct doctor *doctor, const struct rank_state *subject,
			  const struct pair_stats *worst, int64_t cost, uint64_t backlog)
{
	struct finding *finding = finding_add(
		doctor, &(struct finding){ UNEXPECTED_FLOOD, .stage = STAGE_BUFFERS,
					   .blame = CAUSE_APPLICATION,
					   .is_problem = is_substantial(doctor, cost),
					   .process = subject->process, .peer = worst->other,
					   .time = worst->worst.time, .cost = cost });

	if (!finding)
		return;
	buffer_format(&finding->summary, "Up to %s at once waited for a receive of %s.",
		      COUNT(backlog, "message"), NAME(subject->process));
	buffer_format(&finding->evidence, "That went on for %s, and mostly for those of %s.",
		      LONG(cost), NAME(worst->other));
	finding->advice = ADVICE_FLOOD;
	detail_messages(finding, "dst", subject->process, "unmatched");
}

void examine_pressure(struct doctor *doctor)
{
	each_subject(subject, doctor) {
		const struct pair_stats *worst = NULL;
		uint64_t backlog = 0;
		int64_t cost = 0;

		for_each(each, subject->accounts, subject->account_count) {
			const struct pair_stats *account = *each;

			if (account->kind == PAIR_SPIN)
				tell_of_spin(doctor, subject, account);
			if (account->kind == PAIR_NOT_READY)
				tell_of_rebuffs(doctor, subject, account);
			if (account->kind != PAIR_FLOOD)
				continue;
			cost += account->total;
			backlog = MAX(backlog, account->highest_mark);
			worst = worst && worst->total >= account->total ? worst : account;
		}
		if (worst)
			tell_of_flood(doctor, subject, worst, cost, backlog);
	}
}
