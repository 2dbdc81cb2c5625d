/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the function symbols of one ELF file on this machine. */

#ifndef SYSTEM_SYMBOLS_H
#define SYSTEM_SYMBOLS_H

#include "base/arena.h"
#include "base/hash_table.h"
#include "symbols/elf_file.h"

struct symbol {
	const char *name;
	uint64_t size;
};

/* Zero-initialise before use. */
struct symbols {
	struct hash_table by_address;
	struct arena arena;
};

/*
 * Returns NULL on success, or else the reason. A file with another build ID than `id` is refused.
 */
const char *symbols_read(struct symbols *symbols, const char *path, const struct build_id *id);

/* Returns the function that starts at an address within the file, or NULL. */
static inline const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	return hash_table_get(&symbols->by_address, address, 0);
}

void symbols_free(struct symbols *symbols);

#endif /* SYSTEM_SYMBOLS_H */
