/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each thread takes the next task from an atomic counter. The calling thread is worker 0. */

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/memory.h"

struct tasks {
	void (*run)(void *arg, size_t task, unsigned int worker);
	void *arg;
	size_t count;
	atomic_size_t next;
	atomic_uint workers;
};

static void run_tasks(struct tasks *tasks, unsigned int worker)
{
	for (size_t task; (task = tasks->next++) < tasks->count;)
		tasks->run(tasks->arg, task, worker);
}

static void *run_worker(void *arg)
{
	struct tasks *tasks = arg;

	run_tasks(tasks, ++tasks->workers);
	return NULL;
}

void parallel_run(unsigned int threads, size_t count,
		  void (*run)(void *arg, size_t task, unsigned int worker), void *arg)
{
	struct tasks tasks = { .run = run, .arg = arg, .count = count };
	pthread_t *helpers = memory_resize(NULL, threads, sizeof(*helpers));
	unsigned int started = 0;

	for (size_t i = 1; i < MIN(threads, count); i++)
		started += !pthread_create(&helpers[started], NULL, run_worker, &tasks);
	run_tasks(&tasks, 0);
	while (started)
		pthread_join(helpers[--started], NULL);
	free(helpers);
}
