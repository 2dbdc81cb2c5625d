/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the recording of traffic on after --delay, and off for good at the first limit. */

#ifndef RECORDER_WINDOW_H
#define RECORDER_WINDOW_H

#include "recorder/recording.h"

struct window {
	struct recording *recording;
	enum {
		WINDOW_WAITING,
		WINDOW_OPEN,
		WINDOW_CLOSED
	} state;
	/* When to open, or to close; UINT64_MAX for never. */
	uint64_t change_at;
	/* The bytes of the disk that are left to the job's own output. */
	uint64_t reserve;
	/* The node's trace has reached --max-size, or that reserve. */
	bool full;
};

void window_start(struct window *window, struct recording *recording, uint64_t now);
void window_tick(struct window *window, uint64_t now);

#endif /* RECORDER_WINDOW_H */
