/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the counters of an endpoint into efa:count_* events. Part of libefa_notes.so. */

#ifndef RECORD_DAEMON_EVENTS_COUNT_EVENTS_H
#define RECORD_DAEMON_EVENTS_COUNT_EVENTS_H

#include "record/daemon/tables/ep_counters.h"

/* Implements `count_sample` of emitter.h. `time` is the sample's, in the trace's clock. */
bool count_events_emit(struct ep_counters *endpoint, uint64_t time, bool is_full);

#endif /* RECORD_DAEMON_EVENTS_COUNT_EVENTS_H */
