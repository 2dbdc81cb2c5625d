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
#define CHANNEL_SIDE "state"

/* What a session on disk does without, as its trace outgrows the limit. Each includes the one
 * before. */
enum cutback {
	CUTBACK_NONE,
	CUTBACK_REGISTRATIONS,
	CUTBACK_ADDRESSES,
	/* All setup events, and the counters. */
	CUTBACK_ALL,
};

/* Before the session starts, or while it runs. */
void channels_cut_back(struct session *session, enum cutback cutback);

/* For a session that writes all to disk. */
bool channels_add_full(struct session *session, const struct settings *settings,
		       const struct buffers *buffers, struct errmsg *errmsg);
bool channels_add_flight(struct session *session, const struct settings *settings,
			 const struct buffers *buffers, struct errmsg *errmsg);

/* For a session that has only the counters, and the setup that they refer to. */
bool channels_add_totals(struct session *session, const struct buffers *buffers,
			 struct errmsg *errmsg);
/* For such a session, if no snapshot will have the pending operations. */
bool channels_add_pending(struct session *session, struct errmsg *errmsg);

/*
 * Has the processes number their events of traffic without writing them, so that readers see what
 * is missing while the traffic's channel is off.
 */
void channels_count_traffic(struct session *session, const struct settings *settings, bool on);

bool channels_add_side(struct session *session, struct ring ring, struct errmsg *errmsg);

#endif /* RECORD_DAEMON_LTTNG_CHANNELS_H */
