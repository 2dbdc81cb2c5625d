/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The memory is a memfd, whose pages cost nothing until touched and do not count in /dev/shm. */

#include "config.h"

#include "record/daemon/tables/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

int shared_memory_create(size_t size, void **memory)
{
	int fd = memfd_create("efa-trace", MFD_CLOEXEC);

	if (fd < 0)
		return -1;
	*memory = MAP_FAILED;
	if (!ftruncate(fd, size))
		*memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (*memory != MAP_FAILED)
		return fd;
	close(fd);
	return -1;
}
