/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Appends match events to a host's output, from which the exchange takes them to the matchers. */

#ifndef FABRIC_MATCH_OUTPUT_H
#define FABRIC_MATCH_OUTPUT_H

#include "model/fabric/state.h"
#include "model/match/event.h"

/*
 * Returns an event with the current time, with no `packet_time`, and otherwise zeroed. The caller
 * fills it in. The pointer is valid until the next call.
 */
struct match_event *match_event_add(struct host_replay *replay, enum match_kind kind, uint32_t dst,
				    uint32_t src);

#endif /* FABRIC_MATCH_OUTPUT_H */
