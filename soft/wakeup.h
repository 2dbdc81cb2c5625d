/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The time at which the progress thread next wakes. Call these with the process lock held. */

#ifndef SOFT_WAKEUP_H
#define SOFT_WAKEUP_H

#include "base.h"

/*
 * The thread plans a shorter sleep only to poll doorbells. That leaves short waits to an
 * application that polls.
 */
#define SOFT_MIN_SLEEP (100 * SOFT_US)

/* For the progress thread: records that it is about to sleep until `time`. */
void soft_wakeup_set(uint64_t time);

/* Makes sure that the progress thread runs at `time`, or at most SOFT_MIN_SLEEP later. */
void soft_wakeup_by(uint64_t time);

#endif /* SOFT_WAKEUP_H */
