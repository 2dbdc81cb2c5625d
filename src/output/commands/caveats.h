/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a trace could not see, in sentences. */

#ifndef COMMANDS_CAVEATS_H
#define COMMANDS_CAVEATS_H

#include "analysis/report.h"
#include "analysis/totals.h"

#define SOFTWARE_DEVICE "The device was software: these are not the times of an EFA NIC."

static inline const char *software_as_json(const struct job *job)
{
	return job->is_software ? "true" : job->enabled.domains ? "false" : "null";
}

/* Returns a sentence for under any times, or NULL for those of a NIC. */
static inline const char *device_remark(const struct job *job)
{
	return job->is_software ?
		       SOFTWARE_DEVICE :
	       job->enabled.domains ?
		       NULL :
		       "The trace does not say whether the device was a NIC or software.";
}

/* Adds them to `caveats`, the weightiest first. `totals` is NULL without counters. */
void caveats_of(const struct model *model, const struct report *report, const struct totals *totals,
		struct names *caveats);

#endif /* COMMANDS_CAVEATS_H */
