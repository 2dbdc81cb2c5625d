/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds a traced program or library on the machine that reads the trace. */

#ifndef SYMBOLS_SEARCH_H
#define SYMBOLS_SEARCH_H

#include "symbols/elf_file.h"

/* Adds a directory of --binaries. Call it before any thread starts. The text is not copied. */
void binary_search_add(const char *directory);

/*
 * Opens the binary that was at `path`, or its file of debug information. The file must have the
 * build ID `id`. If that is empty, it must have `size` bytes, unless that is 0. Returns NULL on
 * success, or else why `path` itself will not do.
 */
const char *binary_search(struct elf_file *file, const char *path, const struct build_id *id,
			  uint64_t size);

#endif /* SYMBOLS_SEARCH_H */
