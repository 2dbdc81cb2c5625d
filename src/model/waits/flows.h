/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the waits of a runtime with credits. Its processes wait where no poll shows it, and poll
 * while they compute, so the waits follow from who holds credits and who has none.
 * docs/dev/waits.md has the rules.
 */

#ifndef WAITS_FLOWS_H
#define WAITS_FLOWS_H

#include "model/sink/activity.h"
#include "model/waits/blame.h"
#include "model/waits/event.h"

/* All arguments must outlive the result. */
struct flows *flows_open(const struct clocks *clocks, const struct emitter *emitter,
			 struct blame *blame);

void flows_credit(struct flows *flows, const struct wait_event *event);

/* Takes an EVENT_DATA. `is_first` is false for a further stripe of a transfer. */
void flows_data(struct flows *flows, const struct wait_event *event, bool is_first);

/* The process has waited for something else, such as an MPI message. */
void flows_other_wait(struct flows *flows, const struct process *process, struct span span);

/* The trace lacks some events of an endpoint with credits. */
void flows_loss(struct flows *flows, const struct endpoint *endpoint, int64_t time);

/*
 * Emits each flow. For the processes that have any, it replaces the totals of pauses and waiting in
 * `activities`, which is by process.number.
 */
void flows_close(struct flows *flows, struct activity *activities);

#endif /* WAITS_FLOWS_H */
