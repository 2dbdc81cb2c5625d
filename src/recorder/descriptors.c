/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A new descriptor gets the lowest free number, so its number says how many are in use. */

#include "config.h"

#include "recorder/descriptors.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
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

/* Returns 0 if that cannot be seen. */
static long count_open(pid_t pid)
{
	char *path = text_format("/proc/%d/fd", pid);
	DIR *directory = opendir(path);
	long count = 0;

	free(path);
	if (!directory)
		return 0;
	while (readdir(directory))
		count++;
	closedir(directory);
	return count;
}

/* It keeps two sockets for each process, and needs more for a moment to hand one its buffers. */
long descriptors_daemon_capacity(pid_t daemon)
{
	struct rlimit limit;

	if (!daemon || prlimit(daemon, RLIMIT_NOFILE, NULL, &limit) || limit.rlim_cur > INT_MAX)
		return LONG_MAX;
	return ((long)limit.rlim_cur - count_open(daemon) - DESCRIPTORS_FOR_CALLERS) / 2;
}
