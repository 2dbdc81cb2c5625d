/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A new descriptor gets the lowest free number, so its number says how many are in use. */

#include "config.h"

#include "recorder/descriptors.h"

#include <sys/param.h>
#include <unistd.h>

#include "link/message.h"

/* The rest is for callers, and for what LTTng opens in this process when a session starts. */
static long usable(void)
{
	long limit = sysconf(_SC_OPEN_MAX);
	long for_session = EFA_TP_FDS_PER_CPU / 2 * sysconf(_SC_NPROCESSORS_CONF);

	return limit - 2L * DESCRIPTORS_FOR_CALLERS - MIN(for_session, limit / 4);
}

bool descriptors_can_keep(int fd)
{
	return fd >= 0 && fd < usable();
}

bool descriptors_can_spare(int fd)
{
	return fd >= 0 && fd < usable() / 4;
}
