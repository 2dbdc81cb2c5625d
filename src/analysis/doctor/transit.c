/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Work that is stuck on its way: no_progress where a side does not poll, or a silent NIC. */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/unreceived.h"
#include "analysis/doctor/vendor.h"

static bool waits_for(const struct rank_state *waiter, const struct rank_state *awaited)
{
	return waiter && waiter->waits && waiter->link->peer == awaited;
}

/* Returns the finding, with all but its evidence. */
static struct finding *add_absence(struct doctor *doctor, struct rank_state *away,
				   const struct rank_state *other, enum finding_stage stage,
				   int64_t since)
{
	bool is_fatal = waits_for(other, away) ||
			(stage == STAGE_NEGLECT && was_given_up(away) &&
			 (!other || other->polling != AWAY || other->has_finished));
	int64_t began = MAX(MAX(away->activity->last_op, away->activity->last_poll), since);
	struct finding *finding;

	if (away->end - began < doctor->stuck || (!is_fatal && stage != STAGE_NEGLECT))
		return NULL;
	away->is_blamed |= is_fatal;
	finding = finding_add(
		doctor,
		&(struct finding){ NO_PROGRESS, .stage = stage, .blame = CAUSE_APPLICATION,
				   .is_fatal = is_fatal, .process = away->process,
				   .peer = other ? other->process : NULL, .origin = away->process,
				   .time = began, .cost = away->end - began,
				   .interest = away->followers });
	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s %s, while work waits for it", NAME(away->process),
		      STATE(away));
	if (away->followers)
		buffer_format(&finding->summary, " and it holds up %s",
			      COUNT(away->followers, "other"));
	buffer_char(&finding->summary, '.');
	finding->advice = ADVICE_LOOK_INSIDE "; if it only computes, " ADVICE_POLL;
	detail_pending(finding, NULL);
	return finding;
}

bool examine_unpolled(struct doctor *doctor, const struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;
	struct rank_state *sender = letter->sender, *receiver = letter->receiver;
	bool needs_sender = is_matched(letter) && sender && sender->polling == AWAY &&
			    ((unreceived->bytes != NO_SIZE && unreceived->bytes > LONG_MESSAGE) ||
			     (letter->is_visible && unreceived->packet_posted == NO_TIME));
	struct rank_state *away = receiver->polling == AWAY ? receiver :
				  needs_sender		    ? sender :
							      NULL;
	struct finding *finding;

	if (!away)
		return false;
	finding = add_absence(doctor, away, away == receiver ? sender : receiver,
			      is_matched(letter) ? STAGE_NEGLECT : STAGE_ABSENCE, letter->time);
	if (finding && away == receiver)
		buffer_format(&finding->evidence,
			      "%s sent it %s, for which it has posted %s receive.",
			      NAME(finding->peer), letter_phrase(letter).text,
			      is_matched(letter) ? "a" : "no");
	else if (finding)
		buffer_format(&finding->evidence,
			      "It began to send %s to %s, which waits for the rest.",
			      letter_phrase(letter).text, NAME(finding->peer));
	return true;
}

/* Its packet has not come, or both sides are ready and poll and yet it does not finish. */
static bool is_in_network(const struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;

	if (letter->is_visible && unreceived->packet_arrived == NO_TIME)
		return unreceived->packet_posted != NO_TIME;
	return is_matched(letter) && !may_use_shm(unreceived->src, unreceived->dst) &&
	       letter->receiver->waits && letter->sender->is_idle &&
	       letter->sender->polling == POLLS;
}

static bool is_pending(const struct rank_state *sender, const struct unreceived_msg *unreceived)
{
	for_each(want, sender->wants, sender->want_count)
		if (want->op->endpoint == unreceived->src &&
		    want->op->number == unreceived->send_op)
			return true;
	return false;
}

/* Returns the finding, with all but its evidence. */
static struct finding *add_silence(struct doctor *doctor, struct rank_state *sender,
				   const struct endpoint *to, int64_t time, bool was_heard)
{
	const struct vendor_error *meaning =
		vendor_meaning(was_heard ? VENDOR_LOST : VENDOR_UNREACHABLE);
	const struct rank_state *receiver = subject_at(doctor, to);
	int64_t age = MAX(receiver->end - time, 0);
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){ meaning->kind, .stage = STAGE_NETWORK, .blame = CAUSE_NETWORK,
				   .is_fatal = true, .is_inferred = true,
				   .process = receiver->process, .peer = sender->process,
				   .origin = receiver->process, .nic = to->domain->nic,
				   .time = time, .cost = age, .interest = INT64_MIN + age });

	sender->blame = CAUSE_NETWORK;
	if (!finding)
		return NULL;
	buffer_format(&finding->summary, "%s %s from %s, though it polls.", NAME(receiver->process),
		      was_heard ? "no longer gets anything" : "has never had a message",
		      NAME(sender->process));
	finding->advice = meaning->advice;
	detail_pending(finding, NULL);
	return finding;
}

/* A snapshot may have forgotten the arrival, and so needs the send to be pending. The NIC may try
 * for longer than the job lasted. */
void examine_undelivered(struct doctor *doctor, const struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;
	bool was_heard = unreceived->follows_others || unreceived->packet_arrived != NO_TIME;
	struct rank_state *sender = letter->sender, *receiver = letter->receiver;
	struct finding *finding;

	if (!sender || sender->blame || !receiver->is_idle || receiver->polling != POLLS ||
	    letter->age < doctor->stuck || doctor->job->has_losses_midway ||
	    !is_in_network(letter) || (doctor->job->is_lossy && !is_pending(sender, unreceived)))
		return;
	finding = add_silence(doctor, sender, unreceived->dst, letter->time, was_heard);
	if (finding)
		buffer_format(&finding->evidence,
			      "%s sent %s %s ago, which has neither got through nor failed.",
			      NAME(sender->process), letter_phrase(letter).text, LONG(letter->age));
}

/* Of counters: a short send needs nothing of a receiver that polls, unless it asks for more. */
static void examine_unanswered(struct doctor *doctor, const struct wait_edge *want)
{
	const struct op *op = want->op;
	const struct ep_samples *counted = &doctor->evidence.doings[op->endpoint->number].counted;
	struct rank_state *sender = want->owner;
	struct finding *finding;

	if (want->is_spin || op->kind != OP_SEND || op->number != counted->short_send ||
	    op->flags & (FLAG_MORE | FLAG_DELIVERY_COMPLETE) || !want->peer ||
	    !is_efa(op->endpoint) || may_use_shm(op->endpoint, op->peer) || sender->blame ||
	    !sender->waits || sender->polling != POLLS || !want->peer->is_idle ||
	    want->peer->polling != POLLS || op->begin == NO_TIME ||
	    want->peer->end - op->begin < doctor->stuck)
		return;
	finding = add_silence(doctor, sender, op->peer, op->begin, counted->was_answered);
	if (finding)
		buffer_format(&finding->evidence,
			      "%s has waited %s for %s, which has neither got through nor failed.",
			      NAME(sender->process), LONG(age_of(want)), WANT(want));
}

/* Whether the peer of a waiting process would only have to poll. */
static bool needs_polling(const struct doctor *doctor, const struct wait_edge *want)
{
	if (want->is_spin || want->op->kind > OP_RECV)
		return true;
	if (!doctor->is_counted || want->op->kind == OP_SEND)
		return doctor->is_counted;
	for_each(other, want->peer->wants, want->peer->want_count)
		if (other->op->kind == OP_SEND && other->peer == want->owner &&
		    other->op->bytes > LONG_MESSAGE)
			return true;
	return false;
}

void examine_unserved(struct doctor *doctor, struct rank_state *subject)
{
	const struct wait_edge *want = subject->waits ? subject->link : NULL;
	struct finding *finding;

	for_each(each, subject->wants, doctor->is_counted ? subject->want_count : 0)
		examine_unanswered(doctor, each);
	if (!want || !want->peer || want->peer->polling != AWAY || !needs_polling(doctor, want))
		return;
	finding = add_absence(doctor, want->peer, subject, STAGE_ABSENCE, want->op->begin);
	if (!finding)
		return;
	buffer_format(&finding->evidence, "%s waits for %s.", NAME(subject->process), WANT(want));
	if (want->is_spin) {
		finding->arguments.len = 0;
		detail_events(finding, "wait_busy", "count_busy");
	}
}
