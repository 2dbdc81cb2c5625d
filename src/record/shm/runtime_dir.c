/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A recorder holds a lock on its home for as long as it lives, and marks it once it has that. */

#include "config.h"

#include "record/shm/runtime_dir.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "record/protocol/disk.h"
#include "record/shm/buffer_plan.h"

#define PREFIX SHM_DIRECTORY "/efa-trace."
#define MARK "locked"

/* After this long, a home without the mark is that of a recorder that was killed as it started. */
#define MARKING_SECONDS 60

static int open_home(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void visit_if_deserted(const char *path, void (*visit)(struct home *, void *), void *arg)
{
	int fd = open_home(path);
	struct stat status;
	struct home home;

	if (fd < 0)
		return;
	text_copy(home.path, path);
	if (!fstat(fd, &status) && status.st_uid == geteuid() && !flock(fd, LOCK_EX | LOCK_NB) &&
	    (!faccessat(fd, MARK, F_OK, 0) || time(NULL) > status.st_mtime + MARKING_SECONDS))
		visit(&home, arg);
	close(fd);
}

void homes_each_deserted(void (*visit)(struct home *home, void *arg), void *arg)
{
	glob_t homes;

	if (glob(PREFIX "??????", GLOB_NOSORT, NULL, &homes))
		return;
	for_each(path, homes.gl_pathv, homes.gl_pathc)
		visit_if_deserted(*path, visit, arg);
	globfree(&homes);
}

bool home_make(struct home *home, struct errmsg *errmsg)
{
	int lock;

	text_copy(home->path, PREFIX "XXXXXX");
	if (!mkdtemp(home->path)) {
		*home->path = '\0';
		return errmsg_set(errmsg, "cannot make a directory in " SHM_DIRECTORY ": %m");
	}
	/* Never closed. */
	lock = open_home(home->path);
	if (lock >= 0 && !flock(lock, LOCK_EX))
		mknodat(lock, MARK, S_IFREG | 0600, 0);
	return true;
}

void home_remove(struct home *home)
{
	if (*home->path)
		disk_remove(home->path);
	*home->path = '\0';
}
