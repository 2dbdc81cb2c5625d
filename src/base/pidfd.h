/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A wrapper of pidfd_open(2), to wait for a process that is not a child. */

#ifndef BASE_PIDFD_H
#define BASE_PIDFD_H

#include <sys/syscall.h>
#include <unistd.h>

/* For C libraries older than the kernel. The number is the same on x86-64 and Arm. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* Returns a descriptor that is readable once the process has ended, or -1 before Linux 5.3. */
static inline int pidfd_of(pid_t pid)
{
	return syscall(SYS_pidfd_open, pid, 0);
}

#endif /* BASE_PIDFD_H */
