/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address handles. All AHs of one NIC for the same GID share one AH number. */

#ifndef SOFT_AH_H
#define SOFT_AH_H

#include "types.h"

/*
 * Returns the NIC's AH number for the GID with this interface ID, or SOFT_UNKNOWN_AHN. Call with
 * the process lock held.
 */
uint16_t soft_ahn_of(struct soft_nic *nic, uint64_t interface_id);

/*
 * Finds the GID that has this AH number on the NIC. Returns false if none has. Call with the
 * process lock held.
 */
bool soft_address_of_ahn(struct soft_nic *nic, uint16_t ahn, struct soft_address *address);

#endif /* SOFT_AH_H */
