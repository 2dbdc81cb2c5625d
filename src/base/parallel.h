/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs numbered tasks on several threads. */

#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <stddef.h>

/* Padding against false sharing. Processors prefetch 64-byte cache lines in pairs. */
#define CACHE_LINE 128

/*
 * Runs tasks 0 to `count` - 1, and waits for them. `worker` numbers the thread that runs the task,
 * and is below `threads`. If a thread cannot be created, the others run its tasks.
 */
void parallel_run(unsigned int threads, size_t count,
		  void (*run)(void *arg, size_t task, unsigned int worker), void *arg);

#endif /* BASE_PARALLEL_H */
