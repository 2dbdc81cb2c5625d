/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A heap of streams, by the time of each one's next event. */

#include "config.h"

#include "ctf/merge.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/heap.h"

/* Shared out among the streams. */
#define MEMORY (48 << 20)
#define STRIDE_MIN 2048
#define STRIDE_MAX (128 << 10)

struct source {
	struct ctf_walker walker;
	struct ctf_cursor cursor;
};

struct ctf_merge {
	struct source *sources;
	struct heap heap;
	bool started;
};

static void close_source(struct source *source)
{
	ctf_window_free(&source->walker.window);
	ctf_cursor_free(&source->cursor);
}

static bool advance(struct source *source)
{
	struct ctf_packet packet;

	while (!ctf_cursor_next(&source->cursor)) {
		if (!ctf_walker_next(&source->walker, &packet)) {
			close_source(source);
			return false;
		}
		ctf_cursor_enter(&source->cursor, &packet);
	}
	return true;
}

struct ctf_merge *ctf_merge_open(struct ctf_reading *reading)
{
	return ctf_merge_share(reading, 1);
}

static bool has_wanted(const struct ctf_reading *reading, const struct ctf_stream *stream)
{
	for_each(file, stream->files, stream->file_count) {
		const struct ctf_stream_class *class =
			ctf_stream_class(file->layout, file->stream_class);

		for (size_t i = 0; i < class->event_count; i++)
			if (reading->wanted[class->events[i].index])
				return true;
	}
	return false;
}

struct ctf_merge *ctf_merge_share(struct ctf_reading *reading, unsigned int parts)
{
	return ctf_merge_some(reading, NULL, reading->trace->stream_count, parts);
}

struct ctf_merge *ctf_merge_some(struct ctf_reading *reading, const struct ctf_stream **streams,
				 size_t count, size_t parts)
{
	struct ctf_merge *merge = memory_resize(NULL, 1, sizeof(*merge));
	size_t stride = MIN(MAX(MEMORY / parts / MAX(count, 1), STRIDE_MIN), STRIDE_MAX);

	*merge = (struct ctf_merge){ .sources = memory_resize(NULL, count, sizeof(struct source)),
				     .heap.entries = memory_resize(NULL, count,
								   sizeof(struct heap_entry)) };
	for (size_t i = 0; i < count; i++) {
		const struct ctf_stream *stream =
			streams ? streams[i] : &reading->trace->streams[i];
		struct source *source = &merge->sources[i];

		*source = (struct source){ .walker = { reading, stream },
					   .cursor = { reading, stride } };
		if ((!streams || has_wanted(reading, stream)) && advance(source))
			merge->heap.entries[merge->heap.count++] =
				(struct heap_entry){ source->cursor.event.time, source };
	}
	heap_build(&merge->heap);
	return merge;
}

const struct ctf_event *ctf_merge_next(struct ctf_merge *merge)
{
	struct heap *heap = &merge->heap;

	if (merge->started && heap->count) {
		struct source *source = heap->entries->item;

		if (advance(source))
			heap_replace_first(heap, source->cursor.event.time, source);
		else
			heap_remove_first(heap);
	}
	merge->started = true;
	return heap->count ? &((struct source *)heap->entries->item)->cursor.event : NULL;
}

void ctf_merge_close(struct ctf_merge *merge)
{
	for_each(entry, merge->heap.entries, merge->heap.count)
		close_source(entry->item);
	free(merge->heap.entries);
	free(merge->sources);
	free(merge);
}
