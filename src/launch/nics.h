/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Counts the machine's EFA NICs, and tells whether a command would find an EFA device. */

#ifndef LAUNCH_NICS_H
#define LAUNCH_NICS_H

#include <stdbool.h>

/* Returns how many NICs are bound to the kernel's efa driver. */
unsigned int efa_nic_count(void);

/* Counts them in `devices`, a directory such as /sys/class/infiniband. */
unsigned int efa_nic_count_in(const char *devices);

/* True with a NIC in this machine, or with the software device preloaded already. */
bool efa_device_present(void);

#endif /* LAUNCH_NICS_H */
