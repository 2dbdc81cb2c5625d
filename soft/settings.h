/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The settings from the EFA_SOFT_* variables, which docs/reference/environment.md describes. */

#ifndef SOFT_SETTINGS_H
#define SOFT_SETTINGS_H

#include "base.h"

/* The faults of one NIC, named as in EFA_SOFT_FAULTS. Times are in ns. */
struct soft_faults {
	uint64_t delay, reorder, timeout;
	/* In bytes per second, or 0 for no limit. */
	uint64_t rate;
	/* The percentage of transmissions that are lost. */
	uint64_t loss;
	/* The NIC stops sending and answering after it has sent this many packets. */
	uint64_t silent_after;
	uint64_t max_qp, max_mr, seed;
};

struct soft_settings {
	/* A hash of EFA_SOFT_FABRIC and the user ID. */
	uint32_t fabric;
	/* A hash of EFA_SOFT_NODE, or a random number if that is not set. */
	uint64_t node;
	unsigned int nic_count;
	bool rdma_read, rdma_write;
	/* The device offers data path direct. */
	bool direct;
	struct soft_faults faults[SOFT_MAX_NICS];
};

extern struct soft_settings soft_settings;

/* Fills in soft_settings. Returns false after printing a warning about a wrong value. */
bool soft_settings_read(void);

#endif /* SOFT_SETTINGS_H */
