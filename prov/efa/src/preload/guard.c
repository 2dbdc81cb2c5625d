/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libefa_guard.so, which `record` preloads with LTTng's helpers. Those bring LTTng into every
 * process of the job, shells and launchers too, where no plug-in looks after it.
 */

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <lttng/ust-fork.h>

#include "core/lttng_fds.h"
#include "core/imports.h"

/* Above those that select() can watch, and no round number. */
#define FIRST_LTTNG_FD 1031

/*
 * bash undoes `exec 10>file` if that number is open with FD_CLOEXEC, as LTTng's are.
 * So they go where no script would look.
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
 * liblttng-ust-fork maps LTTng's buffers anew in each child. The registration caches of
 * libfabric and MPI hook these calls, and take locks that a child may have inherited held.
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
