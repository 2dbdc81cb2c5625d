/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* sun_path is too short for most paths, so the file is addressed through /proc/self/fd. */

#include "config.h"

#include "record/protocol/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/map.h"
#include "record/protocol/state_file.h"

/* Uses a hash, since the node's name can be too long for sun_path. */
static struct state_file file_of(const struct trace_dir *directory, const char *name)
{
	return state_file(directory, "socket.%016" PRIx64, hash_text(0, name, strlen(name)));
}

int socket_file_listen(const struct trace_dir *directory, const char *name)
{
	int state_fd = open(directory->state_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct state_file file = file_of(directory, name);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%.32s", state_fd,
		 basename(file.path));
	socket_file_remove(directory, name);
	if (listener >= 0 && (bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
			      listen(listener, SOMAXCONN))) {
		close(listener);
		listener = -1;
	}
	if (state_fd >= 0)
		close(state_fd);
	return listener;
}

void socket_file_remove(const struct trace_dir *directory, const char *name)
{
	unlink(file_of(directory, name).path);
}

/* The caller may be root, so a symbolic link to another socket must not be followed. */
bool socket_file_connect(int fd, const struct trace_dir *directory, const char *name)
{
	int file = open(file_of(directory, name).path, O_PATH | O_NOFOLLOW | O_CLOEXEC), error;
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	if (file < 0)
		return false;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	error = connect(fd, (struct sockaddr *)&address, sizeof(address)) ? errno : 0;
	close(file);
	errno = error;
	return !error;
}
