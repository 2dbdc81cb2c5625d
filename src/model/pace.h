/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What a process does between its calls and its completions. A stretch that ends with a call was
 * its own time: a pause. One that ends with a completion was spent waiting, except while it was
 * plainly not polling.
 */

#ifndef MODEL_PACE_H
#define MODEL_PACE_H

#include "model/job.h"

/* The shortest pause that counts, which is also the shortest gap that an event tells of. */
#define PAUSE_NS 100000
/* Longer than a scheduler keeps a thread waiting. A shorter gap amid polls counts as polling. */
#define ABSENCE_NS 50000000

struct span {
	int64_t begin, end;
};

/* A time is NO_TIME until there has been such a thing. */
struct pace {
	/* Its first call; its latest call or completion. A peek that finds nothing is neither. */
	int64_t first, active;
	/* The later of `active` and the end of `pause`. */
	int64_t quiet;
	/* The latest. The one before its first call has no beginning. */
	struct span pause;
	/* The longest gap between polls since `active`. */
	int64_t longest_gap;
	/* The latest packet that left or came. */
	int64_t moved;
	/* The latest poll that an event shows, and until when others may have followed unseen. */
	int64_t polled, may_have_polled;
	/* Its latest event of any kind; the latest closing of an endpoint. */
	int64_t seen, closed;
	uint32_t closed_endpoints, peers;
	/* It makes blocking reads, which no event tells from a gap while they last. */
	bool blocks;

	/* The time after a size limit of which the trace lacks its operations. */
	int64_t unrecorded;

	/* These are sums, within the range of time that was asked for. */
	uint64_t calls, pauses;
	/* Of `paused`, `absent` is in pauses of ABSENCE_NS or more. */
	int64_t paused, absent, waited, longest_wait;
};

void pace_start(struct pace *pace);
/* Nothing is known of it from here until its next event. */
void pace_forget(struct pace *pace);
/* With `counts`, each adds to the sums. */
void pace_pause(struct pace *pace, int64_t begin, int64_t end, bool counts);
void pace_gap(struct pace *pace, struct span gap, bool counts);
/* Polls have found nothing for `duration`. */
void pace_idle(struct pace *pace, int64_t now, int64_t duration);

/* The most time from a report of a wait that has lasted for `duration` to the next report. */
int64_t pace_report_step(int64_t duration);

/* Whatever came before is not known, or has been accounted for. */
static inline void pace_resume(struct pace *pace, int64_t now)
{
	pace->active = pace->quiet = now;
	pace->longest_gap = 0;
}

static inline void pace_call(struct pace *pace, int64_t begin, int64_t returned, bool counts)
{
	if (pace->active == NO_TIME)
		pace->pause = (struct span){ NO_TIME, begin };
	else if (begin - pace->quiet >= PAUSE_NS)
		pace_pause(pace, pace->quiet, begin, counts);
	if (pace->first == NO_TIME)
		pace->first = begin;
	pace->calls += counts;
	pace_resume(pace, returned);
}

/* A completion, or the end of a spin. */
static inline void pace_wake(struct pace *pace, int64_t now, bool counts)
{
	if (counts && pace->quiet != NO_TIME && now > pace->quiet) {
		pace->waited += now - pace->quiet;
		if (now - pace->quiet > pace->longest_wait)
			pace->longest_wait = now - pace->quiet;
	}
	if (pace->may_have_polled > now)
		pace->may_have_polled = now;
	pace_resume(pace, now);
}

#endif /* MODEL_PACE_H */
