/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Records which file each of LTTng's descriptors refers to, and redirects liblttng-ust's imports so
 * that each use checks this first. LTTng's own liblttng-ust-fd would protect the descriptors
 * instead, but it holds one lock across every close() and fclose() of the process, which deadlocks
 * some programs.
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

/* Higher descriptors are not protected. */
#define MAX_FDS 65536

/* How often LTTng's listener thread checks that its socket is still there. */
#define CHECK_INTERVAL_MS 1000

/* With more CPUs than this, LTTng would use most of the descriptors that select() can watch. */
#define LARGE_NODE_CPUS 32

/* Marks a descriptor that LTTng still tracks, but has lost. file_id_of() never returns this. */
#define LOST_FILE_ID 1

/*
 * liblttng-ust-common exports these functions, but installs no header for them. LTTng passes each
 * new descriptor to the first, and continues with the descriptor that it returns.
 */
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);
int lttng_ust_safe_close_fd(int fd, int (*if_not_tracked)(int fd));

/*
 * The file ID of each descriptor that LTTng tracks, and 0 for the others. This is not on the heap,
 * since a forked child may lack some of the heap's pages.
 */
static _Atomic uint64_t file_ids[MAX_FDS];

static atomic_bool is_large_node;

/*
 * The functions that LTTng called before the redirection. They may belong to a second copy of this
 * file, in libefa_guard.so. They are atomic, since LTTng's threads already run when they are set.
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

/* The load is explicit, because gcc uses a plain load for an atomic pointer that is called. */
#define REAL(function) atomic_load(&real.function)

/* Returns a number that identifies the file behind `fd`, or 0 if `fd` is not open. */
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

/* Returns whether the program has closed or replaced one of LTTng's descriptors. */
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

/*
 * LTTng still tracks a descriptor that the program has closed, and aborts if a new descriptor gets
 * the same number. So move the new one to a number that is not tracked.
 */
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

/* Always succeeds, because LTTng aborts if close() fails. */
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
 * A write to a lost descriptor pretends to succeed. The event that fills a sub-buffer wakes the
 * consumer with a write in the program's own thread, where a failure would change errno.
 */
static ssize_t checked_write(int fd, const void *data, size_t len)
{
	return is_lost(fd) ? (ssize_t)len : REAL(write)(fd, data, len);
}

static ssize_t checked_writev(int fd, const struct iovec *iov, int count)
{
	return is_lost(fd) ? iov_len(iov, count) : REAL(writev)(fd, iov, count);
}

/* Also pretends to succeed, so that LTTng releases its lock before it waits in recvmsg(). */
static ssize_t checked_sendmsg(int fd, const struct msghdr *message, int flags)
{
	return is_lost(fd) ? iov_len(message->msg_iov, message->msg_iovlen) :
			     REAL(sendmsg)(fd, message, flags);
}

/* Returns the socket's SO_RCVTIMEO, or INT64_MAX if it has none. */
static int64_t receive_timeout_ms(int fd)
{
	struct timeval limit = { 0 };

	getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &(socklen_t){ sizeof(limit) });
	return timerisset(&limit) ? limit.tv_sec * 1000 + limit.tv_usec / 1000 + 1 : INT64_MAX;
}

/*
 * Waits in poll(), and never in recvmsg(): after SIGCONT or setuid(), the kernel would restart a
 * blocked recvmsg() on whichever file has the number by then. When this function fails, LTTng
 * reconnects to its session daemon.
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
	/*
	 * Delay the reconnection once. The program may still be closing descriptors, and may expect
	 * to get the lowest numbers for the files that it opens next.
	 */
	if (atomic_exchange(&file_ids[fd], LOST_FILE_ID) != LOST_FILE_ID)
		poll(NULL, 0, CHECK_INTERVAL_MS);
	errno = ECONNRESET;
	return -1;
}

static int checked_shutdown(int fd, int how)
{
	return is_lost(fd) ? 0 : REAL(shutdown)(fd, how);
}

/*
 * Records the descriptors that LTTng opened before the redirection. lttng_ust_safe_close_fd() calls
 * back for each descriptor that LTTng does not track. It does so under LTTng's lock, so no
 * concurrent change is missed.
 */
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
