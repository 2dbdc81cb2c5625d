/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the doctor's examinations share. They run in the order in which they are declared here. */

#ifndef DOCTOR_RANK_STATE_H
#define DOCTOR_RANK_STATE_H

#include <inttypes.h>
#include <sys/param.h>

#include "analysis/doctor/doctor.h"
#include "analysis/doctor/evidence.h"

/* An operation that was open at its process's end. */
struct wait_edge {
	const struct op *op;
	/* `peer` is who would have to act, or NULL if that is not known. */
	struct rank_state *owner, *peer;
	/* The next that the same peer would have to act on. */
	struct wait_edge *next;
	/* The operation names no peer, so `peer` is a guess. */
	bool is_guessed;
	/* A receive that was posted for whatever may come. */
	bool is_in_advance;
	/* It stands for a call that is refused over and over. */
	bool is_spin;
	/* It stands for peeks that efa:wait_peek sums up. */
	bool is_summed;
};

enum polling {
	POLLING_UNKNOWN,
	POLLS,
	AWAY,
};

/* One process. */
struct rank_state {
	const struct process *process;
	const struct activity *activity;
	const struct endpoint **endpoints;
	const struct pair_stats **accounts;
	size_t endpoint_count, account_count;

	/* Until when the trace knows of it. */
	int64_t end;
	/* It left then: in good order; by a fault of its own; with all of its host's trace. */
	bool has_left, has_finished, has_crashed, has_vanished;
	enum polling polling;
	/* The latest first, and those in advance last. */
	struct wait_edge *wants;
	size_t want_count;
	/* It has looked for a completion in vain for `waited`; that was for one of its wants. */
	bool is_idle, waits;
	int64_t waited;
	/* The wants of those that wait for it. */
	struct wait_edge *awaited_by;

	/* Its chain of waiting begins with `link`, and ends `depth` steps later. */
	const struct wait_edge *link;
	struct rank_state *origin;
	unsigned int depth;
	bool is_in_circle;
	/* Of an origin: those whose chains end at it, and the longest of those. */
	size_t followers;
	const struct rank_state *farthest;

	/* A finding tells what failed under it, and whose fault that is. */
	enum finding_cause blame;
	/* One tells that it left too soon; holds others up; is slow. */
	bool is_missed, is_blamed, is_straggler;
	/* It spun before a peer's handshake had come. */
	bool awaited_handshake;
	/* The receive that a message just failed to match. */
	const struct wait_edge *mismatched;
};

struct doctor {
	const struct model *model;
	const struct job *job;
	struct evidence evidence;
	/* That is of counters, and not of events. */
	bool is_counted;
	/* By kind: a finding of less gravity than this is left to the other evidence. */
	uint8_t least_gravity[FINDING_KINDS];
	/* In the order of process_compare(); by process.number. */
	struct rank_state *subjects, **by_number;
	size_t count;
	/* The first to end badly while others went on, or NULL. */
	struct rank_state *first_dead;
	/* STUCK_NS, or less for a snapshot that a shorter --stall has saved. */
	int64_t stuck;
	/* The median of what like processes paused for, or 0 if there are too few. */
	int64_t usual_pause;
	struct diagnosis *diagnosis;
	struct arena arena;
};

#define each_subject(subject, doctor) for_each(subject, (doctor)->subjects, (doctor)->count)

/* Returns NULL for NULL, and for one that the setup events lack. */
static inline struct rank_state *subject_of(const struct doctor *doctor,
					    const struct process *process)
{
	return process ? doctor->by_number[process->number] : NULL;
}

static inline struct rank_state *subject_at(const struct doctor *doctor,
					    const struct endpoint *endpoint)
{
	return endpoint ? subject_of(doctor, process_of(endpoint)) : NULL;
}

static inline bool shows_polling(const struct doctor *doctor)
{
	return doctor->is_counted || doctor->job->enabled.idle_polls;
}

static inline int64_t aligned(const struct doctor *doctor, const struct host *host, int64_t time)
{
	return clock_align(&doctor->model->clocks.each[host->number], time);
}

static inline int64_t age_of(const struct wait_edge *want)
{
	return want->op->begin == NO_TIME ? want->owner->waited :
					    MAX(want->owner->end - want->op->begin, 0);
}

/* Of one that never ended. It is told of whenever its length has doubled. */
static inline int64_t spin_length(const struct rank_state *subject, const struct pair_event *spin)
{
	int64_t at_most = subject->end - spin->time;

	return spin->is_ongoing && at_most / 2 <= spin->duration + BRIEF_NS ? at_most :
									      spin->duration;
}

static inline bool is_stuck_spin(const struct doctor *doctor, const struct rank_state *subject,
				 const struct pair_event *spin)
{
	return spin->is_unresolved && spin_length(subject, spin) >= doctor->stuck;
}

/* A receive that it posted after then has succeeded, so what failed then has not stopped it. */
static inline bool has_gone_on(const struct doctor *doctor, const struct rank_state *subject,
			       int64_t time)
{
	for_each(endpoint, subject->endpoints, subject->endpoint_count)
		if (doctor->evidence.doings[(*endpoint)->number].served > time)
			return true;
	return false;
}

/* Someone, or the recorder, took the job for hung. */
static inline bool was_given_up(const struct rank_state *subject)
{
	return (subject->has_left && !subject->has_finished) ||
	       subject->process->host->has_stalled || subject->process->host->was_signalled;
}

static inline bool is_mpi_collective(const struct process *process, uint64_t tag)
{
	return tag_info_of(process, tag).is_collective;
}

static inline bool is_mpi_acknowledgement(const struct op *op)
{
	return op->kind == OP_RECV && tag_info_of(process_of(op->endpoint), op->tag).is_ssend_ack;
}

static inline bool is_in_collective(const struct rank_state *subject)
{
	const struct op *op = subject->waits ? subject->wants->op : NULL;

	return op && op->flags & FLAG_TAGGED && is_mpi_collective(subject->process, op->tag);
}

static inline bool is_efa(const struct endpoint *endpoint)
{
	return !strcmp(endpoint->domain->provider, "efa");
}

/* Rare short pauses are the scheduler's doing. */
static inline bool pauses_regularly(const struct rank_state *subject)
{
	const struct activity *activity = subject->activity;

	return activity->pauses >= REPEATS &&
	       activity->pauses * RARE * MAX(activity->peers, 1) >= activity->calls;
}

/* Any process may wait long once, as for the others to start. */
static inline int64_t usual_waits(const struct rank_state *subject)
{
	return subject->activity->waited_ns - subject->activity->longest_wait;
}

/* Sorts them. Returns 0 for none. */
int64_t low_median(int64_t *values, size_t count);

bool has_outlived(const struct rank_state *other, const struct rank_state *gone);

/* These fill in the subjects. */
void standing_find(struct doctor *doctor);
void wants_find(struct doctor *doctor);
void chains_follow(struct doctor *doctor);

/* These add findings, and may note on a subject what a later one should know. */
void examine_setup(struct doctor *doctor);
void examine_failures(struct doctor *doctor);
void examine_pressure(struct doctor *doctor);
void examine_batches(struct doctor *doctor);
void examine_mail(struct doctor *doctor);
void examine_exits(struct doctor *doctor);
void examine_waits(struct doctor *doctor);
void examine_stragglers(struct doctor *doctor);
void examine_lateness(struct doctor *doctor);
void examine_cards(struct doctor *doctor);
void examine_laggards(struct doctor *doctor);
void examine_balance(struct doctor *doctor);
void examine_trace(struct doctor *doctor);

#endif /* DOCTOR_RANK_STATE_H */
