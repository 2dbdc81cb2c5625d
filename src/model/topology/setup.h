/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the events that define processes, domains, endpoints, addresses, NICs and QPs. */

#ifndef TOPOLOGY_SETUP_H
#define TOPOLOGY_SETUP_H

#include "model/topology/setup_pass.h"

/* The handlers' state is a struct setup_pass. */
extern const struct event_source setup_source;

/* libfabric's own tracepoints have no setup events. This source makes one endpoint for each pid. */
extern const struct event_source upstream_setup_source;

/* Call it after the host's last event. */
void setup_finish_host(struct setup_pass *pass);

#endif /* TOPOLOGY_SETUP_H */
