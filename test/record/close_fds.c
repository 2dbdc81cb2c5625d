/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: close_fds [wait]
 *
 * Loads libfabric. Its children, and finally the process itself, then close or replace all their
 * descriptors, each by a different method. Prints how many lines they write to the file `mine`.
 */

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/fabric.h>

#define FD_LIMIT 2048

enum method {
	CLOSE,
	CLOSE_RANGE,
	CLOSEFROM,
	CLOSE_ODD,
	REPLACE,
	METHODS
};

static bool is_open(int fd)
{
	return fcntl(fd, F_GETFD) >= 0;
}

/* The lines stay in their buffers until after LTTng's destructor. */
static void replace_with_files(void)
{
	int file = open("mine", O_WRONLY | O_CREAT | O_APPEND, 0600), lines = 0;

	for (int fd = 3; fd < FD_LIMIT; fd++)
		if (is_open(fd) && dup2(file, fd) == fd)
			lines += fputs("mine\n", fdopen(fd, "a")) >= 0;
	printf("%d lines\n", lines);
}

static void close_all(enum method method)
{
	int mine = fcntl(STDERR_FILENO, F_DUPFD, 3);

	if (method == CLOSE || method == CLOSE_ODD)
		for (int fd = 3; fd < FD_LIMIT; fd += method == CLOSE ? 1 : 2)
			close(fd);
	else if (method == CLOSE_RANGE)
		close_range(3, UINT_MAX, 0);
	else if (method == CLOSEFROM)
		closefrom(3);
	else
		replace_with_files();
	assert(method >= CLOSE_ODD || !is_open(mine));
}

static void fail(void)
{
	errno = ENOENT;
}

/* With function tracing, these calls fill several sub-buffers. */
static void keep_errno(void)
{
	for (int i = 0; i < 100000; i++) {
		fail();
		assert(errno == ENOENT);
	}
}

/* Prints `name`, and waits until a file of that name exists. */
static void pause_at(const char *name)
{
	puts(name);
	fflush(stdout);
	while (access(name, F_OK))
		usleep(10000);
}

/*
 * Replaces every descriptor with one socket, which LTTng's thread must neither use nor shut down.
 */
static void replace_with_socket(void)
{
	int ends[2];
	char bytes[2];

	pause_at("loaded");
	assert(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
	for (int fd = 3; fd < FD_LIMIT; fd++)
		if (is_open(fd) && fd != ends[1])
			dup2(ends[0], fd);
	assert(write(ends[1], "x", 1) == 1);
	/* setgid() signals every thread, which interrupts their system calls. */
	assert(!setgid(getgid()));
	pause_at("replaced");
	assert(read(ends[0], bytes, 2) == 1);
	assert(read(ends[1], bytes, 2) < 0 && errno == EAGAIN);
}

int main(int argc, char **argv)
{
	struct fi_info *hints = fi_allocinfo(), *info;
	struct fid_fabric *fabric;

	(void)argv;
	hints->fabric_attr->prov_name = "shm";
	assert(!fi_getinfo(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
	assert(!fi_fabric(info->fabric_attr, &fabric, NULL));
	close(STDIN_FILENO);
	for (enum method method = 0; method < METHODS; method++) {
		int status;

		if (!fork()) {
			assert(open("/dev/null", O_RDONLY) == STDIN_FILENO);
			close_all(method);
			exit(EXIT_SUCCESS);
		}
		assert(wait(&status) > 0 && !status);
	}
	if (argc > 1) {
		replace_with_socket();
	} else {
		close_all(CLOSEFROM);
		keep_errno();
	}
	return EXIT_SUCCESS;
}
