/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether a command would find an EFA device. */

#ifndef LAUNCH_NICS_H
#define LAUNCH_NICS_H

#include <stdbool.h>

/* How many NICs the kernel's efa driver has. */
unsigned int efa_nic_count(void);

/* The same, in a directory such as /sys/class/infiniband. */
unsigned int efa_nic_count_in(const char *devices);

/* True with a NIC in this machine, or with the software device preloaded already. */
bool efa_device_present(void);

#endif /* LAUNCH_NICS_H */
