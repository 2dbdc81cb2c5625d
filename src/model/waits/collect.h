/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink that turns operations and messages into the events of waits/event.h. */

#ifndef WAITS_COLLECT_H
#define WAITS_COLLECT_H

#include "base/parallel.h"
#include "base/spool.h"
#include "model/mpi/state.h"
#include "model/sink/emitter.h"

/* One thread's part of the sink. */
struct wait_collector {
	/* For the analyses' sinks. A transfer of one operation goes to them directly. */
	struct emitter emitter;
	/* Of struct wait_event. */
	struct spool events;
	char padding[CACHE_LINE];
};

/* Returns the callbacks that are needed for what the analyses want. */
struct sink wait_collector_sink(const struct emitter *emitter);

/* Adds the calls that the recorder saw last, which may have no event of their own. */
void wait_collector_add_latest_calls(struct wait_collector *collector,
				     const struct mpi_process *process);

#endif /* WAITS_COLLECT_H */
