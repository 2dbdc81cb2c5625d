/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the plug-in needs from LTTng-UST besides tracepoints. */

#ifndef EFA_TP_CORE_TRACER_H
#define EFA_TP_CORE_TRACER_H

#include "core/base.h"

/* Reads the clock of event timestamps: CLOCK_MONOTONIC in ns, unless LTTng has a clock plug-in. */
extern uint64_t (*efa_tp_now)(void);

/* Call once. on_session runs in LTTng's thread whenever a session starts. */
void efa_tp_tracer_init(void (*on_session)(void));

/* Handlers for pthread_atfork(). */
void efa_tp_tracer_before_fork(void);
void efa_tp_tracer_after_fork(bool child);

/*
 * Restarts LTTng under the pid of a forked child that turns out to use libfabric. In any other
 * process it does nothing. Call with no lock held.
 */
void efa_tp_tracer_resume(void);

#endif /* EFA_TP_CORE_TRACER_H */
