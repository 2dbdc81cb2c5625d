/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Replays a trace of libfabric's own tracepoints, which a libfabric built with --with-lttng has.
 * Emits operations, MATCH_SEND and MATCH_RECV.
 */

#ifndef FABRIC_UPSTREAM_H
#define FABRIC_UPSTREAM_H

#include "model/fabric/state.h"

/* The handlers' `state` is a struct host_replay. */
extern const struct event_source upstream_source;

/* Emits the operations that never completed. Does nothing if there were no such events. */
void upstream_finish(struct host_replay *replay);

#endif /* FABRIC_UPSTREAM_H */
