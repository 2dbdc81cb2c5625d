/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Completion channels, with which an application sleeps until a completion arrives. Call these with
 * the process lock held.
 */

#ifndef SOFT_COMP_CHANNEL_H
#define SOFT_COMP_CHANNEL_H

#include "types.h"

/* Arms or disarms a CQ. Senders see the flag too, and wake this process while it is set. */
void soft_comp_channel_set_armed(struct soft_cq *cq, bool armed);

/* Disarms the CQ, and queues an event for ibv_get_cq_event(). */
void soft_comp_channel_notify(struct soft_cq *cq);

/* Detaches a CQ that is being destroyed. This may wait, and release the lock meanwhile. */
void soft_comp_channel_remove_cq(struct soft_cq *cq);

#endif /* SOFT_COMP_CHANNEL_H */
