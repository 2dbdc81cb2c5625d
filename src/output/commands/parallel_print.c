/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Merging an event costs a tenth of printing it. So every thread merges the whole trace,
 * prints only each n-th block of events, and waits for its turn to write that.
 */

#include "config.h"

#include "output/commands/parallel_print.h"

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "ctf/merge.h"

#define BLOCK_EVENTS 2048
/* A block with more bytes than this is written in several parts. */
#define BLOCK_BYTES (2 << 20)

/* With more threads than this, merging would be most of each thread's work. */
#define THREADS_MAX 8
/* The most streams that all threads together may have open, since each takes memory. */
#define STREAMS_MAX 20000

struct parallel_print {
	const struct filter *filter;
	const struct event_printer *printer;
	unsigned int threads;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	/*
	 * Under the lock: the block that may be written now, and the first that will never be
	 * written.
	 */
	uint64_t turn, end;
};

struct print_worker {
	struct parallel_print *shared;
	struct ctf_reading *reading, own_reading;
	/* The number of the next block that this thread writes. */
	uint64_t block;
	struct buffer out;
	pthread_t thread;
};

/*
 * Waits for the block's turn. All threads see the same events unless a file changes meanwhile, and
 * `end` keeps them from waiting for ever even then.
 */
static void write_block(struct print_worker *worker, bool is_complete)
{
	struct parallel_print *shared = worker->shared;

	pthread_mutex_lock(&shared->lock);
	while (shared->turn != worker->block && worker->block < shared->end)
		pthread_cond_wait(&shared->changed, &shared->lock);
	if (shared->turn == worker->block) {
		buffer_flush(&worker->out);
		shared->turn += is_complete;
		pthread_cond_broadcast(&shared->changed);
	}
	pthread_mutex_unlock(&shared->lock);
	worker->out.len = 0;
	worker->block += is_complete ? shared->threads : 0;
}

static void *run(void *arg)
{
	struct print_worker *worker = arg;
	struct parallel_print *shared = worker->shared;
	const struct event_printer *printer = shared->printer;
	struct ctf_merge *merge = ctf_merge_open_concurrent(worker->reading, shared->threads);
	void *state = printer->open(worker->reading->trace, printer->arg);
	int64_t previous = CTF_NO_TIME;
	uint64_t count = 0;

	for (const struct ctf_event *event; (event = filter_next(shared->filter, merge)); count++) {
		if (count / BLOCK_EVENTS == worker->block) {
			printer->print(state, event, previous, &worker->out);
			if ((count + 1) % BLOCK_EVENTS == 0 || worker->out.len > BLOCK_BYTES)
				write_block(worker, (count + 1) % BLOCK_EVENTS == 0);
		}
		previous = event->time == CTF_NO_TIME ? previous : event->time;
	}
	if (count / BLOCK_EVENTS == worker->block)
		write_block(worker, true);

	pthread_mutex_lock(&shared->lock);
	shared->end = MIN(shared->end, worker->block);
	pthread_cond_broadcast(&shared->changed);
	pthread_mutex_unlock(&shared->lock);
	printer->close(state);
	ctf_merge_close(merge);
	buffer_free(&worker->out);
	return NULL;
}

void parallel_print_events(struct ctf_reading *reading, const struct filter *filter,
			   const struct event_printer *printer)
{
	size_t affordable = MAX(STREAMS_MAX / MAX(reading->trace->stream_count, 1), 1);
	struct parallel_print shared = { filter,
					 printer,
					 MIN(MIN(reading->threads, THREADS_MAX), affordable),
					 PTHREAD_MUTEX_INITIALIZER,
					 PTHREAD_COND_INITIALIZER,
					 .end = UINT64_MAX };
	struct print_worker *workers[THREADS_MAX];

	/*
	 * Only the first worker's reading counts losses and progress. Each worker gets twice its
	 * size, so that no two share a cache line.
	 */
	for (unsigned int i = 0; i < shared.threads; i++) {
		workers[i] = memory_zalloc(2, sizeof(struct print_worker));
		*workers[i] = (struct print_worker){
			.shared = &shared,
			.reading = i ? &workers[i]->own_reading : reading,
			.own_reading = { reading->trace, reading->begin, reading->end,
					 reading->wanted, .threads = 1 },
			.block = i,
		};
		errno = pthread_create(&workers[i]->thread, NULL, run, workers[i]);
		if (errno)
			err(EXIT_FAILURE, "cannot start a thread (try a lower --threads)");
	}
	for (unsigned int i = 0; i < shared.threads; i++) {
		pthread_join(workers[i]->thread, NULL);
		free(workers[i]);
	}
}
