/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Memory registrations. They pin nothing, and only publish a key that peers can check. */

#ifndef SOFT_MR_H
#define SOFT_MR_H

#include "types.h"

/*
 * Checks each SGE's lkey for `access`, and converts the SGEs that are not empty to `iov`. Returns
 * their number, or -1 for an invalid key. Call with the process lock held.
 */
int soft_sges_to_iov(const struct soft_qp *qp, const struct ibv_sge *sges, int count,
		     uint32_t access, struct iovec *iov);

#endif /* SOFT_MR_H */
