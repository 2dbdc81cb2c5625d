/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Preloaded before the software device, this keeps the plug-in from following data path direct in
 * full. With DENY=rings, libefa gives a CQ's ring to the provider alone. With DENY=structs, the
 * process may not read its own memory with process_vm_readv(), as under some seccomp filters.
 */

#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool denies(const char *what)
{
	const char *denied = getenv("DENY");

	return denied && !strcmp(denied, what);
}

static bool is_in_plugin(const void *code)
{
	Dl_info info;

	return dladdr(code, &info) && strstr(info.dli_fname, "libefa_tp_hook");
}

int efadv_query_cq(void *cq, void *attr, uint32_t size)
{
	int (*real)(void *, void *, uint32_t) = dlsym(RTLD_NEXT, "efadv_query_cq");

	if (denies("rings") && is_in_plugin(__builtin_return_address(0)))
		return EOPNOTSUPP;
	return real(cq, attr, size);
}

ssize_t process_vm_readv(pid_t pid, const struct iovec *local, unsigned long local_count,
			 const struct iovec *remote, unsigned long remote_count,
			 unsigned long flags)
{
	if (denies("structs") && pid == getpid()) {
		errno = EPERM;
		return -1;
	}
	return syscall(SYS_process_vm_readv, pid, local, local_count, remote, remote_count, flags);
}
