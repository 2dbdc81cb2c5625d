/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wakes the progress thread early, if it would sleep past some work. */

#include "wakeup.h"

#include "process.h"

static uint64_t wakes_at;

void soft_wakeup_set(uint64_t time)
{
	wakes_at = time;
}

void soft_wakeup_by(uint64_t time)
{
	if (time + SOFT_MIN_SLEEP < wakes_at) {
		wakes_at = time;
		soft_process_wake(soft.shm);
	}
}
