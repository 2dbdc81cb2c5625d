/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Takes the job's events in order of time, and emits its transfers, waits and flows. */

#ifndef WAITS_SWEEP_H
#define WAITS_SWEEP_H

#include "model/mpi/state.h"
#include "model/sink/activity.h"
#include "model/sink/emitter.h"
#include "model/waits/event.h"

/* All arguments must outlive the result. */
struct sweep *sweep_open(struct mpi_state *mpi, const struct clocks *clocks,
			 const struct emitter *emitter);

/* The result does not depend on the order of events with the same time. */
void sweep_take(struct sweep *sweep, const struct wait_event *event);

/* `activities` is as for flows_close(). */
void sweep_close(struct sweep *sweep, struct activity *activities);

#endif /* WAITS_SWEEP_H */
