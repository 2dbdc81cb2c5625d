/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Emits a struct incident for what cost time or failed, and is not an operation: see enum
 * incident_kind. Call these functions only if a sink wants incidents.
 */

#ifndef FABRIC_INCIDENTS_H
#define FABRIC_INCIDENTS_H

#include "model/fabric/state.h"

/* For efa:wait_busy, efa:wait_peek and efa:op_refused. */
void incidents_spin(struct ep_state *ep, const struct event *event);
void incidents_peeks(struct ep_state *ep, const struct event *event);
void incidents_refused(struct ep_state *ep, const struct event *event);

/* For packets whose peer is known. */
void incidents_packet_posted(struct peer_state *peer, const struct event *event);
void incidents_packet_received(struct peer_state *peer, const struct event *event);

/* For efa:packet_done and efa:packet_error. */
void incidents_packet_done(struct ep_state *ep, const struct event *event);
void incidents_packet_failed(struct ep_state *ep, const struct event *event);

/* For efa:op_error. */
void incidents_op_failed(struct ep_state *ep, const struct event *event);

/* For efa:setup_pin. */
void incidents_device_mr(struct host_replay *replay, const struct event *event);

/*
 * Emits the endpoint's incidents that are still going on. With `is_final`, they never ended.
 * Otherwise events are missing, and the incidents may have ended among those.
 */
void incidents_flush(struct ep_state *ep, bool is_final);

#endif /* FABRIC_INCIDENTS_H */
