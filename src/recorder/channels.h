/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which events go into which channel. */

#ifndef RECORDER_CHANNELS_H
#define RECORDER_CHANNELS_H

#include "recorder/session.h"

/* The job's traffic. It alone is filtered, and turned on and off. */
#define CHANNEL_EVENTS "events"
/* What the traffic refers to. No flood of traffic can push it out. */
#define CHANNEL_SETUP "setup"
/* In flight: what may be too much to sit beside set-up for days, and is too rare to lose. */
#define CHANNEL_RARE "rare"
/* Counters. Only the recorder writes here, so it can wait for room and lose nothing. */
#define CHANNEL_COUNTS "counts"
/* In a session of its own, beside each snapshot. */
#define CHANNEL_SIDE "state"

bool channels_add(struct session *session, const struct settings *settings,
		  const struct buffers *buffers, struct problem *problem);
/* For the session that keeps the counters beside a flight recorder. */
bool channels_add_totals(struct session *session, const struct buffers *buffers,
			 struct problem *problem);
bool channels_add_side(struct session *session, struct ring ring, struct problem *problem);

#endif /* RECORDER_CHANNELS_H */
