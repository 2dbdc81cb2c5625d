/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each file beside a trace's metadata is taken for a stream. */

#include "config.h"

#include "ctf/loader.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "ctf/intern.h"
#include "ctf/walk.h"

void ctf_search_set_aside(void *arg, const char *path, const char *cause)
{
	struct ctf_search *search = arg;

	if (!search->failed_path) {
		search->failed_path = text_format("%s", path);
		errmsg_set(&search->failure, "%s", cause);
	} else if (comm_is_root(search->trace->comm)) {
		ctf_warn(search->trace, path, "%s", cause);
	}
}

struct ctf_layout *ctf_search_add_layout(struct ctf_search *search, const char *directory,
					 const char *metadata, size_t size)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct ctf_trace *trace = search->trace;
	struct errmsg errmsg;
	bool cut = false;
	struct ctf_layout *layout = ctf_layout_parse(metadata, size, &cut, &errmsg);

	if (!layout)
		ctf_search_set_aside(search, path, errmsg.text);
	else if (cut && comm_is_root(trace->comm))
		ctf_warn(trace, path,
			 "it is cut short at byte %zu, so the last kinds of event are unknown",
			 size);
	free(path);
	if (!layout)
		return NULL;
	return *arena_push(&trace->arena, trace->layouts, trace->layout_count) =
		       ctf_share(layout, &trace->arena, &search->parts);
}

static uint64_t take_file(struct ctf_trace *trace, const char *path,
			  const struct ctf_layout *layout)
{
	struct ctf_file *file;
	struct stat status;

	if (stat(path, &status)) {
		if (layout)
			ctf_warn(trace, path, "%m; it is left out");
		return 0;
	}
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return 0;
	if (layout) {
		file = arena_push(&trace->arena, trace->files, trace->file_count);
		file->path = arena_strdup(&trace->arena, path);
		file->size = status.st_size;
		file->layout = layout;
	}
	return status.st_size;
}

uint64_t ctf_search_list_files(struct ctf_trace *trace, const char *directory,
			       const struct ctf_layout *layout)
{
	struct dirent **entries = NULL;
	int count = ctf_list_directory(directory, &entries);
	uint64_t bytes = 0;

	if (count < 0 && layout)
		ctf_warn(trace, directory, "%m; it is left out");
	for (int i = 0; i < count; i++) {
		char *path = text_format("%s/%s", directory, entries[i]->d_name);

		if (strcmp(entries[i]->d_name, CTF_METADATA) != 0)
			bytes += take_file(trace, path, layout);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return bytes;
}

void ctf_search_found_none(const char *directory, struct errmsg *errmsg)
{
	errmsg_set(errmsg, "there is no trace in %s: no directory in it has a file `metadata`",
		   directory);
}

bool ctf_search_end(struct ctf_search *search, const char *directory, struct errmsg *errmsg)
{
	struct ctf_trace *trace = search->trace;

	if (!search->failed_path)
		ctf_search_found_none(directory, errmsg);
	else if (!trace->layout_count)
		errmsg_set(errmsg, "%s: %s", search->failed_path, search->failure.text);
	else if (comm_is_root(trace->comm))
		ctf_warn(trace, search->failed_path, "%s", search->failure.text);
	hash_table_free(&search->parts, NULL);
	free(search->failed_path);
	return trace->layout_count;
}

static bool take_trace(void *arg, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct ctf_search *search = arg;
	const struct ctf_layout *layout = NULL;
	struct errmsg errmsg;
	size_t size;
	char *metadata = ctf_read_metadata(path, &size, &errmsg);

	if (metadata)
		layout = ctf_search_add_layout(search, directory, metadata, size);
	else
		ctf_search_set_aside(search, path, errmsg.text);
	if (layout)
		ctf_search_list_files(search->trace, directory, layout);
	free(metadata);
	free(path);
	return true;
}

bool ctf_search(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg)
{
	struct ctf_search search = { .trace = trace };

	return ctf_walk(&(struct ctf_walk){ take_trace, ctf_search_set_aside, .arg = &search },
			directory, errmsg) &&
	       ctf_search_end(&search, directory, errmsg);
}
