/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How large a node's trace may grow. */

#ifndef RECORD_DAEMON_RECORDING_SIZE_BUDGET_H
#define RECORD_DAEMON_RECORDING_SIZE_BUDGET_H

#include "record/protocol/recorder_config.h"

/*
 * Returns --max-size, or else the default for the nodes that have recorded in the directory so far.
 * `room` is what its disk had free when this node started.
 */
uint64_t size_limit(const struct recorder_config *config, uint64_t initial_free_bytes);

#endif /* RECORD_DAEMON_RECORDING_SIZE_BUDGET_H */
