/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses /proc/PID/maps. */

#include "config.h"

#include "record/daemon/recording/mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"

#define DELETED " (deleted)"

static void add_line(struct mappings *mappings, const char *line, bool only_executable)
{
	struct mapping mapping = { 0 };
	char access[5];
	size_t len;
	int used = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.inode,
		   &used) != 5)
		return;
	mapping.is_executable = strchr(access, 'x');
	if (only_executable && !mapping.is_executable)
		return;
	line += used;
	len = strcspn(line, "\n");
	mapping.is_deleted = len > strlen(DELETED) &&
			     !strncmp(line + len - strlen(DELETED), DELETED, strlen(DELETED));
	mapping.path =
		arena_strndup(&mappings->arena, line, len - mapping.is_deleted * strlen(DELETED));
	*arena_push(&mappings->arena, mappings->each, mappings->count) = mapping;
}

/* A process that ends meanwhile cuts the file short. Its link `exe` is then gone too. */
bool mappings_read(struct mappings *mappings, pid_t pid, bool only_executable)
{
	char *path = text_format("/proc/%d/maps", pid), *line = NULL;
	char *program = text_format("/proc/%d/exe", pid);
	FILE *file = fopen(path, "re");
	struct mappings copy = { 0 };
	struct stat status;
	size_t size = 0;
	bool is_whole;

	while (file && getline(&line, &size, file) > 0)
		add_line(&copy, line, only_executable);
	is_whole = copy.count && (!mappings->count || !stat(program, &status));
	mappings_free(is_whole ? mappings : &copy);
	if (is_whole)
		*mappings = copy;
	if (file)
		fclose(file);
	free(line);
	free(program);
	free(path);
	return is_whole;
}

void mappings_free(struct mappings *mappings)
{
	arena_free(&mappings->arena);
	*mappings = (struct mappings){ 0 };
}

const struct mapping *mappings_find(const struct mappings *mappings, uint64_t address)
{
	for_each(mapping, mappings->each, mappings->count)
		if (mapping->start <= address && address < mapping->end)
			return mapping;
	return NULL;
}

/* Of the files that were replaced, as by a rebuild, only the program itself can still be read. */
char *mapping_file(const struct mapping *mapping, pid_t pid)
{
	struct stat status;
	char *path;

	if (!mapping->inode)
		return NULL;
	if (!mapping->is_deleted)
		return text_format("/proc/%d/root%s", pid, mapping->path);
	path = text_format("/proc/%d/exe", pid);
	if (!stat(path, &status) && status.st_ino == mapping->inode)
		return path;
	free(path);
	return NULL;
}
