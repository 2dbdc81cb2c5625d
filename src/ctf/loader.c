/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every non-empty regular file beside a metadata file is assumed to be a data stream file. */

#include "config.h"

#include "ctf/loader.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "ctf/intern.h"
#include "ctf/discover.h"
#include "ctf/metadata.h"

void ctf_loader_report_error(void *arg, const char *path, const char *cause)
{
	struct ctf_loader *loader = arg;

	if (!loader->failed_path) {
		loader->failed_path = text_format("%s", path);
		errmsg_set(&loader->failure, "%s", cause);
	} else if (comm_is_root(loader->trace->comm)) {
		ctf_warn(loader->trace, path, "%s", cause);
	}
}

struct ctf_trace_class *ctf_loader_add_metadata(struct ctf_loader *loader, const char *directory,
						const char *metadata, size_t size)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct ctf_trace *trace = loader->trace;
	struct errmsg errmsg;
	bool is_truncated = false;
	struct ctf_trace_class *tc = ctf_metadata_parse(metadata, size, &is_truncated, &errmsg);

	if (!tc)
		ctf_loader_report_error(loader, path, errmsg.text);
	else if (is_truncated && comm_is_root(trace->comm))
		ctf_warn(trace, path,
			 "it is cut short at byte %zu, so the last kinds of event are unknown",
			 size);
	free(path);
	if (!tc)
		return NULL;
	return *arena_push(&trace->arena, trace->trace_classes, trace->trace_class_count) =
		       ctf_intern_trace_class(tc, &trace->arena, &loader->interned);
}

static uint64_t add_stream_file(struct ctf_trace *trace, const char *path,
				const struct ctf_trace_class *tc)
{
	struct ctf_file *file;
	struct stat status;

	if (stat(path, &status)) {
		if (tc)
			ctf_warn(trace, path, "%m; it is left out");
		return 0;
	}
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return 0;
	if (tc) {
		file = arena_push(&trace->arena, trace->files, trace->file_count);
		file->path = arena_strdup(&trace->arena, path);
		file->size = status.st_size;
		file->trace_class = tc;
	}
	return status.st_size;
}

uint64_t ctf_add_stream_files(struct ctf_trace *trace, const char *directory,
			      const struct ctf_trace_class *tc)
{
	struct dirent **entries = NULL;
	int count = ctf_list_directory(directory, &entries);
	uint64_t bytes = 0;

	if (count < 0 && tc)
		ctf_warn(trace, directory, "%m; it is left out");
	for (int i = 0; i < count; i++) {
		char *path = text_format("%s/%s", directory, entries[i]->d_name);

		if (strcmp(entries[i]->d_name, CTF_METADATA) != 0)
			bytes += add_stream_file(trace, path, tc);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return bytes;
}

void ctf_errmsg_no_trace(const char *directory, struct errmsg *errmsg)
{
	errmsg_set(errmsg, "there is no trace in %s: no directory in it has a file `metadata`",
		   directory);
}

bool ctf_loader_finish(struct ctf_loader *loader, const char *directory, struct errmsg *errmsg)
{
	struct ctf_trace *trace = loader->trace;

	if (!loader->failed_path)
		ctf_errmsg_no_trace(directory, errmsg);
	else if (!trace->trace_class_count)
		errmsg_set(errmsg, "%s: %s", loader->failed_path, loader->failure.text);
	else if (comm_is_root(trace->comm))
		ctf_warn(trace, loader->failed_path, "%s", loader->failure.text);
	hash_table_free(&loader->interned, NULL);
	free(loader->failed_path);
	return trace->trace_class_count;
}

static bool on_trace(void *arg, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	struct ctf_loader *loader = arg;
	const struct ctf_trace_class *tc = NULL;
	struct errmsg errmsg;
	size_t size;
	char *metadata = ctf_metadata_read(path, &size, &errmsg);

	if (metadata)
		tc = ctf_loader_add_metadata(loader, directory, metadata, size);
	else
		ctf_loader_report_error(loader, path, errmsg.text);
	if (tc)
		ctf_add_stream_files(loader->trace, directory, tc);
	free(metadata);
	free(path);
	return true;
}

bool ctf_load_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg)
{
	struct ctf_loader loader = { .trace = trace };

	return ctf_discover_traces(
		       &(struct ctf_discovery){ on_trace, ctf_loader_report_error, .arg = &loader },
		       directory, errmsg) &&
	       ctf_loader_finish(&loader, directory, errmsg);
}
