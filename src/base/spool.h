/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Sorts any number of items by time, in bounded memory. It is an external merge sort: what does not
 * fit in memory goes to a temporary file, as sorted runs.
 */

#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include <stdio.h>

#include "base/buffer.h"

/*
 * The items of one thread. An item is a structure whose first member is its time, as an int64_t.
 * Set `item_size`, and zero the rest.
 */
struct spool {
	size_t item_size;
	/* The items that are not in the file. */
	struct buffer items;
	/* NULL until it is needed. It holds `run_count` runs of equal length. */
	FILE *file;
	size_t run_count;
};

/* Exits with a message if the temporary file cannot be written. */
void spool_add(struct spool *spool, const void *item);

void spool_free(struct spool *spool);

/* Merges the items of several spools, which must not change until the reader is closed. */
struct spool_reader *spool_reader_open(struct spool *const *spools, size_t count);

/* Returns NULL after the last item. An item is valid until the next call. Ties have no order. */
const void *spool_reader_next(struct spool_reader *reader);

void spool_reader_close(struct spool_reader *reader);

#endif /* BASE_SPOOL_H */
