/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The waits that a trace ends in. They come from the same state as the doctor's findings. */

#ifndef DOCTOR_OPEN_WAITS_H
#define DOCTOR_OPEN_WAITS_H

#include "model/pipeline/model.h"

/*
 * Like model_run(), with the reading's threads. On the root, the sinks then get one more wait for
 * each rank that still waits.
 */
void model_run_with_open_waits(struct model *model, const struct sink_list *sinks);

#endif /* DOCTOR_OPEN_WAITS_H */
