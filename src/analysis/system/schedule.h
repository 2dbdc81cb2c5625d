/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows the state of each task through context switches, wake-ups and system calls. */

#ifndef SYSTEM_SCHEDULE_H
#define SYSTEM_SCHEDULE_H

#include "analysis/system/kernel_state.h"

extern const struct event_source schedule_source;

#endif /* SYSTEM_SCHEDULE_H */
