/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Emits a struct region for each memory region that the application registered. */

#ifndef FABRIC_REGIONS_H
#define FABRIC_REGIONS_H

#include "model/fabric/state.h"

/* Bind it only if a sink wants regions. The handlers' `state` is a struct host_replay. */
extern const struct event_source region_source;

/* Emits the regions that were never closed. */
void regions_finish(struct host_replay *replay);

#endif /* FABRIC_REGIONS_H */
