/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the sends and receives whose order is unknown because several threads made them.
 *
 * A call's event is written after the call, so two threads' events need not be in the order in
 * which libfabric saw the calls. That matters only where both threads use the same tag. Once they
 * have, all later calls with that tag count as unordered, for as long as the endpoint lives.
 */

#ifndef FABRIC_RACES_H
#define FABRIC_RACES_H

#include "model/fabric/pending_op.h"

/* Call it at the start of each receive, and of each send or atomic that has a peer. */
void races_record(const struct pending_op *pending);

/* Whether the operation's place among those that it competes with is unknown. */
bool races_involve(const struct pending_op *pending);

#endif /* FABRIC_RACES_H */
