/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Follows each chain of waiting to its origin. From every process that does not wait, a search goes
 * back along the wants. Whoever it does not reach waits only for others that wait: for a circle.
 */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rank_state.h"

static bool counts(const struct wait_edge *want)
{
	return !want->is_in_advance || want->owner->wants->is_in_advance;
}

static bool names_a_peer(const struct rank_state *subject)
{
	for_each(want, subject->wants, subject->want_count)
		if (want->peer && counts(want))
			return true;
	return false;
}

/* How likely it is to be a first cause. */
enum suspicion {
	SUSPECT_DEAD,
	SUSPECT_AWAY,
	SUSPECT_OTHER,
	SUSPECT_NONE,
};

static enum suspicion suspicion_of(const struct rank_state *subject)
{
	if (subject->waits)
		return names_a_peer(subject) ? SUSPECT_NONE : SUSPECT_OTHER;
	if (subject->polling == AWAY && !subject->has_crashed)
		return SUSPECT_AWAY;
	return subject->has_left && !subject->has_finished ? SUSPECT_DEAD : SUSPECT_OTHER;
}

/* A receive from anyone waits for the first that died, or for the only one that does not wait. */
static struct rank_state *likely_sender(const struct doctor *doctor, bool *do_all_wait)
{
	size_t others = doctor->job->ranks > doctor->job->ranks_seen ? 2 : 0;
	struct rank_state *other = NULL;

	each_subject(subject, doctor) {
		if (!subject->waits && subject->endpoint_count) {
			others++;
			other = subject;
		}
	}
	*do_all_wait = !others;
	return doctor->first_dead ?: others == 1 ? other : NULL;
}

/* Where all wait, a collective waits for one that is not in it, and else any other will do. */
static void guess_peers(struct doctor *doctor)
{
	bool do_all_wait;
	struct rank_state *likely = likely_sender(doctor, &do_all_wait), *previous = NULL,
			  *outsider = NULL;

	each_subject(subject, doctor) {
		previous = subject->waits ? subject : previous;
		outsider = !outsider && subject->waits && !is_in_collective(subject) ? subject :
										       outsider;
	}
	each_subject(subject, doctor) {
		struct wait_edge *want = subject->wants;

		if (!subject->waits &&
		    (!want || !doctor->first_dead || subject == doctor->first_dead))
			continue;
		if (!names_a_peer(subject) && want->op->kind == OP_RECV && !want->is_spin &&
		    !want->op->endpoint->has_untraced_peers) {
			want->peer = do_all_wait && previous != subject ? previous : likely;
			if (do_all_wait && outsider && is_in_collective(subject))
				want->peer = outsider;
			want->is_guessed = true;
		}
		previous = subject->waits ? subject : previous;
	}
}

/* The queue has the origins. */
static void search_back(struct rank_state **queue, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (const struct wait_edge *want = queue[i]->awaited_by; want; want = want->next) {
			struct rank_state *waiter = want->owner, *origin = queue[i]->origin;

			if (waiter->origin)
				continue;
			waiter->origin = origin;
			waiter->link = want;
			waiter->depth = queue[i]->depth + 1;
			origin->followers++;
			origin->farthest = waiter;
			queue[count++] = waiter;
		}
	}
}

/* Each that is met on the way from `start` has no origin yet, and so waits for another such. */
static void find_circle(struct rank_state *start, struct rank_state **queue)
{
	struct rank_state *lowest, *member;
	size_t count = 0;

	for (member = start; !member->link; member = member->link->peer)
		for (member->link = member->wants; !member->link->peer;)
			member->link++;
	for (lowest = member; !member->is_in_circle; member = member->link->peer) {
		member->is_in_circle = true;
		lowest = MIN(lowest, member);
		queue[count++] = member;
	}
	for_each(each, queue, count)
		(*each)->origin = lowest;
	search_back(queue, count);
}

void chains_follow(struct doctor *doctor)
{
	struct rank_state **queue = memory_zalloc(doctor->count + 1, sizeof(void *));

	guess_peers(doctor);
	for (struct rank_state *subject = doctor->subjects + doctor->count;
	     subject-- > doctor->subjects;) {
		for_each(want, subject->wants, subject->waits ? subject->want_count : 0) {
			if (want->peer && counts(want)) {
				want->next = want->peer->awaited_by;
				want->peer->awaited_by = want;
			}
		}
	}
	for (enum suspicion suspicion = 0; suspicion < SUSPECT_NONE; suspicion++) {
		size_t count = 0;

		each_subject(subject, doctor) {
			if (suspicion_of(subject) == suspicion) {
				subject->origin = queue[count++] = subject;
				subject->link = subject->wants;
			}
		}
		search_back(queue, count);
	}
	each_subject(subject, doctor)
		if (!subject->origin)
			find_circle(subject, queue);
	free(queue);
}
