/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes IDs from the inode numbers of sockets. */

#include "core/id.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/tracer.h"

/*
 * Linux takes the inode numbers of all sockets from one 32-bit counter. Unlike a pid, such a number
 * is neither reused soon nor repeated in another container.
 */
uint32_t efa_tp_unique_id(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct stat st;
	uint32_t id = 0;

	if (fd >= 0) {
		if (!fstat(fd, &st))
			id = st.st_ino;
		close(fd);
	}
	/* If the process is out of descriptors, fall back to a pseudo-random number. */
	return id ? id : efa_tp_hash(efa_tp_now() ^ (uint64_t)getpid() << 40, 32) | 1U << 31;
}
