/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The user's directories come first, since they may hold a copy that is not stripped. */

#include "config.h"

#include "symbols/search.h"

#include <stdlib.h>

#include "base/text.h"

static const char **directories;
static size_t directory_count;

struct wanted_binary {
	struct elf_file *file;
	const struct build_id *id;
	uint64_t size;
};

void binary_search_add(const char *directory)
{
	directories = memory_resize(directories, directory_count + 1, sizeof(*directories));
	directories[directory_count++] = directory;
}

static const char *open_if_same(const struct wanted_binary *wanted, const char *path)
{
	const char *cause = elf_file_open(wanted->file, path);

	if (cause)
		return cause;
	if (*wanted->id->text && strcmp(wanted->id->text, wanted->file->id.text) != 0)
		cause = "its build ID is not that of the binary that was traced";
	else if (!*wanted->id->text && wanted->size && wanted->size != wanted->file->size)
		cause = "its size is not that of the binary that was traced";
	if (cause)
		elf_file_close(wanted->file);
	return cause;
}

/* Frees `path`. */
static bool is_at(const struct wanted_binary *wanted, char *path)
{
	bool is_open = !open_if_same(wanted, path);

	free(path);
	return is_open;
}

const char *binary_search(struct elf_file *file, const char *path, const struct build_id *id,
			  uint64_t size)
{
	const struct wanted_binary wanted = { file, id, size };
	const char *name = basename(path);

	for_each(directory, directories, directory_count) {
		if (*id->text && (is_at(&wanted, text_format("%s/.build-id/%.2s/%s.debug",
							     *directory, id->text, id->text + 2)) ||
				  is_at(&wanted, text_format("%s/%s.debug", *directory, name))))
			return NULL;
		if (is_at(&wanted, text_format("%s/%s", *directory, path)) ||
		    is_at(&wanted, text_format("%s/%s", *directory, name)))
			return NULL;
	}
	if (*id->text && is_at(&wanted, text_format("%s.debug", path)))
		return NULL;
	return open_if_same(&wanted, path);
}
