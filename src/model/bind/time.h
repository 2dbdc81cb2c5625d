/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Times in the model: nanoseconds, on a host's own clock or on the aligned clock of all hosts. */

#ifndef BIND_TIME_H
#define BIND_TIME_H

#include "ctf/value.h"

#define NO_TIME CTF_NO_TIME

/* Times from a trace are clamped to this, so that the sum of a few cannot overflow. */
#define TIME_MAX (INT64_C(1) << 62)

struct span {
	int64_t begin, end;
};

/* A host's time t is t + offset + drift * (t - at) on the aligned clock. model/clock fits these. */
struct host_clock {
	int64_t at, offset;
	double drift;
};

static inline int64_t time_clamp(int64_t time)
{
	return time < 0 ? 0 : time > TIME_MAX ? TIME_MAX : time;
}

/* Converts from the host's clock to the aligned clock. */
static inline int64_t clock_align(const struct host_clock *clock, int64_t time)
{
	time = time_clamp(time);
	if (clock->drift != 0)
		time += (int64_t)(clock->drift * (double)(time - clock->at));
	return time_clamp(time + clock->offset);
}

/* The inverse of clock_align(). */
static inline int64_t clock_unalign(const struct host_clock *clock, int64_t time)
{
	time = time_clamp(time_clamp(time) - clock->offset);
	return time_clamp(
		time - (int64_t)(clock->drift / (1 + clock->drift) * (double)(time - clock->at)));
}

#endif /* BIND_TIME_H */
