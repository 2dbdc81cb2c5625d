/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The pass that aligns the clocks of several hosts, from the messages between them. */

#ifndef PIPELINE_CLOCK_PASS_H
#define PIPELINE_CLOCK_PASS_H

#include "model/pipeline/state.h"

/* Collective. It refines `model->clocks`. */
void clock_pass_run(struct model *model);

#endif /* PIPELINE_CLOCK_PASS_H */
