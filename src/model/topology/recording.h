/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads how each host was recorded: the options, the limits, the snapshots and the end. */

#ifndef TOPOLOGY_RECORDING_H
#define TOPOLOGY_RECORDING_H

#include "model/topology/setup_pass.h"

/* The handlers' state is a struct setup_pass. */
extern const struct event_source recording_source;

/* The objects that the plug-in could not trace. That event may be in any stream of a process. */
extern const struct event_source untraced_object_source;

/* Call it after the host's last event. */
void recording_finish_host(struct setup_pass *pass);

/* Collective. Completes job.omissions. Call it before this rank gets the other ranks' hosts. */
void recording_finish(struct job *job);

#endif /* TOPOLOGY_RECORDING_H */
