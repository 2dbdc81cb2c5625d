/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which events go into which channel. */

#ifndef RECORD_DAEMON_LTTNG_CHANNELS_H
#define RECORD_DAEMON_LTTNG_CHANNELS_H

#include "record/daemon/lttng/session.h"

/* The job's traffic. It alone is filtered, and turned on and off. */
#define CHANNEL_EVENTS "events"
/* What the traffic refers to. No flood of traffic can push it out. */
#define CHANNEL_SETUP "setup"
/* In flight: what may be too much to sit beside setup for days, and is too rare to lose. */
#define CHANNEL_RARE "rare"
/* Counters. Only the recorder writes here, so it can wait for room and lose nothing. */
#define CHANNEL_COUNTS "counts"
/* In a session of its own, beside each snapshot. */
#define CHANNEL_STATE "state"

/* What a session on disk does without, as its trace outgrows the limit. Each includes the one
 * before. */
enum omitted_setup {
	OMIT_NOTHING,
	OMIT_REGISTRATIONS,
	OMIT_ADDRESSES,
	/* All setup events, and the counters. */
	OMIT_ALL,
};

/* Before the session starts, or while it runs. */
void channels_omit_setup(struct ust_session *session, enum omitted_setup omitted);

/* For a session that writes all to disk. */
bool channels_add_full(struct ust_session *session, const struct record_settings *settings,
		       const struct buffer_plan *buffers, struct errmsg *errmsg);
bool channels_add_flight(struct ust_session *session, const struct record_settings *settings,
			 const struct buffer_plan *buffers, struct errmsg *errmsg);

/* For a session that has only the counters, and the setup that they refer to. */
bool channels_add_counters_only(struct ust_session *session, const struct buffer_plan *buffers,
				struct errmsg *errmsg);
/* For such a session, if no snapshot will have the pending operations. */
bool channels_add_pending(struct ust_session *session, struct errmsg *errmsg);

/*
 * Has the processes number their events of traffic without writing them, so that readers see what
 * is missing while the traffic's channel is off.
 */
void channels_number_traffic(struct ust_session *session, const struct record_settings *settings,
			     bool on);

bool channels_add_state(struct ust_session *session, struct ring_geometry ring,
			struct errmsg *errmsg);

#endif /* RECORD_DAEMON_LTTNG_CHANNELS_H */
