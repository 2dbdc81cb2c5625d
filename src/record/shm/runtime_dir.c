/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A recorder holds a lock on its directory for as long as it lives, and creates a marker file once
 * it has the lock. So a directory with the marker and without the lock is orphaned.
 */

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
#define LOCKED_MARKER "locked"

/*
 * After this long, a directory without the marker is of a recorder that was killed as it started.
 */
#define MARKER_TIMEOUT_SECONDS 60

static int open_directory(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void visit_if_orphaned(const char *path, void (*visit)(struct runtime_dir *, void *),
			      void *arg)
{
	int fd = open_directory(path);
	struct stat status;
	struct runtime_dir runtime_dir;

	if (fd < 0)
		return;
	text_copy(runtime_dir.path, path);
	if (!fstat(fd, &status) && status.st_uid == geteuid() && !flock(fd, LOCK_EX | LOCK_NB) &&
	    (!faccessat(fd, LOCKED_MARKER, F_OK, 0) ||
	     time(NULL) > status.st_mtime + MARKER_TIMEOUT_SECONDS))
		visit(&runtime_dir, arg);
	close(fd);
}

void runtime_dir_each_orphaned(void (*visit)(struct runtime_dir *runtime_dir, void *arg), void *arg)
{
	glob_t found;

	if (glob(PREFIX "??????", GLOB_NOSORT, NULL, &found))
		return;
	for_each(path, found.gl_pathv, found.gl_pathc)
		visit_if_orphaned(*path, visit, arg);
	globfree(&found);
}

bool runtime_dir_create(struct runtime_dir *runtime_dir, struct errmsg *errmsg)
{
	int lock;

	text_copy(runtime_dir->path, PREFIX "XXXXXX");
	if (!mkdtemp(runtime_dir->path)) {
		*runtime_dir->path = '\0';
		return errmsg_set(errmsg, "cannot make a directory in " SHM_DIRECTORY ": %m");
	}
	/* The descriptor is never closed, so the lock lasts as long as the recorder. */
	lock = open_directory(runtime_dir->path);
	if (lock >= 0 && !flock(lock, LOCK_EX))
		mknodat(lock, LOCKED_MARKER, S_IFREG | 0600, 0);
	return true;
}

void runtime_dir_remove(struct runtime_dir *runtime_dir)
{
	if (*runtime_dir->path)
		disk_remove_tree(runtime_dir->path);
	*runtime_dir->path = '\0';
}
