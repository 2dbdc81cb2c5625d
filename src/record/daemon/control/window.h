/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the recording of traffic on after --delay, and off for good after --duration. */

#ifndef RECORD_DAEMON_CONTROL_WINDOW_H
#define RECORD_DAEMON_CONTROL_WINDOW_H

#include "record/daemon/recording/recording.h"

struct traffic_window {
	struct recording *recording;
	enum {
		WINDOW_WAITING,
		WINDOW_OPEN,
		WINDOW_CLOSED
	} state;
	/* When to open or close next, by clock_now(); UINT64_MAX for never. */
	uint64_t change_at;
};

void window_start(struct traffic_window *window, struct recording *recording, uint64_t now);
void window_tick(struct traffic_window *window, uint64_t now);

/* Turns traffic off for good. `reason` goes into efa:record_window. */
void window_close(struct traffic_window *window, const char *reason);

#endif /* RECORD_DAEMON_CONTROL_WINDOW_H */
