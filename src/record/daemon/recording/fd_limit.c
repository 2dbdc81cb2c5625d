/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A new descriptor gets the lowest free number, so its number says how many are in use. */

#include "config.h"

#include "record/daemon/recording/fd_limit.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "ipc/message.h"
#include "record/daemon/lttng/version.h"

/* LTTng's daemons start by closing every possible descriptor, so a higher limit is slower. */
#define WANTED_MIN 16384

/* Under LTTng 2.13, a process also costs the daemon one descriptor for each CPU's counter. */
static long sessiond_fds_per_process(void)
{
	return 6 + (LTTNG_SINCE(14) ? 0 : sysconf(_SC_NPROCESSORS_CONF));
}

/* Enough for a rank on each CPU and as many helper processes, even if all start at once. */
long fd_limit_wanted(void)
{
	return MAX(WANTED_MIN, 3 * sysconf(_SC_NPROCESSORS_CONF) * sessiond_fds_per_process());
}

/* Leaves room for new connections, and for what LTTng-UST opens here when a session starts. */
static long usable_fds(void)
{
	long limit = sysconf(_SC_OPEN_MAX);
	long for_session = EFA_TP_FDS_PER_CPU / 2 * sysconf(_SC_NPROCESSORS_CONF);

	return limit - 2L * ACCEPT_BATCH - MIN(for_session, limit / 4);
}

bool fd_limit_can_keep(int fd)
{
	return fd >= 0 && fd < usable_fds();
}

bool fd_limit_can_spare(int fd)
{
	return fd >= 0 && fd < usable_fds() / 4;
}

/* Returns 0 if the process's descriptors cannot be listed. */
static long count_open_fds(pid_t pid)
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

/* The daemon exits if it has no descriptor left to accept one of our commands. */
bool fd_limit_sessiond_can_accept(pid_t sessiond, long processes)
{
	long needed = ACCEPT_BATCH + processes * sessiond_fds_per_process();
	struct rlimit limit;

	return !sessiond || prlimit(sessiond, RLIMIT_NOFILE, NULL, &limit) ||
	       (rlim_t)(count_open_fds(sessiond) + needed) <= limit.rlim_cur;
}
