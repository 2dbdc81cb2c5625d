/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The protocol between the overhead benchmark's driver and its jobs. */

#ifndef BENCH_TURN_H
#define BENCH_TURN_H

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define ROUND_TRIPS 200

/*
 * Untimed round trips at the start of each turn, since other jobs have used the caches meanwhile.
 */
#define WARM_UP_TRIPS 50

/*
 * Each job has a directory with three named pipes. A byte on `go0` and on `go1` starts a turn in
 * ranks 0 and 1. Rank 0 replies on `elapsed` with the turn's duration in ns, as a uint64_t.
 */
static inline int open_pipe(const char *directory, const char *name, int mode)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	fd = open(path, mode);
	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

#endif /* BENCH_TURN_H */
