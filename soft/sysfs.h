/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of sysfs that libfabric reads, and the NICs' hardware counters. */

#ifndef SOFT_SYSFS_H
#define SOFT_SYSFS_H

#include "files.h"

/* The plug-in recognizes a software NIC by the prefix of this name. */
#define SOFT_NIC_NAME "efa_soft_%u"

/* Under the lock. Creates the tree and points SYSFS_PATH at it. Returns 0 or an errno value. */
int soft_sysfs_create(void);

struct soft_path soft_sysfs_nic_path(unsigned int nic);

/*
 * Under the lock. Writes out the counters that have changed. tx_pkts changes all the time, so it is
 * written only with `with_tx_pkts`, or along with another counter of its NIC.
 */
void soft_sysfs_update(bool with_tx_pkts);

#endif /* SOFT_SYSFS_H */
