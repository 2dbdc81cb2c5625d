/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libefa_guard.so, which `efa-trace record` preloads together with LTTng's helper libraries. The
 * helpers load LTTng into every process of the job, including shells and launchers. Those never
 * load the plug-in, so this library protects LTTng's descriptors there (see core/lttng_fds.h).
 */

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <lttng/ust-fork.h>

#include "core/lttng_fds.h"
#include "core/imports.h"

/* Above the descriptors that select() can watch, and no number that a script would pick. */
#define FIRST_LTTNG_FD 1031

/*
 * Interposes LTTng's function, to move each new descriptor to a high number. bash undoes `exec
 * 10>file` if descriptor 10 is open with FD_CLOEXEC, as LTTng's descriptors are.
 */
int lttng_ust_add_fd_to_tracker(int fd)
{
	static int (*_Atomic real_add)(int);
	int moved = efa_tp_lttng_fd_move(fd, FIRST_LTTNG_FD);
	struct rlimit limit;

	if (moved < 0 && !getrlimit(RLIMIT_NOFILE, &limit))
		moved = efa_tp_lttng_fd_move(fd, (int)(limit.rlim_cur / 5 * 3));
	if (!real_add)
		real_add = dlsym(RTLD_NEXT, __func__);
	return atomic_load(&real_add)(moved >= 0 ? moved : fd);
}

/*
 * liblttng-ust-fork maps LTTng's buffers again in each forked child. The MR caches of libfabric and
 * MPI hook mmap() and munmap(), and take locks that the child may have inherited in a locked state.
 * So LTTng gets the raw system calls.
 */
static void *unhooked_mmap(void *addr, size_t size, int protection, int flags, int fd, off_t offset)
{
	return (void *)syscall(SYS_mmap, addr, size, (long)protection, (long)flags, (long)fd,
			       offset);
}

static int unhooked_munmap(void *addr, size_t size)
{
	return (int)syscall(SYS_munmap, addr, size);
}

__attribute__((constructor)) static void init(void)
{
	static const struct efa_tp_import imports[] = {
		{ "mmap", NULL, unhooked_mmap },
		{ "munmap", NULL, unhooked_munmap },
	};

	efa_tp_lttng_fds_protect();
	efa_tp_imports_redirect(lttng_ust_before_fork, imports, efa_tp_array_size(imports));
}
