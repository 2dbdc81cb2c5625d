/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* unmatched_message. It may be a hang's cause, one of its symptoms, or merely early. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/unreceived.h"

/* Its receiver is left with a receive that it needs, and will get no further. */
static bool is_stranded(const struct unreceived *letter)
{
	const struct rank_state *receiver = letter->receiver;
	const struct wait_edge *want = letter->nearest;

	if (!want || receiver->is_idle)
		return want;
	return !want->is_in_advance && (receiver->has_finished ||
					(was_given_up(receiver) && letter->age >= BRIEF_NS &&
					 receiver->end - receiver->activity->last_op >= BRIEF_NS));
}

/* The one that the receive names may still be going to send what fits. */
static bool is_held_up(const struct rank_state *awaited, const struct rank_state *receiver)
{
	const struct rank_state *origin = awaited->origin;

	return awaited->waits && (!is_in_collective(awaited) || is_in_collective(receiver)) &&
	       origin != receiver && origin != awaited &&
	       !(origin->is_in_circle && receiver->is_in_circle && origin == receiver->origin);
}

/* Whether the nearest receive was probably meant for it. */
static bool is_near_miss(const struct doctor *doctor, const struct unreceived *letter)
{
	const struct rank_state *receiver = letter->receiver, *awaited;

	if (!is_stranded(letter))
		return false;
	awaited = subject_at(doctor, letter->nearest->op->peer);
	if (letter->differences == DIFFERS_IN_SENDER)
		return awaited && !is_mpi_collective(receiver->process, letter->unreceived->tag) &&
		       !awaited->waits && (awaited->has_finished || awaited->is_idle);
	if (letter->differences == DIFFERS_IN_KIND && runtime_of(receiver->process)->is_mpi)
		return false;
	return !(letter->differences & DIFFERS_IN_SENDER) &&
	       (!letter->sender || !is_held_up(letter->sender, receiver));
}

/* Its sender cannot go on until it is received. */
static bool holds_up_sender(const struct unreceived *letter)
{
	const struct rank_state *sender = letter->sender;
	const struct op *op = sender && sender->waits ? sender->link->op : NULL;

	return op && op->peer == letter->unreceived->dst &&
	       (op->kind == OP_SEND || is_mpi_acknowledgement(op));
}

static void put_difference(const struct unreceived *letter, struct buffer *out)
{
	const struct op *op = letter->nearest->op;
	uint64_t bits = (letter->unreceived->tag ^ op->tag) & ~op->ignore;
	bool is_mpi = runtime_of(letter->receiver->process)->is_mpi;

	buffer_put(out, "they differ in ");
	if (letter->differences & DIFFERS_IN_SENDER)
		buffer_put(out, letter->differences == DIFFERS_IN_SENDER ? "the sender" :
									   "the sender and ");
	if (letter->unreceived->tagged != !!(op->flags & FLAG_TAGGED))
		buffer_put(out, "that only one is tagged");
	else if (bits && is_mpi)
		buffer_put(out, (uint32_t)bits ? "the tag" : "the communicator");
	else if (bits)
		buffer_format(out, "the tag's bits 0x%" PRIX64, bits);
	buffer_char(out, '.');
}

/* Its send, and what its receiver has pending. */
static void detail_letter(const struct doctor *doctor, struct finding *finding,
			  const struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;
	char *condition;

	if (!unreceived->send_op || !unreceived->src)
		return detail_query(finding, "* FROM packets", NULL, finding->process);
	condition = text_format(
		"message_id == %" PRIu64 " OR end_ns IS NULL",
		job_message_id(doctor->job, unreceived->src->number, unreceived->send_op));
	detail_query(finding, "* FROM ops", condition, finding->process);
	free(condition);
}

static void tell(struct doctor *doctor, struct finding *finding, const struct unreceived *letter,
		 size_t count)
{
	const struct wait_edge *want = letter->nearest;
	const struct process *receiver = letter->receiver->process;
	bool names_sender = want && want->peer == letter->sender && !want->is_guessed;

	if (finding->stage == STAGE_MISMATCH)
		buffer_format(
			&finding->summary, "%s has waited %s for %s, %s%s sent %s.", NAME(receiver),
			LONG(finding->cost), WANT(want), names_sender ? "" : "but ",
			names_sender ? "which" : NAME(finding->peer), letter_phrase(letter).text);
	else
		buffer_format(&finding->summary, "%s has not received %s, which %s sent.",
			      NAME(receiver), letter_phrase(letter).text, NAME(finding->peer));
	buffer_format(&finding->evidence, "It %s %s before the end",
		      finding->is_inferred ? "was sent" : "arrived", LONG(letter->age));
	if (count > 1)
		buffer_format(&finding->evidence, ", and is one of %zu that no receive took",
			      count);
	if (want) {
		buffer_format(&finding->evidence,
			      ". The nearest posted receive is for %s: ", WANT(want));
		put_difference(letter, &finding->evidence);
	} else {
		buffer_put(&finding->evidence, ". No receive is posted.");
	}
	finding->advice =
		want ? "make the send and the receive agree in tag, source and communicator" :
		       "post a receive for each message that is sent";
	if (is_mpi_collective(receiver, letter->unreceived->tag))
		finding->advice =
			"call the same collectives on all ranks, in the same order and with the same root";
	detail_letter(doctor, finding, letter);
}

void examine_unmatched(struct doctor *doctor, const struct unreceived *letter, size_t count)
{
	struct rank_state *receiver = letter->receiver;
	bool is_cause = is_near_miss(doctor, letter), holds_up = holds_up_sender(letter);
	bool is_early = is_mpi_collective(receiver->process, letter->unreceived->tag) &&
			!receiver->has_finished;
	struct finding *finding;

	if (!is_cause && !holds_up &&
	    (is_early || (!receiver->has_finished && letter->age < doctor->stuck)))
		return;
	if (is_cause && !receiver->mismatched)
		receiver->mismatched = letter->nearest;
	finding = finding_add(
		doctor,
		&(struct finding){
			UNMATCHED_MESSAGE,
			.stage = is_cause		      ? STAGE_MISMATCH :
				 holds_up && !receiver->waits ? STAGE_LATENESS :
								STAGE_SYMPTOM,
			.blame = CAUSE_APPLICATION,
			.is_fatal = is_cause || holds_up ||
				    (receiver->waits && letter->differences == DIFFERS_IN_SENDER),
			.is_inferred = letter->unreceived->packet_arrived == NO_TIME,
			.process = receiver->process,
			.peer = letter->sender ? letter->sender->process : NULL,
			.nic = letter->unreceived->dst->domain->nic, .time = letter->time,
			.cost = is_cause ? age_of(letter->nearest) :
				holds_up ? letter->sender->waited :
					   NO_COST,
			.interest = -(int64_t)letter->differences });
	if (finding)
		tell(doctor, finding, letter, count);
}
