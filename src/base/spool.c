/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The reader has a cursor for each run in a file, and one for each spool's items in memory. */

#include "config.h"

#include "base/spool.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/compare.h"
#include "base/heap.h"
#include "base/memory.h"
#include "base/text.h"

#define RUN_ITEMS 32768
/* How many items a cursor reads at a time. It divides RUN_ITEMS. */
#define READ_ITEMS 64

struct spool_cursor {
	const struct spool *spool;
	/* The items in memory that have yet to be returned. */
	const char *item, *end;
	/* For a run in the file: where those items are kept, and what is left of the run. */
	char *memory;
	off_t offset, end_offset;
};

struct spool_reader {
	struct spool_cursor *cursors;
	size_t cursor_count;
	struct heap heap;
	/* The first cursor's item has been returned. */
	bool has_returned;
};

static int64_t time_of(const void *item)
{
	return *(const int64_t *)item;
}

static int by_time(const void *a, const void *b)
{
	return COMPARE(time_of(a), time_of(b));
}

static void sort_items(struct spool *spool)
{
	if (spool->items.len)
		qsort(spool->items.data, spool->items.len / spool->item_size, spool->item_size,
		      by_time);
}

static const char *directory(void)
{
	return getenv("TMPDIR") ?: P_tmpdir;
}

/* Unlike tmpfile(), it follows TMPDIR. Returns NULL on failure. */
static FILE *open_temporary_file(void)
{
	char *path = text_format("%s/efa-trace.XXXXXX", directory());
	int fd = mkstemp(path);

	if (fd >= 0)
		unlink(path);
	free(path);
	return fd < 0 ? NULL : fdopen(fd, "w+");
}

void spool_add(struct spool *spool, const void *item)
{
	buffer_add(&spool->items, item, spool->item_size);
	if (spool->items.len < RUN_ITEMS * spool->item_size)
		return;
	sort_items(spool);
	spool->file = spool->file ?: open_temporary_file();
	if (!spool->file || !fwrite(spool->items.data, spool->items.len, 1, spool->file) ||
	    fflush(spool->file))
		err(EXIT_FAILURE, "this trace needs a temporary file in %s (set TMPDIR)",
		    directory());
	spool->run_count++;
	spool->items.len = 0;
}

void spool_free(struct spool *spool)
{
	buffer_free(&spool->items);
	if (spool->file)
		fclose(spool->file);
}

/* Returns whether the cursor has an item. */
static bool refill(struct spool_cursor *cursor)
{
	size_t size = READ_ITEMS * cursor->spool->item_size;

	if (cursor->item != cursor->end || cursor->offset == cursor->end_offset)
		return cursor->item != cursor->end;
	cursor->memory = cursor->memory ?: memory_resize(NULL, size, 1);
	if (pread(fileno(cursor->spool->file), cursor->memory, size, cursor->offset) !=
	    (ssize_t)size)
		err(EXIT_FAILURE, "cannot read a temporary file in %s", directory());
	cursor->offset += (off_t)size;
	cursor->item = cursor->memory;
	cursor->end = cursor->memory + size;
	return true;
}

static void add_cursor(struct spool_reader *reader, struct spool_cursor start)
{
	struct spool_cursor *cursor = &reader->cursors[reader->cursor_count++];

	*cursor = start;
	if (refill(cursor))
		reader->heap.entries[reader->heap.count++] =
			(struct heap_entry){ time_of(cursor->item), cursor };
}

struct spool_reader *spool_reader_open(struct spool *const *spools, size_t count)
{
	struct spool_reader *reader = memory_zalloc(1, sizeof(*reader));
	size_t cursor_count = count;

	for_each(spool, spools, count)
		cursor_count += (*spool)->run_count;
	reader->cursors = memory_zalloc(cursor_count, sizeof(*reader->cursors));
	reader->heap.entries = memory_zalloc(cursor_count, sizeof(*reader->heap.entries));
	for_each(each, spools, count) {
		struct spool *spool = *each;
		off_t run_size = (off_t)(RUN_ITEMS * spool->item_size);

		sort_items(spool);
		if (spool->items.len)
			add_cursor(reader, (struct spool_cursor){ spool, spool->items.data,
								  .end = spool->items.data +
									 spool->items.len });
		for (off_t run = 0; run < (off_t)spool->run_count; run++)
			add_cursor(reader,
				   (struct spool_cursor){ spool, .offset = run * run_size,
							  .end_offset = (run + 1) * run_size });
	}
	heap_build(&reader->heap);
	return reader;
}

const void *spool_reader_next(struct spool_reader *reader)
{
	struct heap *heap = &reader->heap;

	if (reader->has_returned && heap->count) {
		struct spool_cursor *cursor = heap->entries->item;

		cursor->item += cursor->spool->item_size;
		if (refill(cursor))
			heap_replace_first(heap, time_of(cursor->item), cursor);
		else
			heap_remove_first(heap);
	}
	reader->has_returned = true;
	return heap->count ? ((const struct spool_cursor *)heap->entries->item)->item : NULL;
}

void spool_reader_close(struct spool_reader *reader)
{
	for_each(cursor, reader->cursors, reader->cursor_count)
		free(cursor->memory);
	free(reader->cursors);
	free(reader->heap.entries);
	free(reader);
}
