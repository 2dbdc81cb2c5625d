/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wrappers of pidfd_open(2) and pidfd_getfd(2), for a process that is not a child. */

#ifndef BASE_PIDFD_H
#define BASE_PIDFD_H

#include <sys/syscall.h>
#include <unistd.h>

/* For C libraries older than the kernel. The numbers are the same on x86-64 and Arm. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif

/* Returns a descriptor that is readable once the process has ended, or -1 before Linux 5.3. */
static inline int pidfd_of(pid_t pid)
{
	return syscall(SYS_pidfd_open, pid, 0);
}

/* Returns a duplicate of the process's descriptor, or -1 before Linux 5.6. */
static inline int pidfd_copy_fd(int pidfd, int fd)
{
	return syscall(SYS_pidfd_getfd, pidfd, fd, 0);
}

#endif /* BASE_PIDFD_H */
