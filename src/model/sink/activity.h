/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Divides a process's time into its own work and waiting for communication.
 *
 * The trace shows when a process calls libfabric to start an operation, and when it reads a
 * completion. The time from one such event to the next is classed by the event that ends it:
 *
 * - A "pause" ends with a call. The process was busy with something else, such as computing.
 * - "Waiting" ends with a completion. The process is assumed to have been polling for that.
 *
 * A "gap" is a time in which the process polled no CQ, as efa:wait_gap reports it. A gap that
 * directly follows a call or a completion, or is very long, is a pause too, and is not counted as
 * waiting.
 */

#ifndef SINK_ACTIVITY_H
#define SINK_ACTIVITY_H

#include "model/topology/job.h"

/* The shortest pause that counts. It is also the shortest gap that efa:wait_gap reports. */
#define PAUSE_NS 100000
/* More than a scheduler keeps a thread off its CPU. A shorter gap amid polls counts as waiting. */
#define LONG_PAUSE_NS 50000000

/* The activity of one process. Times are on the aligned clock, and NO_TIME until they are known. */
struct activity {
	/* When its first call began. */
	int64_t first_call;
	/* Its latest call or completion. A peek that finds nothing is neither. */
	int64_t last_op;
	/* When the current wait began: the later of `last_op` and the end of `last_pause`. */
	int64_t waiting_since;
	/* Its latest pause. The pause before its first call begins at NO_TIME. */
	struct span last_pause;
	/* The longest gap since `last_op`, in ns. */
	int64_t longest_gap;
	/* The latest poll that an event shows. */
	int64_t last_poll;
	/* Until this time, further polls may have followed without causing an event. */
	int64_t may_poll_until;
	/* When it last posted or polled a packet. */
	int64_t last_packet;
	/* Its latest event of any kind. */
	int64_t last_event;
	/* When it last closed an endpoint. */
	int64_t last_close;
	/* When its latest MPI call returned, if the totals of time below come from those calls. */
	int64_t last_return;

	/* Totals of the whole trace. */

	/* How many endpoints it has closed. */
	uint32_t closed_endpoints;
	/* How many peers its endpoints have dealt with, summed over the endpoints. */
	uint32_t peers;
	/* The time after a size limit for which the trace lacks its operations. */
	int64_t unrecorded_ns;
	/* It makes blocking reads, like fi_cq_sread(), which look like gaps while they last. */
	bool uses_blocking_reads;

	/* Totals within the user's range of time. */

	/* The number of calls. */
	uint64_t calls;
	/* The number of pauses. */
	uint64_t pauses;
	/* The time in all pauses. */
	int64_t paused_ns;
	/* The part of `paused_ns` that is in pauses of LONG_PAUSE_NS or more. */
	int64_t long_paused_ns;
	/* The longest single pause, in ns. */
	int64_t longest_pause;
	/* The time spent waiting. */
	int64_t waited_ns;
	/* The longest single wait, in ns. */
	int64_t longest_wait;
};

/* Initialises the activity. */
void activity_start(struct activity *activity);

/* After lost events: forgets what the process was doing, and keeps the totals. */
void activity_forget(struct activity *activity);

/* Records a pause. Here and below, the totals change only if `is_in_range`. */
void activity_pause(struct activity *activity, int64_t begin, int64_t end, bool is_in_range);

/* Copies the totals of pauses and waiting. */
void activity_copy_times(struct activity *activity, const struct activity *from);

/* Records a gap, which may be a pause. */
void activity_gap(struct activity *activity, struct span gap, bool is_in_range);

/* Records an efa:wait_idle: the process is polling, and has found nothing for `duration`. */
void activity_idle(struct activity *activity, int64_t now, int64_t duration);

/* After an efa:wait_idle or efa:wait_peek with `duration`: returns how soon the next one is due. */
int64_t activity_report_step(int64_t duration);

/* Starts a new interval at `now`. The time before it is not known, or has been accounted for. */
static inline void activity_resume(struct activity *activity, int64_t now)
{
	activity->last_op = activity->waiting_since = now;
	activity->longest_gap = 0;
}

/* Records a call. The time before it is a pause, if it is long enough. */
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

/* Records a completion, or the end of a run of -FI_EAGAIN. The time before it was spent waiting. */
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
