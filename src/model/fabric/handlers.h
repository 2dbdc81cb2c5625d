/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The handlers of the `efa:` events about traffic, which docs/reference/events.md describes. */

#ifndef FABRIC_HANDLERS_H
#define FABRIC_HANDLERS_H

#include "model/bind/binder.h"

/* The handlers' `state` is a struct host_replay. */
extern const struct event_source traffic_source;

#endif /* FABRIC_HANDLERS_H */
