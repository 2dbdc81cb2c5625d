/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the waits in MPI calls, which include those that libfabric cannot see, and reconciles them
 * with those that it does see. docs/dev/waits.md has the rules.
 */

#ifndef WAITS_CALLS_H
#define WAITS_CALLS_H

#include "model/mpi/state.h"
#include "model/sink/activity.h"
#include "model/waits/blame.h"
#include "model/waits/event.h"
#include "model/waits/flows.h"

/* All arguments must outlive the result. */
struct calls *calls_open(struct mpi_state *mpi, const struct clocks *clocks,
			 const struct emitter *emitter, struct blame *blame, struct flows *flows);

/* Takes an event about an MPI call. */
void calls_take(struct calls *calls, const struct wait_event *event);

/* Takes a wait that libfabric has seen. Returns false if the call that it lies in stands for it. */
bool calls_adjust_wait(struct calls *calls, struct raw_wait *wait);

/* Replaces the totals of pauses and waiting in `activities`, if the calls show them better. */
void calls_close(struct calls *calls, struct activity *activities);

#endif /* WAITS_CALLS_H */
