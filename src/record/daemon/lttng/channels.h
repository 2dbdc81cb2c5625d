/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The LTTng channels of each kind of session, and which events go into which.
 *
 * "Traffic" means the events of operations, waits and packets, and any that --event adds. "Setup"
 * means the efa:setup_* events, which describe the objects that traffic refers to.
 */

#ifndef RECORD_DAEMON_LTTNG_CHANNELS_H
#define RECORD_DAEMON_LTTNG_CHANNELS_H

#include "record/daemon/lttng/session.h"

/* Traffic. Only this channel is subject to --filter, and turned on and off. */
#define CHANNEL_EVENTS "events"
/* Setup. It has its own channel so that heavy traffic cannot displace it. */
#define CHANNEL_SETUP "setup"
/*
 * Only in a flight recorder: errors, efa:record_*, and the setup of addresses and registrations.
 * Over days these could displace the other setup, and they are too rare to lose among traffic.
 */
#define CHANNEL_RARE "rare"
/* Counters. Only the recorder writes here, so the channel can block and loses nothing. */
#define CHANNEL_COUNTS "counts"
/* The only channel of the temporary session that saves the job's state for a snapshot. */
#define CHANNEL_STATE "state"

/* What a session on disk stops recording as it outgrows the limit. Each includes those before. */
enum omitted_setup {
	OMIT_NOTHING,
	OMIT_REGISTRATIONS,
	OMIT_ADDRESSES,
	/* All setup events, and the counters. */
	OMIT_ALL,
};

/* May be called before the session starts, or while it runs. */
void channels_omit_setup(struct ust_session *session, enum omitted_setup omitted);

/* Each channels_add_*() configures one kind of session. This one writes every event to disk. */
bool channels_add_full(struct ust_session *session, const struct record_settings *settings,
		       const struct buffer_plan *buffers, struct errmsg *errmsg);

/* For a flight recorder. */
bool channels_add_flight(struct ust_session *session, const struct record_settings *settings,
			 const struct buffer_plan *buffers, struct errmsg *errmsg);

/* For a session that has only the counters, and the setup that they refer to. */
bool channels_add_counters_only(struct ust_session *session, const struct buffer_plan *buffers,
				struct errmsg *errmsg);
/* Adds efa:record_pending to a session with counters, for when no snapshot will have it. */
bool channels_add_pending(struct ust_session *session, struct errmsg *errmsg);

/*
 * Makes the processes give sequence numbers to their traffic events without writing them. Readers
 * can then count what is missing while the traffic channel is off.
 */
void channels_number_traffic(struct ust_session *session, const struct record_settings *settings,
			     bool on);

/* For the temporary session of a snapshot. */
bool channels_add_state(struct ust_session *session, struct ring_geometry ring,
			struct errmsg *errmsg);

#endif /* RECORD_DAEMON_LTTNG_CHANNELS_H */
