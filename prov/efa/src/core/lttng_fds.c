/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Notes which file each of LTTng's descriptors is, and checks that before each use.
 * liblttng-ust-fd would protect them instead, but it holds one lock across every close()
 * and fclose() of the process, which deadlocks some programs.
 */

#include "core/lttng_fds.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include <lttng/ust-fork.h>

#include "core/imports.h"

#define MAX_FDS 65536
#define CHECK_INTERVAL_MS 1000
/* With more CPUs, LTTng would take most of the numbers that select() can watch. */
#define LARGE_NODE_CPUS 32
/* Still listed, and unlike anything that file_id_of() gives. */
#define LOST_FILE_ID 1

/* liblttng-ust-common exports these, and has no header for them. */
/* LTTng passes each new descriptor through this, and goes on with the number that it returns. */
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);
int lttng_ust_safe_close_fd(int fd, int (*if_not_tracked)(int fd));

/* For each number that LTTng lists, its file. Not on the heap, of which a child may lack pages. */
static _Atomic uint64_t file_ids[MAX_FDS];

static atomic_bool is_large_node;

/*
 * What LTTng would have called. That may be a second copy of this file, in libefa_guard.so.
 * Atomic, since LTTng's threads are running when these are set.
 */
static struct {
	typeof(lttng_ust_add_fd_to_tracker) *_Atomic add;
	typeof(lttng_ust_delete_fd_from_tracker) *_Atomic remove;
	typeof(close) *_Atomic close;
	typeof(write) *_Atomic write;
	typeof(writev) *_Atomic writev;
	typeof(sendmsg) *_Atomic sendmsg;
	typeof(recvmsg) *_Atomic recvmsg;
	typeof(shutdown) *_Atomic shutdown;
} real = {
	.add = lttng_ust_add_fd_to_tracker,
	.remove = lttng_ust_delete_fd_from_tracker,
	.close = close,
	.write = write,
	.writev = writev,
	.sendmsg = sendmsg,
	.recvmsg = recvmsg,
	.shutdown = shutdown,
};

/* gcc makes a plain load of an atomic pointer that is called. */
#define REAL(function) atomic_load(&real.function)

/* 0 if it is not open. */
static uint64_t file_id_of(int fd)
{
	int saved_errno = errno;
	struct stat file;
	bool is_open = !fstat(fd, &file);

	errno = saved_errno;
	return is_open ? (file.st_ino ^ (uint64_t)file.st_dev << 32) | 1ULL << 63 : 0;
}

static void set_file_id(int fd, uint64_t file)
{
	if (fd >= 0 && fd < MAX_FDS)
		file_ids[fd] = file;
}

static int clear_file_id(int fd)
{
	set_file_id(fd, 0);
	return 0;
}

static bool is_tracked(int fd)
{
	return fd >= 0 && fd < MAX_FDS && file_ids[fd];
}

/* Whether the program has closed or replaced it. */
static bool is_lost(int fd)
{
	return is_tracked(fd) && file_ids[fd] != file_id_of(fd);
}

int efa_tp_lttng_fd_move(int fd, int lowest)
{
	int moved = fd;

	while (moved < lowest || is_tracked(moved)) {
		if (moved != fd) {
			lowest = moved + 1;
			close(moved);
		}
		moved = fcntl(fd, F_DUPFD_CLOEXEC, lowest);
		if (moved < 0)
			return -1;
	}
	if (moved != fd)
		close(fd);
	return moved;
}

/* A number that the program has closed is still listed, and LTTng aborts if it comes up again. */
static int checked_add(int fd)
{
	int high = is_large_node ? efa_tp_lttng_fd_move(fd, FD_SETSIZE) : -1;

	fd = high >= 0 ? high : efa_tp_lttng_fd_move(fd, STDERR_FILENO + 1);
	if (fd < 0)
		return -1;
	fd = REAL(add)(fd);
	set_file_id(fd, file_id_of(fd));
	return fd;
}

static void checked_remove(int fd)
{
	clear_file_id(fd);
	REAL(remove)(fd);
}

/* LTTng aborts if this fails. */
static int checked_close(int fd)
{
	if (!is_lost(fd))
		REAL(close)(fd);
	return 0;
}

static ssize_t iov_len(const struct iovec *iov, size_t count)
{
	size_t size = 0;

	while (count--)
		size += iov[count].iov_len;
	return (ssize_t)size;
}

/*
 * What is written to a lost descriptor seems to arrive. The event that fills a sub-buffer
 * wakes the consumer this way, in the program's thread, whose errno a failure would change.
 */
static ssize_t checked_write(int fd, const void *data, size_t len)
{
	return is_lost(fd) ? (ssize_t)len : REAL(write)(fd, data, len);
}

static ssize_t checked_writev(int fd, const struct iovec *iov, int count)
{
	return is_lost(fd) ? iov_len(iov, count) : REAL(writev)(fd, iov, count);
}

/* So LTTng has let go of its lock when the next recvmsg() waits. */
static ssize_t checked_sendmsg(int fd, const struct msghdr *message, int flags)
{
	return is_lost(fd) ? iov_len(message->msg_iov, message->msg_iovlen) :
			     REAL(sendmsg)(fd, message, flags);
}

/* In ms. */
static int64_t receive_timeout_ms(int fd)
{
	struct timeval limit = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &(socklen_t){ sizeof(limit) });
	return timerisset(&limit) ? limit.tv_sec * 1000 + limit.tv_usec / 1000 + 1 : INT64_MAX;
}

/*
 * It must not block in the call: after SIGCONT or setuid(), the kernel would restart that on
 * whatever has the number by then. When it fails, LTTng connects to its daemon anew.
 */
static ssize_t checked_recvmsg(int fd, struct msghdr *message, int flags)
{
	for (int64_t left = receive_timeout_ms(fd); !is_lost(fd);) {
		ssize_t size = REAL(recvmsg)(fd, message, flags | MSG_DONTWAIT);
		int slice = (int)MIN(left, CHECK_INTERVAL_MS);

		if (size >= 0 || errno != EAGAIN || !left)
			return size;
		if (!poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, slice))
			left -= slice;
	}
	/* The program may still be closing, and counts on the lowest numbers for what it opens. */
	if (atomic_exchange(&file_ids[fd], LOST_FILE_ID) != LOST_FILE_ID)
		poll(NULL, 0, CHECK_INTERVAL_MS);
	errno = ECONNRESET;
	return -1;
}

static int checked_shutdown(int fd, int how)
{
	return is_lost(fd) ? 0 : REAL(shutdown)(fd, how);
}

/* LTTng has connected before we run. It calls back under its lock, so no change is missed. */
static void scan_open_fds(void)
{
	DIR *directory = opendir("/proc/self/fd");

	if (!directory)
		return;
	for (struct dirent *entry; (entry = readdir(directory));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO) {
			set_file_id(fd, file_id_of(fd));
			lttng_ust_safe_close_fd(fd, clear_file_id);
		}
	}
	closedir(directory);
}

void efa_tp_lttng_fds_protect(void)
{
	static const struct efa_tp_import imports[] = {
		{ "lttng_ust_delete_fd_from_tracker", &real.remove, checked_remove },
		{ "lttng_ust_add_fd_to_tracker", &real.add, checked_add },
		{ "close", &real.close, checked_close },
		{ "write", &real.write, checked_write },
		{ "writev", &real.writev, checked_writev },
		{ "sendmsg", &real.sendmsg, checked_sendmsg },
		{ "recvmsg", &real.recvmsg, checked_recvmsg },
		{ "shutdown", &real.shutdown, checked_shutdown },
	};
	static atomic_bool started;

	is_large_node = sysconf(_SC_NPROCESSORS_CONF) > LARGE_NODE_CPUS;
	if (!atomic_exchange(&started, true) &&
	    !efa_tp_imports_redirect(lttng_ust_before_fork, imports, efa_tp_array_size(imports)))
		scan_open_fds();
}
