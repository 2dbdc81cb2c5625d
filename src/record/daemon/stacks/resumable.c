/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A call that is not listed here counts as one that a stop would disturb. */

#include "config.h"

#include "record/daemon/stacks/resumable.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "base/pidfd.h"
#include "base/text.h"

static bool has_type(pid_t pid, int fd, mode_t type)
{
	char *path = text_format("/proc/%d/fd/%d", pid, fd);
	struct stat status;
	bool has = !stat(path, &status) && (status.st_mode & S_IFMT) == type;

	free(path);
	return has;
}

/*
 * With a timeout, a stop makes a read fail with EINTR. With a low-water mark, it returns early.
 * Closing the copy of the descriptor could flush another kind of file, so only a socket is copied.
 */
static bool is_plain_socket(pid_t pid, int fd)
{
	int pidfd = has_type(pid, fd, S_IFSOCK) ? pidfd_of(pid) : -1;
	int copy = pidfd < 0 ? -1 : pidfd_copy_fd(pidfd, fd), low_water = 0;
	struct timeval timeout = { .tv_sec = 1 };

	if (copy >= 0) {
		getsockopt(copy, SOL_SOCKET, SO_RCVTIMEO, &timeout,
			   &(socklen_t){ sizeof(timeout) });
		getsockopt(copy, SOL_SOCKET, SO_RCVLOWAT, &low_water,
			   &(socklen_t){ sizeof(low_water) });
		close(copy);
	}
	if (pidfd >= 0)
		close(pidfd);
	return !timerisset(&timeout) && low_water == 1;
}

bool call_resumes_after_stop(pid_t pid, const struct blocked_call *call)
{
	int fd = (int)call->arguments[0];

	switch (call->number) {
#ifdef SYS_poll
	case SYS_poll:
	case SYS_select:
	case SYS_pause:
#endif
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_futex:
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_restart_syscall:
	case SYS_rt_sigsuspend:
	case SYS_wait4:
	case SYS_waitid:
		return true;
	case SYS_read:
		return has_type(pid, fd, S_IFIFO) || is_plain_socket(pid, fd);
	case SYS_recvfrom:
		return !(call->arguments[3] & MSG_WAITALL) && is_plain_socket(pid, fd);
	case SYS_accept:
	case SYS_accept4:
		return is_plain_socket(pid, fd);
	default:
		return false;
	}
}
