/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What a process does between its calls and its completions. A stretch that ends with a call was
 * its own time: a pause. One that ends with a completion was spent waiting, except while it was
 * plainly not polling.
 */

#ifndef SINK_ACTIVITY_H
#define SINK_ACTIVITY_H

#include "model/topology/job.h"

/* The shortest pause that counts, which is also the shortest gap that an event tells of. */
#define PAUSE_NS 100000
/* Longer than a scheduler keeps a thread waiting. A shorter gap amid polls counts as polling. */
#define LONG_PAUSE_NS 50000000

/* A time is NO_TIME until there has been such a thing. */
struct activity {
	/* Its first call; its latest call or completion. A peek that finds nothing is neither. */
	int64_t first_call, last_op;
	/* The later of `active` and the end of `pause`. */
	int64_t waiting_since;
	/* The latest. The one before its first call has no beginning. */
	struct span last_pause;
	/* The longest gap between polls since `active`. */
	int64_t longest_gap;
	/* The latest packet that left or came. */
	int64_t last_packet;
	/* The latest poll that an event shows, and until when others may have followed unseen. */
	int64_t last_poll, may_poll_until;
	/* Its latest event of any kind; the latest closing of an endpoint. */
	int64_t last_event, last_close;
	uint32_t closed_endpoints, peers;
	/* It makes blocking reads, which no event tells from a gap while they last. */
	bool uses_blocking_reads;

	/* The time after a size limit of which the trace lacks its operations. */
	int64_t unrecorded_ns;

	/* These are sums, within the range of time that was asked for. */
	uint64_t calls, pauses;
	/* Of `paused`, `absent` is in pauses of LONG_PAUSE_NS or more. */
	int64_t paused_ns, long_paused_ns, waited_ns, longest_wait;
};

void activity_start(struct activity *activity);
/* Nothing is known of it from here until its next event. */
void activity_forget(struct activity *activity);
/* With `counts`, each adds to the sums. */
void activity_pause(struct activity *activity, int64_t begin, int64_t end, bool is_in_range);
void activity_gap(struct activity *activity, struct span gap, bool is_in_range);
/* Polls have found nothing for `duration`. */
void activity_idle(struct activity *activity, int64_t now, int64_t duration);

/* The most time from a report of a wait that has lasted for `duration` to the next report. */
int64_t activity_report_step(int64_t duration);

/* Whatever came before is not known, or has been accounted for. */
static inline void activity_resume(struct activity *activity, int64_t now)
{
	activity->last_op = activity->waiting_since = now;
	activity->longest_gap = 0;
}

static inline void activity_call(struct activity *activity, int64_t begin, int64_t returned,
				 bool is_in_range)
{
	if (activity->last_op == NO_TIME)
		activity->last_pause = (struct span){ NO_TIME, begin };
	else if (begin - activity->waiting_since >= PAUSE_NS)
		activity_pause(activity, activity->waiting_since, begin, is_in_range);
	if (activity->first_call == NO_TIME)
		activity->first_call = begin;
	activity->calls += is_in_range;
	activity_resume(activity, returned);
}

/* A completion, or the end of a spin. */
static inline void activity_completion(struct activity *activity, int64_t now, bool is_in_range)
{
	if (is_in_range && activity->waiting_since != NO_TIME && now > activity->waiting_since) {
		activity->waited_ns += now - activity->waiting_since;
		if (now - activity->waiting_since > activity->longest_wait)
			activity->longest_wait = now - activity->waiting_since;
	}
	if (activity->may_poll_until > now)
		activity->may_poll_until = now;
	activity_resume(activity, now);
}

#endif /* SINK_ACTIVITY_H */
