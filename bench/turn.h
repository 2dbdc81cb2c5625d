/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The protocol between the overhead benchmark's driver and its jobs. */

#ifndef BENCH_TURN_H
#define BENCH_TURN_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUND_TRIPS 200

/*
 * Untimed round trips at the start of each turn, since other jobs have used the caches meanwhile.
 */
#define WARM_UP_TRIPS 50

/*
 * Each job has a directory with three named pipes. A byte on `go0` and on `go1` starts a turn in
 * ranks 0 and 1. Rank 0 replies on `elapsed` with the turn's duration in ns, as a uint64_t. A job
 * of one rank has no `go1`, for which this returns -1.
 */
static inline int open_pipe(const char *directory, const char *name, int mode)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	fd = open(path, mode);
	if (fd < 0 && errno != ENOENT)
		err(1, "%s", path);
	return fd;
}

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static inline int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Sorts the values in place. */
static inline double median(double *values, int count)
{
	qsort(values, count, sizeof(*values), compare);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif /* BENCH_TURN_H */
