/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A trace is a folder with a file called metadata. Its other files are streams. */

#include "config.h"

#include "ctf/search.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctf/limits.h"
#include "ctf/share.h"

#define METADATA "metadata"

struct search {
	struct ctf_trace *trace;
	/* The folders seen so far: links may lead to one twice. */
	void *seen;
	struct index parts;
	/* What could not be used. The first is told of last, since it may be all there is to say.
	 */
	char *failed_path;
	struct problem failure;
};

static void set_aside(struct search *search, const char *path, const struct problem *problem)
{
	if (search->failed_path) {
		ctf_warn(search->trace, path, "%s", problem->text);
		return;
	}
	search->failed_path = text_format("%s", path);
	search->failure = *problem;
}

static size_t read_start(const char *path, void *buffer, size_t size)
{
	FILE *file = fopen(path, "re");
	size_t got = file ? fread(buffer, 1, size, file) : 0;

	if (file)
		fclose(file);
	return got;
}

/* Returns what the file seems to be, if it is something that a user may take for a trace. */
static const char *recognise(const char *path)
{
	static const char stream[] =
		"it is a CTF stream, but its folder lacks the file `metadata`, "
		"without which it cannot be read";
	static const char archive[] = "it is an archive: unpack it, and give the folder";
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
	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
		if (!memcmp(start + kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)))
			return kinds[i].meaning;
	return NULL;
}

static struct ctf_layout *load_layout(struct search *search, const char *path, size_t size)
{
	struct ctf_trace *trace = search->trace;
	struct ctf_layout *layout = NULL;
	struct problem problem;
	bool cut = false;

	if (size > CTF_METADATA_MAX) {
		problem_set(&problem, "it is over %d MiB, which is the limit",
			    CTF_METADATA_MAX >> 20);
	} else if (access(path, R_OK)) {
		problem_set(&problem, "%m");
	} else {
		char *bytes = memory_resize(NULL, size, 1);

		layout = ctf_layout_parse(bytes, read_start(path, bytes, size), &cut, &problem);
		free(bytes);
	}
	if (!layout) {
		set_aside(search, path, &problem);
		return NULL;
	}
	if (cut)
		ctf_warn(trace, path,
			 "it is cut short at byte %zu, so the last kinds of event are unknown",
			 size);
	return *arena_push(&trace->arena, trace->layouts, trace->layout_count) =
		       ctf_share(layout, &trace->arena, &search->parts);
}

static int by_identity(const void *left, const void *right)
{
	return memcmp(left, right, 2 * sizeof(uint64_t));
}

static bool is_new(struct search *search, const struct stat *folder)
{
	uint64_t *key = memory_resize(NULL, 2, sizeof(*key));
	void **node;

	key[0] = folder->st_dev;
	key[1] = folder->st_ino;
	node = tsearch(key, &search->seen, by_identity);
	if (node && *node == key)
		return true;
	free(key);
	return false;
}

/* macOS adds ._NAME beside each file that it copies. */
static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

/* What a folder holds decides what each of its files is. */
struct place {
	const struct ctf_layout *layout;
	bool has_metadata, told;
};

static void take_file(struct search *search, struct place *place, const char *path, uint64_t size)
{
	struct ctf_trace *trace = search->trace;
	struct problem problem;
	const char *meaning;

	if (place->layout && size) {
		struct ctf_file *file = arena_push(&trace->arena, trace->files, trace->file_count);

		file->path = arena_text(&trace->arena, path, strlen(path));
		file->size = size;
		file->layout = place->layout;
	} else if (!place->has_metadata && !place->told && (meaning = recognise(path))) {
		place->told = !problem_set(&problem, "%s", meaning);
		set_aside(search, path, &problem);
	}
}

static void search_folder(struct search *search, const char *folder, unsigned int depth)
{
	char *metadata = text_format("%s/" METADATA, folder);
	struct place place = { 0 };
	struct dirent **entries;
	struct problem problem;
	struct stat status;
	int count = depth > CTF_FOLDER_DEPTH_MAX ? -1 :
						   scandir(folder, &entries, is_visible, alphasort);

	if (count < 0) {
		if (depth > CTF_FOLDER_DEPTH_MAX)
			problem_set(&problem, "it is over %d folders deep, which is the limit",
				    CTF_FOLDER_DEPTH_MAX);
		else
			problem_set(&problem, "%m");
		set_aside(search, folder, &problem);
		free(metadata);
		return;
	}
	place.has_metadata = !stat(metadata, &status) && S_ISREG(status.st_mode);
	if (place.has_metadata)
		place.layout = load_layout(search, metadata, status.st_size);
	for (int i = 0; i < count; i++) {
		char *path = text_format("%s/%s", folder, entries[i]->d_name);

		if (stat(path, &status)) {
			status.st_mode = 0;
			if (place.layout)
				ctf_warn(search->trace, path, "%m; it is left out");
		}
		if (S_ISDIR(status.st_mode) && is_new(search, &status))
			search_folder(search, path, depth + 1);
		else if (S_ISREG(status.st_mode) && strcmp(path, metadata) != 0)
			take_file(search, &place, path, status.st_size);
		free(path);
		free(entries[i]);
	}
	free(entries);
	free(metadata);
}

static bool explain_file(const char *path, struct problem *problem)
{
	char *copy = text_format("%s", path), *folder = dirname(copy);
	char *metadata = text_format("%s/" METADATA, folder);

	if (!access(metadata, F_OK))
		problem_set(problem, "%s is one file of a trace: give its folder, %s", path,
			    folder);
	else
		problem_set(problem, "%s: %s", path,
			    recognise(path) ?: "it is a file, and a trace is a folder");
	free(metadata);
	free(copy);
	return false;
}

bool ctf_search(struct ctf_trace *trace, const char *folder, struct problem *problem)
{
	struct search search = { .trace = trace };
	struct stat status;
	char *root;

	if (stat(folder, &status))
		return problem_set(problem, "cannot read %.900s: %m", folder);
	if (!S_ISDIR(status.st_mode))
		return S_ISREG(status.st_mode) ? explain_file(folder, problem) :
						 problem_set(problem, "%s is not a folder", folder);
	root = text_format("%s", folder);
	for (size_t end = strlen(root); end > 1 && root[end - 1] == '/';)
		root[--end] = '\0';
	is_new(&search, &status);
	search_folder(&search, root, 0);
	tdestroy(search.seen, free);
	index_free(&search.parts, NULL);
	free(root);

	if (!search.failed_path)
		problem_set(problem,
			    "there is no trace in %s: no folder in it has a file `metadata`",
			    folder);
	else if (trace->layout_count)
		ctf_warn(trace, search.failed_path, "%s", search.failure.text);
	else
		problem_set(problem, "%s: %s", search.failed_path, search.failure.text);
	free(search.failed_path);
	return trace->layout_count;
}
