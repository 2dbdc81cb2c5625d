/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the passes over a trace share. Analyses include pipeline/model.h. */

#ifndef PIPELINE_STATE_H
#define PIPELINE_STATE_H

#include "model/clock/clocks.h"
#include "model/mpi/state.h"
#include "model/sink/activity.h"
#include "model/sink/records.h"

struct model {
	struct job job;
	struct clocks clocks;
	/* For location_of(), of code/locations.h. */
	struct locations *locations;
	struct mpi_state mpi;
	/* The user's threads and range of time. A record is in range if it began there. */
	struct ctf_reading *reading;
	/* Results of the latest model_run(). */
	struct traffic_counts counts;
	/* By process.number. Under efa-trace-mpi, only the root has those of all hosts. */
	struct activity *activities;
};

#endif /* PIPELINE_STATE_H */
