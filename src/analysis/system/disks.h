/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Follows each request to a block device from its insertion to its completion. */

#ifndef SYSTEM_DISKS_H
#define SYSTEM_DISKS_H

#include "analysis/system/kernel_state.h"

extern const struct event_source disk_source;

#endif /* SYSTEM_DISKS_H */
