/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A CQ under data path direct, whose entries the application reads from memory. Call these with the
 * process lock held.
 *
 * The device cannot know which entries have been read, since libfabric does not write the CQ's
 * doorbell after every poll. So a CQ that is too small overruns.
 */

#ifndef SOFT_DIRECT_CQ_H
#define SOFT_DIRECT_CQ_H

#include "types.h"

/* Writes a completion to the ring, and notifies the completion channel if the CQ is armed. */
void soft_direct_cq_push(struct soft_cq *cq, const struct soft_cqe *cqe);

/* Arms the CQ if the application has written its doorbell. */
void soft_direct_cq_poll_doorbell(struct soft_cq *cq);

#endif /* SOFT_DIRECT_CQ_H */
