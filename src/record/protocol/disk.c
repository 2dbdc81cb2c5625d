/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Only disk_make_directories() reports errors. The other functions do what they can. */

#include "config.h"

#include "record/protocol/disk.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REMOVAL_PASSES_MAX 8

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	(void)status;
	(void)type;
	(void)where;
	remove(path);
	return 0;
}

void disk_remove_tree(const char *path)
{
	/* Repeat, since a consumer whose daemon was killed goes on creating files for a moment. */
	for (int i = 0;
	     i < REMOVAL_PASSES_MAX && !nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); i++)
		;
}

int disk_make_directories(char *path)
{
	int error = 0;

	for (char *end = path; *end && !error;) {
		char separator;

		end += 1 + strcspn(end + 1, "/");
		separator = *end;
		*end = '\0';
		if (access(path, F_OK) && mkdir(path, 0777) && errno != EEXIST)
			error = errno;
		*end = separator;
	}
	return error;
}

void disk_walk(const char *path, void (*visit)(const FTSENT *file, void *arg), void *arg)
{
	FTS *tree = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

	if (!tree)
		return;
	for (const FTSENT *file; (file = fts_read(tree));)
		if (file->fts_info == FTS_D || file->fts_info == FTS_F)
			visit(file, arg);
	fts_close(tree);
}

static void set_permissions(const FTSENT *file, void *mode)
{
	mode_t current = file->fts_statp->st_mode;
	mode_t wanted = *(mode_t *)mode & (S_ISDIR(current) ? ACCESSPERMS : DEFFILEMODE);

	if ((current & ACCESSPERMS) != wanted)
		chmod(file->fts_path, wanted | (current & S_ISGID));
}

void disk_copy_permissions(const char *path, const char *reference)
{
	struct stat status;

	if (!stat(reference, &status))
		disk_walk(path, set_permissions, &status.st_mode);
}

uint64_t disk_free_bytes(const char *directory)
{
	struct statvfs disk;

	/* A file system without a size limit reports 0 blocks. */
	return statvfs(directory, &disk) || !disk.f_blocks ?
		       UINT64_MAX :
		       (uint64_t)disk.f_bavail * disk.f_frsize;
}
