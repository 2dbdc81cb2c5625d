/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Applies EFA_SOFT_FAULTS to what a NIC sends. Call these with the process lock held. */

#ifndef SOFT_FAULTS_H
#define SOFT_FAULTS_H

#include "types.h"

/* Returns the time at which a WR of `len` bytes may be sent, or 0 for immediately. */
uint64_t soft_faults_send_time(struct soft_nic *nic, uint32_t len);

/* Counts a WR that succeeded, for the fault `silent_after`. */
void soft_faults_count_sent(struct soft_nic *nic);

#endif /* SOFT_FAULTS_H */
