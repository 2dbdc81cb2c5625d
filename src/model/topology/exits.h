/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads which setup calls of each process failed, and how the process ended. */

#ifndef TOPOLOGY_EXITS_H
#define TOPOLOGY_EXITS_H

#include "model/topology/setup_pass.h"

/* The handlers' state is a struct setup_pass. */
extern const struct event_source exit_source;

#endif /* TOPOLOGY_EXITS_H */
