/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The temporary file is in the target's directory, so that rename() is atomic. */

#include "config.h"

#include "base/atomic_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *_Atomic pending_temp_path, *_Atomic path_to_remove;

static void remove_and_reraise(int signal)
{
	if (pending_temp_path)
		unlink(pending_temp_path);
	if (path_to_remove)
		unlink(path_to_remove);
	raise(signal);
}

static void catch_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction old;

	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(signals[i],
				  &(struct sigaction){ .sa_handler = remove_and_reraise,
						       .sa_flags = SA_RESETHAND },
				  NULL);
}

bool atomic_file_write(const char *path,
		       bool (*fill)(const char *temp_path, void *arg, struct errmsg *errmsg),
		       void *arg, struct errmsg *errmsg)
{
	/* Replace the target of a symbolic link, and not the link itself. */
	char *real = realpath(path, NULL);
	const char *file = real ?: path;
	/* The "./" keeps SQLite from interpreting names such as :memory: and file:x. */
	char *temp_path = text_format("%s%s.%d.part", *file == '/' ? "" : "./", file, getpid());
	struct errmsg cause;
	struct stat status;
	bool done = stat(path, &status) || S_ISREG(status.st_mode) ||
		    errmsg_set(&cause, "it is not a regular file");
	int fd;

	catch_signals();
	pending_temp_path = temp_path;
	fd = done ? open(temp_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
	if (fd >= 0) {
		close(fd);
		done = fill(temp_path, arg, &cause) &&
		       (!rename(temp_path, file) || errmsg_set(&cause, "%m"));
		if (!done)
			unlink(temp_path);
	} else if (done) {
		done = errmsg_set(&cause, "%m");
	}
	pending_temp_path = NULL;
	free(temp_path);
	free(real);
	return done || errmsg_set(errmsg, "cannot write %.400s: %.400s", path, cause.text);
}

void atomic_file_remove_on_signal(const char *path)
{
	path_to_remove = path;
	catch_signals();
}
