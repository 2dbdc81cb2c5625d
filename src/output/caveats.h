/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a trace could not see, in sentences. */

#ifndef OUTPUT_CAVEATS_H
#define OUTPUT_CAVEATS_H

#include "analysis/report.h"

#define SOFTWARE_DEVICE "The device was software: these are not the times of an EFA card."

/* Adds them to `caveats`, the weightiest first. */
void caveats_of(const struct model *model, const struct report *report, struct names *caveats);

#endif /* OUTPUT_CAVEATS_H */
