/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Pairs sends with their receives by immediate data, for clock_pass.c. This needs neither the
 * sender's name nor a trace from the start, as counting does.
 *
 * Immediate data may be reused, as a sequence number is when it wraps. So a receive is paired only
 * if just one send with its data and length can be its own, by the bound on the clocks' error that
 * is known before the fit.
 */

#ifndef PIPELINE_DATA_PAIRS_H
#define PIPELINE_DATA_PAIRS_H

#include "model/match/event.h"
#include "model/sink/emitter.h"

struct data_pairs;

/* The pairs that are within the emitter's range of time are added to `samples`. */
struct data_pairs *data_pairs_open(const struct clocks *clocks, const struct emitter *emitter,
				   struct sync_samples *samples);

/* It must get all events of a receiving endpoint, in order of time. */
void data_pairs_take(struct data_pairs *pairs, const struct match_event *event);

/* Pairs the receives that remain, and frees `pairs`. */
void data_pairs_close(struct data_pairs *pairs);

#endif /* PIPELINE_DATA_PAIRS_H */
