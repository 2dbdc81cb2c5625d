/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A new descriptor gets the lowest free number, so its number says how many are in use. */

#include "config.h"

#include "recorder/descriptors.h"

#include <unistd.h>

#include "link/message.h"

/* For callers, and for what LTTng opens in this process when a session starts. */
static long reserve(void)
{
	return 2L * DESCRIPTORS_FOR_CALLERS +
	       EFA_TP_FDS_PER_CPU / 2 * sysconf(_SC_NPROCESSORS_CONF);
}

bool descriptors_can_keep(int fd)
{
	return fd >= 0 && fd < sysconf(_SC_OPEN_MAX) - reserve();
}

bool descriptors_can_spare(int fd)
{
	return fd >= 0 && fd < (sysconf(_SC_OPEN_MAX) - reserve()) / 4;
}
