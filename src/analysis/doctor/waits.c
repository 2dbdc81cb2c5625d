/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* deadlock and unfinished_op, and the process at the end of a long chain. */

#include "config.h"

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

/* Of a chain or a circle, so many links are spelt out. */
#define LINKS_SHOWN 4

static void advise_on_circle(struct doctor *doctor, const struct rank_state *lowest,
			     struct finding *finding)
{
	const struct rank_state *member = lowest;
	bool names_anyone = false;

	do {
		const struct wait_edge *link = member->link;

		names_anyone |= !link->is_guessed;
		if (link->is_guessed || link->op->kind != OP_RECV ||
		    is_mpi_acknowledgement(link->op) || is_in_collective(member) ||
		    !is_in_collective(link->peer))
			continue;
		buffer_format(&finding->evidence,
			      " %s entered its collective without sending what %s waits for.",
			      NAME(link->peer->process), NAME(member->process));
		finding->advice =
			"find the send that was skipped, or that has another destination or tag";
		return;
	} while ((member = member->link->peer) != lowest);
	finding->advice =
		names_anyone ?
			"post the receives before any wait, or use MPI_Sendrecv; call collectives in the same order on all ranks" :
			"find who was to send first; if they compute between their polls, this may be no hang";
}

static size_t count_circles(struct doctor *doctor)
{
	size_t count = 0;

	each_subject(subject, doctor)
		count += subject->origin == subject && subject->is_in_circle;
	return count;
}

/* Where something has failed under a member, the circle only follows from that. */
static void tell_of_circle(struct doctor *doctor, const struct rank_state *lowest)
{
	struct finding draft = { DEADLOCK,
				 .stage = STAGE_CIRCLE,
				 .blame = CAUSE_APPLICATION,
				 .is_fatal = true,
				 .is_inferred = doctor->is_counted,
				 .process = lowest->process,
				 .peer = lowest->link->peer->process,
				 .origin = lowest->process,
				 .interest = doctor->subjects - lowest,
				 .cost = TIME_MAX },
		       *finding;
	const struct rank_state *member = lowest;
	size_t count = 0, circles;

	do {
		if (member->blame || member->link->is_in_advance)
			return;
		draft.is_inferred |= member->link->is_guessed || member->polling == POLLING_UNKNOWN;
		draft.cost = MIN(draft.cost, member->waited);
		draft.time = MAX(draft.time, member->activity->last_op);
		count++;
	} while ((member = member->link->peer) != lowest);
	finding = finding_add(doctor, &draft);
	while ((member = member->link->peer) != lowest)
		finding_cover(doctor, &draft, member->process);
	if (!finding)
		return;
	if (count == 1)
		buffer_format(&finding->summary, "%s has waited for itself for %s.",
			      NAME(lowest->process), LONG(draft.cost));
	else
		buffer_format(&finding->summary, "%zu %s have waited for each other for %s.", count,
			      lowest->process->rank >= 0 ? "ranks" : "processes", LONG(draft.cost));
	for (size_t i = 0; i < MIN(count, LINKS_SHOWN); i++, member = member->link->peer)
		buffer_format(&finding->evidence, "%s%s waits for %s", i ? "; " : "",
			      NAME(member->process), WANT(member->link));
	buffer_put(&finding->evidence, count > LINKS_SHOWN ? "; and so on round." : ".");
	if (lowest->followers)
		buffer_format(&finding->evidence, " Behind them: %s.",
			      COUNT(lowest->followers, "more waiting process"));
	circles = count_circles(doctor);
	if (circles > 1)
		buffer_format(&finding->evidence, " There are %zu circles of waiting.", circles);
	advise_on_circle(doctor, lowest, finding);
	detail_want(finding, lowest->link, NULL);
}

static void spell_chain(struct doctor *doctor, const struct rank_state *from, struct buffer *out)
{
	buffer_put(out, NAME(from->process));
	for (unsigned int i = 0; from->depth; i++) {
		from = from->link->peer;
		if (i < LINKS_SHOWN - 1 || !from->depth)
			buffer_format(out, "%s waits for %s", i ? ", which" : "",
				      NAME(from->process));
		else if (i == LINKS_SHOWN - 1)
			buffer_format(out, ", which, through %s,", COUNT(from->depth, "other"));
		if (i >= LINKS_SHOWN - 1 && from->depth == 1) {
			buffer_format(out, " waits for %s", NAME(from->origin->process));
			break;
		}
	}
}

static const char *advice_on_absence(const struct rank_state *origin)
{
	if (runtime_of(origin->process)->is_mpi && origin->is_idle && !origin->want_count)
		return "the one that is waited for may have left its loop early, and be in MPI_Finalize: " ADVICE_LOOK_INSIDE;
	return "the one that is waited for has not made the matching call: " ADVICE_LOOK_INSIDE;
}

/* With one link, the waiter's own finding says all there is to say. */
static void tell_of_origin(struct doctor *doctor, const struct rank_state *origin)
{
	const struct rank_state *farthest = origin->farthest;
	bool is_away = origin->polling == AWAY;
	struct finding *finding;

	if (!farthest || farthest->depth < 2 || origin->waits || origin->is_missed ||
	    origin->blame || origin->is_blamed)
		return;
	finding = finding_add(
		doctor,
		&(struct finding){ is_away ? NO_PROGRESS : LATE_SENDER,
				   .stage = is_away ? STAGE_ABSENCE : STAGE_LATENESS,
				   .blame = CAUSE_APPLICATION, .is_fatal = true,
				   .is_inferred = true, .process = origin->process,
				   .origin = origin->process, .time = origin->activity->last_op,
				   .cost = farthest->waited, .interest = origin->followers });
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s %s, and holds up %s.", NAME(origin->process),
		      STATE(origin), COUNT(origin->followers, "other"));
	spell_chain(doctor, farthest, &finding->evidence);
	buffer_char(&finding->evidence, '.');
	finding->advice = advice_on_absence(origin);
	detail_pending(finding, NULL);
}

static void explain_wait(struct doctor *doctor, const struct wait_edge *want, struct buffer *out)
{
	const struct rank_state *subject = want->owner, *origin = subject->origin;

	if (!subject->waits) {
		buffer_format(out, "%s %s.", NAME(subject->process), STATE(subject));
	} else if (origin->is_in_circle) {
		buffer_format(
			out, "It %s a circle of waiting, with %s.",
			subject->is_in_circle ? "is in" : "waits behind",
			NAME(origin == subject ? subject->link->peer->process : origin->process));
	} else if (origin == subject) {
		buffer_put(out, "The trace does not show who was to act.");
	} else {
		if (subject->link->is_guessed)
			buffer_put(out, "Probably ");
		if (subject->depth > 1 || subject->link->is_guessed) {
			spell_chain(doctor, subject, out);
			buffer_put(out, ", which");
		} else {
			buffer_put(out, NAME(origin->process));
		}
		if (origin->waits)
			buffer_format(out, " waits for %s.", WANT(origin->link));
		else
			buffer_format(out, " %s.", STATE(origin));
	}
	if (subject->want_count > 1)
		buffer_format(out, " %s has %s%zu operations pending.", NAME(subject->process),
			      doctor->is_counted ? "at least " : "", subject->want_count);
}

static enum finding_cause blame_of(const struct rank_state *subject, bool has_origin)
{
	if (subject->blame || subject->origin->blame)
		return subject->blame ?: subject->origin->blame;
	return has_origin || subject->mismatched ? CAUSE_APPLICATION : CAUSE_UNKNOWN;
}

/* The nearer to the cause, and then the lower, the better an example. */
static int64_t interest_of(const struct doctor *doctor, const struct rank_state *subject)
{
	int64_t steps = subject->mismatched ? 0 : 1 + subject->depth;

	return -steps * (int64_t)doctor->count - (subject - doctor->subjects);
}

static void tell_of_wait(struct doctor *doctor, const struct wait_edge *want, bool is_fatal)
{
	const struct rank_state *subject = want->owner, *origin = subject->origin;
	bool has_origin = subject->waits && (origin != subject || origin->is_in_circle);
	int64_t cost = subject->waits ? subject->waited : age_of(want);
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){ UNFINISHED_OP, .stage = STAGE_WAIT,
				   .blame = blame_of(subject, has_origin), .is_fatal = is_fatal,
				   .is_inferred = subject->polling == POLLING_UNKNOWN ||
						  want->is_in_advance,
				   .process = subject->process,
				   .peer = want->peer ? want->peer->process : NULL,
				   .origin = has_origin ? origin->process : NULL,
				   .nic = want->op->endpoint->domain->nic, .time = want->op->begin,
				   .cost = is_fatal ? cost : NO_COST,
				   .interest = interest_of(doctor, subject) });

	if (!finding)
		return;
	buffer_format(&finding->summary, "%s has %s %s for %s.", NAME(subject->process),
		      subject->waits ? "waited" : "had an operation pending", LONG(age_of(want)),
		      WANT(want));
	explain_wait(doctor, want, &finding->evidence);
	if (!subject->waits && !subject->mismatched)
		finding->advice = "if this is a hang, it is outside libfabric: " ADVICE_LOOK_INSIDE;
	else if (subject->mismatched || subject->blame || origin->blame || origin->is_missed ||
		 origin->is_blamed || origin->is_in_circle)
		finding->advice = "mend the cause that is named before this";
	else
		finding->advice = advice_on_absence(origin);
	detail_want(finding, want, subject->process);
}

/* It left an operation lying. That is no sign of a hang, unless nothing else explains a stall. */
static bool has_left_pending(const struct doctor *doctor, const struct rank_state *subject)
{
	return subject->want_count && !subject->wants->is_in_advance && !subject->has_finished &&
	       subject->polling != POLLS && age_of(subject->wants) >= doctor->stuck;
}

void examine_waits(struct doctor *doctor)
{
	bool is_stuck = false;

	each_subject(subject, doctor) {
		if (subject->origin == subject && subject->is_in_circle)
			tell_of_circle(doctor, subject);
		else if (subject->origin == subject)
			tell_of_origin(doctor, subject);
		if (subject->mismatched || (subject->waits && !subject->link->is_spin))
			tell_of_wait(doctor, subject->mismatched ?: subject->link, true);
	}
	for_each(finding, doctor->diagnosis->findings, doctor->diagnosis->count)
		is_stuck |= (*finding)->is_fatal;
	each_subject(subject, doctor)
		if (!is_stuck && has_left_pending(doctor, subject))
			tell_of_wait(doctor, subject->wants, subject->process->host->has_stalled);
}
