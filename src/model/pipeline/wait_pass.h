/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Runs model/waits beside a pass over the trace. Messages are joined late and on any thread, so
 * their events are first spooled. The root then sweeps those of all ranks in order of time.
 */

#ifndef PIPELINE_WAIT_PASS_H
#define PIPELINE_WAIT_PASS_H

#include "model/pipeline/state.h"
#include "model/waits/collect.h"

struct wait_pass {
	struct model *model;
	struct emitter emitter;
	struct sink sink;
	struct sink_list sinks;
	/* One for each thread, or NULL if no sink wants transfers, waits or flows. */
	struct wait_collector *collectors;
	unsigned int threads;
};

/* Returns the sinks for the pass over the trace: `sinks`, and the collector's if it is needed. */
const struct sink_list *wait_pass_begin(struct wait_pass *pass, struct model *model,
					const struct sink_list *sinks, unsigned int threads);

/* Collective. Call it when the root has the activities of all hosts. */
void wait_pass_finish(struct wait_pass *pass);

#endif /* PIPELINE_WAIT_PASS_H */
