/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the POSIX clocks, and sleeps. All times are in ns. */

#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){ ns / SECOND, ns % SECOND };
}

static inline void clock_sleep(uint64_t ns)
{
	struct timespec duration = timespec_from_ns(ns);

	nanosleep(&duration, NULL);
}

#endif /* BASE_CLOCK_H */
