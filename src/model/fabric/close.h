/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Closes an endpoint: at its fi_close(), or at the end of the trace. */

#ifndef FABRIC_CLOSE_H
#define FABRIC_CLOSE_H

#include "model/fabric/state.h"

/* For efa:setup_closed, which may be about an endpoint, a CQ or another object. */
void close_object(struct host_replay *replay, const struct event *event);

/* Emits all that still waits on the endpoint. It may be called again for a closed endpoint. */
void close_endpoint(struct ep_state *ep);

#endif /* FABRIC_CLOSE_H */
