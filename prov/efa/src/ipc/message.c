/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The socket between a process and its recorder. These functions are safe in a forked child. */

#include "ipc/message.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

union efa_tp_fd_cmsg {
	struct cmsghdr header;
	char buffer[CMSG_SPACE(sizeof(int))];
};

socklen_t efa_tp_ipc_address(struct sockaddr_un *address, const char *name)
{
	size_t len = MIN(strlen(name), sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, name, len);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

/* Any user can bind an abstract socket's name, so check who is listening. */
static bool is_own_user(int sock)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (!getsockopt(sock, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid())
		return true;
	errno = EACCES;
	return false;
}

int efa_tp_ipc_connect(const char *name, bool wait)
{
	int sock = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | (wait ? 0 : SOCK_NONBLOCK), 0);
	struct timeval timeout = { .tv_sec = EFA_TP_REPLY_TIMEOUT_MS / 1000 };
	struct sockaddr_un address;
	socklen_t len = efa_tp_ipc_address(&address, name);

	if (sock < 0)
		return -1;
	setsockopt(sock, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	if (!TEMP_FAILURE_RETRY(connect(sock, (struct sockaddr *)&address, len)) &&
	    is_own_user(sock))
		return sock;
	close(sock);
	return -1;
}

bool efa_tp_ipc_send(int sock, struct efa_tp_message *message, int fd)
{
	union efa_tp_fd_cmsg control = { .buffer = { 0 } };
	struct iovec body = { message, sizeof(*message) };
	struct msghdr header = { .msg_iov = &body, .msg_iovlen = 1 };

	message->version = EFA_TP_IPC_VERSION;
	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		header.msg_control = &control;
		header.msg_controllen = sizeof(control);
	}
	return TEMP_FAILURE_RETRY(sendmsg(sock, &header, MSG_NOSIGNAL)) == sizeof(*message);
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Uses a fixed deadline, so that a profiler's signals cannot extend the wait forever. */
static bool wait_readable(int sock, int timeout_ms)
{
	int64_t deadline = now_ms() + timeout_ms;
	int ready;

	while ((ready = poll(&(struct pollfd){ sock, POLLIN, 0 }, 1, timeout_ms)) < 0 &&
	       errno == EINTR && (timeout_ms = deadline - now_ms()) > 0)
		;
	return ready > 0;
}

bool efa_tp_ipc_receive(int sock, struct efa_tp_message *message, int *fd, int timeout_ms)
{
	union efa_tp_fd_cmsg control = { .buffer = { 0 } };
	struct iovec body = { message, sizeof(*message) };
	struct msghdr header = { .msg_iov = &body,
				 .msg_iovlen = 1,
				 .msg_control = &control,
				 .msg_controllen = fd ? sizeof(control) : 0 };

	if (!wait_readable(sock, timeout_ms)) {
		errno = ETIMEDOUT;
		return false;
	}
	if (recvmsg(sock, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != sizeof(*message) ||
	    message->version != EFA_TP_IPC_VERSION) {
		errno = EPIPE;
		return false;
	}
	message->name[sizeof(message->name) - 1] = '\0';
	message->gid[sizeof(message->gid) - 1] = '\0';
	message->text[sizeof(message->text) - 1] = '\0';
	if (fd && control.header.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	else if (fd)
		*fd = -1;
	return true;
}

bool efa_tp_ipc_call(const char *name, struct efa_tp_message *message, bool wait_for_reply, int *fd)
{
	int sock = efa_tp_ipc_connect(name, wait_for_reply);
	bool done;

	if (sock < 0)
		return false;
	message->pid = getpid();
	done = efa_tp_ipc_send(sock, message, -1) &&
	       (!wait_for_reply || efa_tp_ipc_receive(sock, message, fd, EFA_TP_REPLY_TIMEOUT_MS));
	close(sock);
	return done;
}
