/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A min-heap of data streams, keyed by the time of each one's next event record. */

#include "config.h"

#include "ctf/merge.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/heap.h"

/* Bytes of read buffer, divided among all data streams. */
#define MEMORY_BUDGET (48 << 20)
#define READ_SIZE_MIN 2048
#define READ_SIZE_MAX (128 << 10)

struct merge_input {
	struct ctf_packet_iter iter;
	struct ctf_cursor cursor;
};

struct ctf_merge {
	struct merge_input *inputs;
	struct heap heap;
	bool started;
};

static void close_input(struct merge_input *input)
{
	ctf_packet_buffer_free(&input->iter.buffer);
	ctf_cursor_free(&input->cursor);
}

static bool advance(struct merge_input *input)
{
	struct ctf_packet packet;

	while (!ctf_cursor_next(&input->cursor)) {
		if (!ctf_packet_iter_next(&input->iter, &packet)) {
			close_input(input);
			return false;
		}
		ctf_cursor_set_packet(&input->cursor, &packet);
	}
	return true;
}

struct ctf_merge *ctf_merge_open(struct ctf_reading *reading)
{
	return ctf_merge_open_concurrent(reading, 1);
}

static bool has_wanted_class(const struct ctf_reading *reading, const struct ctf_stream *stream)
{
	for_each(file, stream->files, stream->file_count) {
		const struct ctf_stream_class *sc =
			ctf_find_stream_class(file->trace_class, file->stream_class_id);

		for (size_t i = 0; i < sc->event_class_count; i++)
			if (reading->wanted[sc->event_classes[i].index])
				return true;
	}
	return false;
}

struct ctf_merge *ctf_merge_open_concurrent(struct ctf_reading *reading, unsigned int concurrent)
{
	return ctf_merge_open_streams(reading, NULL, reading->trace->stream_count, concurrent);
}

struct ctf_merge *ctf_merge_open_streams(struct ctf_reading *reading,
					 const struct ctf_stream **streams, size_t count,
					 size_t concurrent)
{
	struct ctf_merge *merge = memory_resize(NULL, 1, sizeof(*merge));
	size_t read_size =
		MIN(MAX(MEMORY_BUDGET / concurrent / MAX(count, 1), READ_SIZE_MIN), READ_SIZE_MAX);

	*merge = (struct ctf_merge){
		.inputs = memory_resize(NULL, count, sizeof(struct merge_input)),
		.heap.entries = memory_resize(NULL, count, sizeof(struct heap_entry))
	};
	for (size_t i = 0; i < count; i++) {
		const struct ctf_stream *stream =
			streams ? streams[i] : &reading->trace->streams[i];
		struct merge_input *input = &merge->inputs[i];

		*input = (struct merge_input){ .iter = { reading, stream },
					       .cursor = { reading, read_size } };
		if ((!streams || has_wanted_class(reading, stream)) && advance(input))
			merge->heap.entries[merge->heap.count++] =
				(struct heap_entry){ input->cursor.event.time, input };
	}
	heap_build(&merge->heap);
	return merge;
}

const struct ctf_event *ctf_merge_next(struct ctf_merge *merge)
{
	struct heap *heap = &merge->heap;

	if (merge->started && heap->count) {
		struct merge_input *input = heap->entries->item;

		if (advance(input))
			heap_replace_first(heap, input->cursor.event.time, input);
		else
			heap_remove_first(heap);
	}
	merge->started = true;
	return heap->count ? &((struct merge_input *)heap->entries->item)->cursor.event : NULL;
}

void ctf_merge_close(struct ctf_merge *merge)
{
	for_each(entry, merge->heap.entries, merge->heap.count)
		close_input(entry->item);
	free(merge->heap.entries);
	free(merge->inputs);
	free(merge);
}
