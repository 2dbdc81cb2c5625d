/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A recursive directory walk. It also recognises files that a user may mistake for a trace. */

#include "config.h"

#include "ctf/discover.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash_table.h"
#include "ctf/limits.h"
#include "ctf/metadata.h"

struct directory_walk {
	const struct ctf_discovery *discovery;
	/* The directories visited, by device and inode. Symbolic links may lead to one twice. */
	struct hash_table seen;
	bool has_stopped;
};

static size_t read_start(const char *path, void *buffer, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t got = file ? fread(buffer, 1, size, file) : 0;

	if (file)
		fclose(file);
	return got;
}

/* Returns a hint for the user if the file is an archive or a lone data stream, or else NULL. */
static const char *describe_file(const char *path)
{
	static const char stream[] =
		"it is a CTF stream, but its directory lacks the file `metadata`, "
		"without which it cannot be read";
	static const char archive[] = "it is an archive: unpack it, and give the directory";
	static const struct {
		size_t offset;
		const char *magic, *meaning;
	} kinds[] = {
		{ 0, "\xc1\x1f\xfc\xc1", stream },
		{ 0, "\xc1\xfc\x1f\xc1", stream },
		{ 0, "\x1f\x8b", archive },
		{ 0, "PK\3\4", archive },
		{ 0, "BZh", archive },
		{ 0, "\3757zXZ", archive },
		{ 0, "\x28\xb5\x2f\xfd", archive },
		{ 257, "ustar", archive },
	};
	char start[272] = "";

	read_start(path, start, sizeof(start));
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (!memcmp(start + kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)))
			return kinds[i].meaning;
	return NULL;
}

static bool mark_seen(struct directory_walk *walk, const struct stat *directory)
{
	return !hash_table_put(&walk->seen, directory->st_dev, directory->st_ino, walk);
}

/* macOS adds ._NAME beside each file that it copies. */
static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

int ctf_list_directory(const char *directory, struct dirent ***entries)
{
	return scandir(directory, entries, is_visible, alphasort);
}

static bool has_metadata(const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct stat status;
	bool found = !stat(path, &status) && S_ISREG(status.st_mode);

	free(path);
	return found;
}

static void walk_directory(struct directory_walk *walk, const char *directory, unsigned int depth);

/* Once a file has produced a hint, `*skip_hints` is set, so a directory gives at most one. */
static void walk_entry(struct directory_walk *walk, const char *path, unsigned int depth,
		       bool *skip_hints)
{
	const char *hint;
	struct stat status;

	if (stat(path, &status))
		return;
	if (S_ISDIR(status.st_mode) && mark_seen(walk, &status)) {
		walk_directory(walk, path, depth + 1);
	} else if (S_ISREG(status.st_mode) && !*skip_hints && (hint = describe_file(path))) {
		walk->discovery->on_error(walk->discovery->arg, path, hint);
		*skip_hints = true;
	}
}

static void walk_directory(struct directory_walk *walk, const char *directory, unsigned int depth)
{
	const struct ctf_discovery *discovery = walk->discovery;
	unsigned int slice_count = !depth && discovery->slice_count ? discovery->slice_count : 1,
		     slice = discovery->slice % slice_count;
	struct dirent **entries;
	struct errmsg errmsg;
	int count = depth > CTF_DIRECTORY_DEPTH_MAX ? -1 : ctf_list_directory(directory, &entries);
	bool skip_hints;

	if (count < 0) {
		if (depth > CTF_DIRECTORY_DEPTH_MAX)
			errmsg_set(&errmsg, "it is over %d directories deep, which is the limit",
				   CTF_DIRECTORY_DEPTH_MAX);
		else
			errmsg_set(&errmsg, "%m");
		if (!slice && discovery->on_error)
			discovery->on_error(discovery->arg, directory, errmsg.text);
		return;
	}
	skip_hints = has_metadata(directory);
	if (skip_hints && !slice)
		walk->has_stopped = !discovery->on_trace(discovery->arg, directory);
	skip_hints |= !discovery->on_error;
	for (int i = 0; i < count; i++) {
		/* Slice 0 gets all regular files, so that only one rank reports a hint. */
		bool is_file = entries[i]->d_type == DT_REG;

		if (!walk->has_stopped &&
		    (is_file ? !slice && !skip_hints : i % slice_count == slice)) {
			char *path = text_format("%s/%s", directory, entries[i]->d_name);

			walk_entry(walk, path, depth, &skip_hints);
			free(path);
		}
		free(entries[i]);
	}
	free(entries);
}

static bool reject_file(const char *path, struct errmsg *errmsg)
{
	char *copy = text_format("%s", path), *directory = dirname(copy);

	if (has_metadata(directory))
		errmsg_set(errmsg, "%s is one file of a trace: give its directory, %s", path,
			   directory);
	else
		errmsg_set(errmsg, "%s: %s", path,
			   describe_file(path) ?: "it is a file, and a trace is a directory");
	free(copy);
	return false;
}

bool ctf_discover_traces(const struct ctf_discovery *discovery, const char *directory,
			 struct errmsg *errmsg)
{
	struct directory_walk walk = { .discovery = discovery };
	struct stat status;
	char *root;

	if (stat(directory, &status))
		return errmsg_set(errmsg, "cannot read %.900s: %m", directory);
	if (!S_ISDIR(status.st_mode))
		return S_ISREG(status.st_mode) ?
			       reject_file(directory, errmsg) :
			       errmsg_set(errmsg, "%s is not a directory", directory);
	root = text_format("%s", directory);
	for (size_t end = strlen(root); end > 1 && root[end - 1] == '/';)
		root[--end] = '\0';
	mark_seen(&walk, &status);
	walk_directory(&walk, root, 0);
	hash_table_free(&walk.seen, NULL);
	free(root);
	return true;
}
