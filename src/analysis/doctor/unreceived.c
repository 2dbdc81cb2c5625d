/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Holds each message that is left against the receives that are left. */

#include "config.h"

#include "analysis/doctor/unreceived.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/doctor/details.h"

/* Messages at one endpoint. The others are only counted. */
#define COMPARED_MAX 1024

struct phrase letter_phrase(const struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;
	struct phrase phrase =
		tag_phrase(letter->receiver->process, unreceived->tagged, unreceived->tag);
	size_t len = strlen(phrase.text);

	if (unreceived->bytes != NO_SIZE)
		snprintf(phrase.text + len, sizeof(phrase.text) - len, " (%s)",
			 text_size(unreceived->bytes).text);
	return phrase;
}

static unsigned int differences_of(const struct unreceived_msg *unreceived, const struct op *op)
{
	const struct process *process = process_of(op->endpoint);
	unsigned int differences = op->peer && op->peer != unreceived->src ? DIFFERS_IN_SENDER : 0;

	if (unreceived->tagged != !!(op->flags & FLAG_TAGGED))
		return differences | DIFFERS_IN_KIND;
	if (!unreceived->tagged || !((unreceived->tag ^ op->tag) & ~op->ignore))
		return differences;
	if (is_mpi_collective(process, unreceived->tag) != is_mpi_collective(process, op->tag) ||
	    is_mpi_acknowledgement(op))
		return differences | DIFFERS_IN_KIND;
	return differences | DIFFERS_IN_TAG;
}

static void find_nearest(struct unreceived *letter)
{
	const struct unreceived_msg *unreceived = letter->unreceived;
	unsigned int least = UINT_MAX;

	for_each(want, letter->receiver->wants, letter->receiver->want_count) {
		const struct op *op = want->op;
		unsigned int differences, distance;

		if (op->kind != OP_RECV || want->is_spin || op->endpoint != unreceived->dst)
			continue;
		differences = differences_of(unreceived, op);
		if (differences && is_mpi_acknowledgement(op))
			continue;
		distance =
			differences << 8 |
			(differences ?
				 __builtin_popcountll((unreceived->tag ^ op->tag) & ~op->ignore) :
				 0);
		if (distance < least) {
			least = distance;
			letter->nearest = want;
			letter->differences = differences;
		}
		if (!least)
			return;
	}
}

static struct unreceived letter_of(const struct doctor *doctor, struct rank_state *receiver,
				   const struct unreceived_msg *unreceived)
{
	const struct endpoint *from = unreceived->src, *to = unreceived->dst;
	struct unreceived letter = {
		unreceived, subject_at(doctor, from), receiver,
		.time = MAX(MAX(unreceived->send_begin, unreceived->packet_arrived), 0),
		.is_visible = to->has_packets && !may_use_shm(from, to)
	};

	letter.age = MAX(letter.receiver->end - letter.time, 0);
	find_nearest(&letter);
	return letter;
}

/* Where no packet shows, a receiver that has polled since is taken to have it. */
static bool has_arrived(const struct unreceived *letter)
{
	const struct rank_state *receiver = letter->receiver;

	if (letter->unreceived->packet_arrived != NO_TIME)
		return true;
	return !letter->is_visible && !(letter->sender && letter->sender->blame) &&
	       (receiver->has_finished || receiver->activity->last_poll > letter->time ||
		(receiver->is_idle && letter->age));
}

static void tell_of_flood(struct doctor *doctor, const struct unreceived *oldest, size_t count)
{
	const struct rank_state *receiver = oldest->receiver;
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){
			UNEXPECTED_FLOOD, .stage = STAGE_BUFFERS, .blame = CAUSE_APPLICATION,
			.is_fatal = receiver->has_finished || oldest->age >= doctor->stuck,
			.is_inferred = oldest->unreceived->packet_arrived == NO_TIME,
			.process = receiver->process,
			.peer = oldest->sender ? oldest->sender->process : NULL,
			.nic = oldest->unreceived->dst->domain->nic, .time = oldest->time,
			.cost = oldest->age });

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s still wait for a receive of %s.",
		      COUNT(count, "message"), NAME(receiver->process));
	buffer_format(&finding->evidence, "The oldest, %s from %s, has waited %s.",
		      letter_phrase(oldest).text, NAME(finding->peer), LONG(oldest->age));
	finding->advice = ADVICE_FLOOD;
	detail_command(finding, "report", "--by peer");
}

static void examine_endpoint(struct doctor *doctor, struct rank_state *receiver,
			     const struct mail *mail)
{
	size_t compared = MIN(mail->unreceived_count, COMPARED_MAX), count = 0, unmatched;
	struct unreceived *letters = memory_resize(NULL, compared, sizeof(*letters));
	const struct unreceived *oldest = letters;

	for_each(unreceived, mail->unreceived, compared) {
		struct unreceived letter = letter_of(doctor, receiver, unreceived);

		if (has_arrived(&letter) && !is_matched(&letter))
			letters[count++] = letter;
		else if (!examine_unpolled(doctor, &letter))
			examine_undelivered(doctor, &letter);
	}
	unmatched = count;
	for_each(unreceived, mail->unreceived + compared,
		 count ? mail->unreceived_count - compared : 0)
		unmatched += unreceived->packet_arrived != NO_TIME || !letters->is_visible;
	for_each(letter, letters, count) {
		oldest = letter->age > oldest->age ? letter : oldest;
		examine_unpolled(doctor, letter);
		examine_unmatched(doctor, letter, unmatched);
	}
	if (unmatched >= FLOOD)
		tell_of_flood(doctor, oldest, unmatched);
	free(letters);
}

void examine_mail(struct doctor *doctor)
{
	each_subject(subject, doctor) {
		for_each(endpoint, subject->endpoints, subject->endpoint_count)
			if (doctor->evidence.mail[(*endpoint)->number].unreceived_count)
				examine_endpoint(doctor, subject,
						 &doctor->evidence.mail[(*endpoint)->number]);
		examine_unserved(doctor, subject);
	}
}
