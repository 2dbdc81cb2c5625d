/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Classifies the calls that failed while a process was setting up. */

#ifndef DOCTOR_STATE_SETUP_FAILURES_H
#define DOCTOR_STATE_SETUP_FAILURES_H

#include "analysis/doctor/state/cause.h"
#include "model/topology/job.h"

/* What the call tried to create. */
enum setup_resource {
	RESOURCE_MR,
	RESOURCE_QP,
	RESOURCE_CQ,
	RESOURCE_AH,
	RESOURCE_OTHER,
};

enum setup_resource setup_failure_resource(const struct setup_failure *failure);

/* CAUSE_ENVIRONMENT if the call probably met a limit, and otherwise CAUSE_APPLICATION. */
enum fault_cause setup_failure_cause(const struct setup_failure *failure);

/* The provider works around what fails inside it, and a failure to close stops no work. */
bool setup_failure_stops_work(const struct setup_failure *failure);

#endif /* DOCTOR_STATE_SETUP_FAILURES_H */
