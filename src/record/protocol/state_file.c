/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads and writes small files on a file system that the nodes share. */

#include "config.h"

#include "record/protocol/state_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct state_file state_file(const struct trace_dir *directory, const char *format, ...)
{
	struct state_file file;
	int len = snprintf(file.path, sizeof(file.path), "%s/", directory->state_path);
	va_list args;

	va_start(args, format);
	vsnprintf(file.path + len, sizeof(file.path) - len, format, args);
	va_end(args);
	return file;
}

static bool write_file(const char *path, int flags, const void *content, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);

	if (fd < 0)
		return false;
	/* Ignore a failed write: every reader copes with a short file. */
	if (size)
		(void)!write(fd, content, size);
	close(fd);
	return true;
}

bool state_file_create(struct state_file file, const void *content, size_t size)
{
	return write_file(file.path, O_CREAT | O_EXCL, content, size);
}

void state_file_rewrite(struct state_file file, const void *content, size_t size)
{
	write_file(file.path, 0, content, size);
}

bool state_file_read(struct state_file file, void *content, size_t size)
{
	int fd = open(file.path, O_RDONLY | O_CLOEXEC);
	bool is_complete = fd >= 0 && read(fd, content, size) == (ssize_t)size;

	if (fd >= 0)
		close(fd);
	if (!is_complete)
		memset(content, 0, size);
	return is_complete;
}

/* NFS caches that a name was missing, until the directory is opened again. */
bool state_file_exists(const struct trace_dir *directory, struct state_file file)
{
	int fd = open(directory->state_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		close(fd);
	return !access(file.path, F_OK);
}

bool state_file_each(const struct trace_dir *directory, const char *prefix,
		     bool (*visit)(const struct trace_dir *, const char *rest, void *), void *arg)
{
	DIR *dir = opendir(directory->state_path);
	const struct dirent *entry;
	bool found = false;

	if (!dir)
		return false;
	while (!found && (entry = readdir(dir)))
		if (!strncmp(entry->d_name, prefix, strlen(prefix)))
			found = visit(directory, entry->d_name + strlen(prefix), arg);
	closedir(dir);
	return found;
}
