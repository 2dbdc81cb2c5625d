/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What each process still wanted at its end, of whom, and whether it was waiting for that. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/rank_state.h"
#include "base/compare.h"

static struct wait_edge *add(struct doctor *doctor, struct rank_state *subject, const struct op *op)
{
	struct wait_edge *want = arena_push(&doctor->arena, subject->wants, subject->want_count);
	const struct endpoint *peer = op->peer;

	if (!peer && op->kind == OP_RECV && !op->endpoint->has_untraced_peers)
		peer = job_endpoint(doctor->job, op->endpoint->only_sender);
	*want = (struct wait_edge){ op, subject, .peer = subject_at(doctor, peer) };
	return want;
}

static bool is_for_anyone(const struct op *op)
{
	return op->kind == OP_RECV && !op->peer && !(op->flags & FLAG_TAGGED);
}

static bool has_ended_well(const struct rank_state *subject)
{
	return subject->has_finished && !was_given_up(subject);
}

/*
 * Counters show no rounds, but how many calls came later. Nor do they show whether a process that
 * ended well had polled all along, or just once more before it closed.
 */
static bool is_overtaken(const struct doctor *doctor, const struct rank_state *subject,
			 const struct ep_stats *doings, const struct op *op)
{
	uint32_t later = doings->counted.calls - op->number;

	/* Any other call would have ended a loop of peeks. */
	if (op->flags & FLAG_PEEK)
		return has_ended_well(subject);
	if (!doctor->is_counted)
		return has_rounds_since(doings, has_ended_well(subject) ? 2 : REPEATS, op->begin);
	/* The number has 32 bits, and may be a little ahead of the count. */
	return has_ended_well(subject) || (later >= RARE && later < UINT32_MAX - RARE);
}

/*
 * It takes many messages, is one of a pool, or has been overtaken again and again. Where all has
 * ended well, one round after its own shows that.
 */
static bool is_in_advance(const struct doctor *doctor, const struct rank_state *subject,
			  const struct ep_stats *doings, const struct op *op, size_t pool)
{
	return op->kind == OP_RECV &&
	       (op->flags & FLAG_MULTI_RECV || (is_for_anyone(op) && pool >= REPEATS) ||
		is_overtaken(doctor, subject, doings, op));
}

static void add_peeks(struct doctor *doctor, struct rank_state *subject,
		      const struct ep_stats *doings)
{
	/* With more sources than there are entries, to name some would hide the others. */
	bool has_more = doings->peek_count == PEEKS_MAX && !doings->peeks[PEEKS_MAX - 1].peer;

	for (size_t i = has_more ? PEEKS_MAX - 1 : 0; i < doings->peek_count; i++) {
		const struct op *peek = &doings->peeks[i];

		if (peek->begin != NO_TIME &&
		    MIN(peek->end, subject->end) - MAX(peek->begin, subject->activity->last_op) >=
			    doctor->stuck)
			add(doctor, subject, peek)->is_summed = doings->sums_peeks;
	}
}

static void add_open(struct doctor *doctor, struct rank_state *subject,
		     const struct ep_stats *doings)
{
	size_t pool = 0, listed = 0;

	for_each(op, doings->open, doings->open_count) {
		pool += is_for_anyone(op);
		listed += op->kind == OP_RECV;
	}
	/* Those that counters do not list are taken to be like those that they do. */
	if (pool && doings->counted.pending_receives > listed)
		pool += doings->counted.pending_receives - listed;
	for_each(op, doings->open, doings->open_count)
		add(doctor, subject, op)->is_in_advance =
			is_in_advance(doctor, subject, doings, op, pool);
	if (!has_ended_well(subject))
		add_peeks(doctor, subject, doings);
}

static void add_spin(struct doctor *doctor, struct rank_state *subject,
		     const struct pair_stats *account)
{
	const struct rank_state *peer = subject_of(doctor, account->other);
	const struct pair_event *spin = &account->worst;
	struct op *op;

	if (account->kind != PAIR_SPIN || !is_stuck_spin(doctor, subject, spin) ||
	    !subject->endpoint_count)
		return;
	op = arena_new(&doctor->arena, struct op);
	*op = (struct op){ .endpoint = subject->endpoints[0],
			   .peer = peer && peer->endpoint_count ? peer->endpoints[0] : NULL,
			   .bytes = NO_SIZE,
			   .begin = spin->time,
			   .kind = spin->op_kind };
	add(doctor, subject, op)->is_spin = true;
	subject->waited = spin_length(subject, spin);
	subject->is_idle = true;
	subject->polling = POLLS;
}

static int by_urgency(const void *left, const void *right)
{
	const struct wait_edge *a = left, *b = right;

	if (a->is_in_advance != b->is_in_advance)
		return a->is_in_advance - b->is_in_advance;
	if (a->op->begin != b->op->begin)
		return a->op->begin > b->op->begin ? -1 : 1;
	return COMPARE(b->op->number, a->op->number);
}

/* A long message takes its time, and is not stuck while its packets move. */
static bool is_transferring(const struct doctor *doctor, const struct rank_state *subject)
{
	if (subject->activity->last_packet == NO_TIME ||
	    subject->end - subject->activity->last_packet >= doctor->stuck)
		return false;
	for_each(want, subject->wants, subject->want_count)
		if (!want->is_in_advance && want->op->bytes > LONG_MESSAGE && !want->is_spin)
			return true;
	return false;
}

void wants_find(struct doctor *doctor)
{
	each_subject(subject, doctor) {
		for_each(endpoint, subject->endpoints, subject->endpoint_count)
			add_open(doctor, subject, &doctor->evidence.doings[(*endpoint)->number]);
		for_each(account, subject->accounts, subject->account_count)
			add_spin(doctor, subject, *account);
		if (!subject->want_count)
			continue;
		qsort(subject->wants, subject->want_count, sizeof(struct wait_edge), by_urgency);
		subject->waits = subject->is_idle && !is_transferring(doctor, subject) &&
				 (!subject->wants->is_in_advance || was_given_up(subject));
	}
}
