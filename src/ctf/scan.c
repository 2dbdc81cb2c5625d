/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands out packets, so that even one stream keeps every thread busy. */

#include "config.h"

#include "ctf/scan.h"

#include <pthread.h>

#include "base/parallel.h"

/* Small enough to stay in a core's own cache between the kernel's copy and our look. */
#define STRIDE (128 << 10)

struct scan {
	struct ctf_reading *reading;
	void (*visit)(struct ctf_cursor *cursor, void *part);
	char *parts;
	size_t part_size;
	pthread_mutex_t lock;
	/* Under the lock. */
	struct ctf_walker walker;
	size_t streams_begun;
};

/* Where a packet needs the clock of the one before it, `rest` gets the whole stream. */
static bool take_packet(struct scan *scan, struct ctf_packet *packet, struct ctf_walker *rest)
{
	const struct ctf_trace *trace = scan->reading->trace;
	struct ctf_walker *walker = &scan->walker;
	bool found;

	pthread_mutex_lock(&scan->lock);
	while (!(found = walker->stream && ctf_walker_next(walker, packet)) &&
	       scan->streams_begun < trace->stream_count) {
		ctf_window_free(&walker->window);
		*walker = (struct ctf_walker){ .reading = scan->reading,
					       .stream = &trace->streams[scan->streams_begun++] };
	}
	if (found && !packet->stands_alone) {
		*rest = *walker;
		*walker = (struct ctf_walker){ 0 };
	}
	pthread_mutex_unlock(&scan->lock);
	return found;
}

static void work(void *arg, size_t task, unsigned int worker)
{
	struct scan *scan = arg;
	struct ctf_cursor cursor = { .reading = scan->reading, .stride = STRIDE };
	struct ctf_walker rest = { 0 };
	struct ctf_packet packet;

	(void)task;
	while (take_packet(scan, &packet, &rest)) {
		cursor.event.window.roles.values[CTF_CLOCK] = 0;
		do {
			ctf_cursor_enter(&cursor, &packet);
			scan->visit(&cursor, scan->parts + worker * scan->part_size);
		} while (rest.stream && ctf_walker_next(&rest, &packet));
		ctf_window_free(&rest.window);
		rest = (struct ctf_walker){ 0 };
	}
	ctf_cursor_free(&cursor);
}

void ctf_scan(struct ctf_reading *reading, void (*visit)(struct ctf_cursor *cursor, void *part),
	      void *parts, size_t part_size)
{
	struct scan scan = { reading, visit, parts, part_size, .lock = PTHREAD_MUTEX_INITIALIZER };

	parallel_run(reading->threads, reading->threads, work, &scan);
	ctf_window_free(&scan.walker.window);
}
