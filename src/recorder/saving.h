/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes this node's part of a snapshot. */

#ifndef RECORDER_SAVING_H
#define RECORDER_SAVING_H

#include "record/requests.h"
#include "recorder/counters.h"
#include "recorder/counting.h"

/* Answers request `number`, whether or not that works. */
void saving_snapshot(struct counting *counting, struct counters *counters, unsigned int number,
		     const struct request *request);

/* For the warden of a recorder that was killed: the rings alone are left to save. */
void saving_remains(struct recording *recording);

#endif /* RECORDER_SAVING_H */
