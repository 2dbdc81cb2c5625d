/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Merging an event costs a tenth of printing it. So every thread merges the whole trace,
 * prints only each n-th block of events, and waits for its turn to write that.
 */

#include "config.h"

#include "output/relay.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "ctf/merge.h"

#define BLOCK_EVENTS 2048
/* A block of large events is written in parts. */
#define BLOCK_BYTES (2 << 20)

/* With more, merging is most of each one's work. */
#define THREADS_MAX 8
/* Of all threads together: each stream takes some memory in each. */
#define STREAMS_MAX 20000

struct relay {
	const struct filter *filter;
	const struct printer *printer;
	unsigned int threads;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	/* Under the lock: the block that may be written, and the first that never will be. */
	uint64_t turn, end;
};

struct runner {
	struct relay *relay;
	struct ctf_reading *reading, own_reading;
	/* The next that it writes. */
	uint64_t block;
	struct buffer out;
	pthread_t thread;
};

/* Threads see the same events, unless a file changes under them. Even then none waits for ever. */
static void write_block(struct runner *runner, bool whole)
{
	struct relay *relay = runner->relay;

	pthread_mutex_lock(&relay->lock);
	while (relay->turn != runner->block && runner->block < relay->end)
		pthread_cond_wait(&relay->changed, &relay->lock);
	if (relay->turn == runner->block) {
		buffer_flush(&runner->out);
		relay->turn += whole;
		pthread_cond_broadcast(&relay->changed);
	}
	pthread_mutex_unlock(&relay->lock);
	runner->out.len = 0;
	runner->block += whole ? relay->threads : 0;
}

static void *run(void *arg)
{
	struct runner *runner = arg;
	struct relay *relay = runner->relay;
	const struct printer *printer = relay->printer;
	struct ctf_merge *merge = ctf_merge_open_concurrent(runner->reading, relay->threads);
	void *state = printer->open(runner->reading->trace, printer->arg);
	int64_t previous = CTF_NO_TIME;
	uint64_t count = 0;

	for (const struct ctf_event *event; (event = filter_next(relay->filter, merge)); count++) {
		if (count / BLOCK_EVENTS == runner->block) {
			printer->print(state, event, previous, &runner->out);
			if ((count + 1) % BLOCK_EVENTS == 0 || runner->out.len > BLOCK_BYTES)
				write_block(runner, (count + 1) % BLOCK_EVENTS == 0);
		}
		previous = event->time == CTF_NO_TIME ? previous : event->time;
	}
	if (count / BLOCK_EVENTS == runner->block)
		write_block(runner, true);

	pthread_mutex_lock(&relay->lock);
	relay->end = MIN(relay->end, runner->block);
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	printer->close(state);
	ctf_merge_close(merge);
	buffer_free(&runner->out);
	return NULL;
}

void relay_print(struct ctf_reading *reading, const struct filter *filter,
		 const struct printer *printer)
{
	size_t affordable = MAX(STREAMS_MAX / MAX(reading->trace->stream_count, 1), 1);
	struct relay relay = { filter,
			       printer,
			       MIN(MIN(reading->threads, THREADS_MAX), affordable),
			       PTHREAD_MUTEX_INITIALIZER,
			       PTHREAD_COND_INITIALIZER,
			       .end = UINT64_MAX };
	struct runner *runners[THREADS_MAX];

	/* Only the first one's reading counts losses and progress. Each has memory apart from the
	 * others'. */
	for (unsigned int i = 0; i < relay.threads; i++) {
		runners[i] = memory_zalloc(2, sizeof(struct runner));
		*runners[i] = (struct runner){
			.relay = &relay,
			.reading = i ? &runners[i]->own_reading : reading,
			.own_reading = { reading->trace, reading->begin, reading->end,
					 reading->wanted, .threads = 1 },
			.block = i,
		};
		errno = pthread_create(&runners[i]->thread, NULL, run, runners[i]);
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread (try a lower --threads)");
	}
	for (unsigned int i = 0; i < relay.threads; i++) {
		pthread_join(runners[i]->thread, NULL);
		free(runners[i]);
	}
}
