/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Loads the traces, numbers their classes, and groups their files into data streams. */

#include "config.h"

#include "ctf/open.h"

#include <stdlib.h>
#include <string.h>

#include "base/compare.h"
#include "ctf/loader.h"
#include "ctf/packet.h"
#include "ctf/partition.h"

static int compare_streams(const struct ctf_file *a, const struct ctf_file *b)
{
	return ctf_trace_class_compare(a->trace_class, b->trace_class) ?:
		       COMPARE(a->stream_class_id, b->stream_class_id) ?:
		       COMPARE(a->stream_id, b->stream_id);
}

/*
 * If two files of a data stream begin together, the longer comes first. The packets of the shorter
 * are then skipped as duplicates.
 */
static int by_stream(const void *left, const void *right)
{
	const struct ctf_file *a = left, *b = right;

	return compare_streams(a, b)				   ?:
		       COMPARE(a->has_stream_id, b->has_stream_id) ?:
		       (a->has_stream_id ? COMPARE(a->begin_cycles, b->begin_cycles) ?: COMPARE(b->size, a->size) : 0) ?:
		       strcmp(a->path, b->path);
}

static void group_files_into_streams(struct ctf_trace *trace)
{
	size_t kept = 0;

	for (size_t i = 0; i < trace->file_count; i++)
		if (ctf_identify_file(trace, &trace->files[i]))
			memmove(&trace->files[kept++], &trace->files[i], sizeof(*trace->files));
	trace->file_count = kept;
	if (kept)
		qsort(trace->files, kept, sizeof(*trace->files), by_stream);
	for (size_t i = 0; i < kept; i++) {
		struct ctf_file *file = &trace->files[i];

		if (!i || !file->has_stream_id || !file[-1].has_stream_id ||
		    compare_streams(file, file - 1))
			arena_push(&trace->arena, trace->streams, trace->stream_count)->files =
				file;
		trace->streams[trace->stream_count - 1].file_count++;
		file->base = trace->bytes;
		trace->bytes += file->size;
	}
}

struct ctf_trace *ctf_trace_open(const char *directory, const struct comm *comm,
				 void (*warn)(const char *path, const char *text),
				 struct errmsg *errmsg)
{
	struct ctf_trace *trace = memory_resize(NULL, 1, sizeof(*trace));

	*trace = (struct ctf_trace){ .comm = comm, .warn = warn };
	if (!(comm->size > 1 ? ctf_partition_traces : ctf_load_traces)(trace, directory, errmsg)) {
		ctf_trace_close(trace);
		return NULL;
	}
	for (size_t i = 0; i < trace->trace_class_count; i++) {
		struct ctf_trace_class *tc = trace->trace_classes[i];

		tc->index = i;
		for (size_t j = 0; j < tc->event_class_count; j++) {
			tc->event_classes[j].index = trace->event_class_count;
			*arena_push(&trace->arena, trace->event_classes, trace->event_class_count) =
				&tc->event_classes[j];
		}
	}
	group_files_into_streams(trace);
	return trace;
}

void ctf_trace_close(struct ctf_trace *trace)
{
	arena_free(&trace->arena);
	free(trace);
}
