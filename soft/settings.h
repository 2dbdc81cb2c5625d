/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The EFA_SOFT_ variables. docs/soft.md describes them. */

#ifndef SOFT_SETTINGS_H
#define SOFT_SETTINGS_H

#include "base.h"

/* Of one NIC. Times are in ns. */
struct soft_faults {
	uint64_t delay, reorder, timeout;
	/* Bytes a second, or 0 for no limit. */
	uint64_t rate;
	/* Percent. */
	uint64_t loss;
	/* The NIC falls silent once it has sent this many packets. */
	uint64_t silent_after;
	uint64_t max_qp, max_mr, seed;
};

struct soft_settings {
	/* Hashes of the names. The user is part of the fabric's. */
	uint32_t fabric;
	uint64_t node;
	unsigned int nic_count;
	bool rdma_read, rdma_write;
	struct soft_faults faults[SOFT_MAX_NICS];
};

extern struct soft_settings soft_settings;

/* Returns false after a message. */
bool soft_settings_read(void);

#endif /* SOFT_SETTINGS_H */
