/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a trace's events in order of time, on several threads. */

#ifndef COMMANDS_PARALLEL_PRINT_H
#define COMMANDS_PARALLEL_PRINT_H

#include "filter/filter.h"

/* How to print one event. Each thread calls `open` for a state of its own. */
struct event_printer {
	void *(*open)(const struct ctf_trace *trace, const void *arg);
	/* `previous` is the time of the event before, or CTF_NO_TIME. */
	void (*print)(void *state, const struct ctf_event *event, int64_t previous,
		      struct buffer *out);
	void (*close)(void *state);
	const void *arg;
};

void parallel_print_events(struct ctf_reading *reading, const struct filter *filter,
			   const struct event_printer *printer);

#endif /* COMMANDS_PARALLEL_PRINT_H */
