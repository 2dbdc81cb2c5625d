/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads how each host was recorded: the options, the limits, the snapshots and the end. */

#ifndef TOPOLOGY_RECORDING_H
#define TOPOLOGY_RECORDING_H

#include "model/topology/setup_pass.h"

/* The handlers' state is a struct setup_pass. */
extern const struct event_source recording_source;

/* Call it after the host's last event. */
void recording_finish_host(struct setup_pass *pass);

#endif /* TOPOLOGY_RECORDING_H */
