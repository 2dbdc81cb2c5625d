/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A thread of its own draws the line, so that the readers only count bytes. */

#include "config.h"

#include "cli/progress.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define FIRST_AFTER SECOND
#define INTERVAL (200 * MILLISECOND)

/* It is global, since there is one terminal. The lock protects all members. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t stopped;
	const struct ctf_reading *reading;
	pthread_t thread;
	bool shown;
} line = { .lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER };

static void *draw(void *unused)
{
	(void)unused;
	pthread_mutex_lock(&line.lock);
	for (uint64_t wait = FIRST_AFTER; line.reading; wait = INTERVAL) {
		struct timespec until = timespec_from_ns(clock_read(CLOCK_REALTIME) + wait);

		if (!pthread_cond_timedwait(&line.stopped, &line.lock, &until) || !line.reading)
			continue;
		fprintf(stderr, "\refa-trace: read %s of %s\033[K",
			text_size(line.reading->bytes_done).text,
			text_size(line.reading->trace->bytes).text);
		line.shown = true;
	}
	pthread_mutex_unlock(&line.lock);
	return NULL;
}

void progress_start(const struct ctf_reading *reading)
{
	line.reading = isatty(STDERR_FILENO) ? reading : NULL;
	if (line.reading && pthread_create(&line.thread, NULL, draw, NULL))
		line.reading = NULL;
}

void progress_pause(void)
{
	pthread_mutex_lock(&line.lock);
	if (line.shown)
		fputs("\r\033[K", stderr);
	line.shown = false;
}

void progress_resume(void)
{
	pthread_mutex_unlock(&line.lock);
}

void progress_stop(void)
{
	bool running;

	progress_pause();
	running = line.reading;
	line.reading = NULL;
	pthread_cond_signal(&line.stopped);
	progress_resume();
	if (running)
		pthread_join(line.thread, NULL);
}
