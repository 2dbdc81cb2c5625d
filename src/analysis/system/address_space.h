/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tracks where a process has loaded its binaries, to find the function at an address. */

#ifndef SYSTEM_ADDRESS_SPACE_H
#define SYSTEM_ADDRESS_SPACE_H

#include "analysis/system/binaries.h"

/* A binary that is loaded into a process. */
struct mapping {
	uint64_t base, size;
	/* From pass_text(), so equal paths are equal pointers. */
	const char *path;
	/* The binary is position-independent: its own addresses are relative to `base`. */
	bool is_pic;
	/* A state dump is in progress, and has not listed this mapping yet. */
	bool is_unconfirmed;
	struct build_id build_id;
};

/* The mappings of one process. Zero-initialise before use. */
struct address_space {
	/* They do not overlap. */
	struct mapping *mappings;
	size_t count, capacity;
	/* The latest state dump has shown that an earlier mapping is gone. */
	bool has_lost_mapping;
	/* The results of address_space_resolve(), by address. */
	struct hash_table cache;
};

/* Adds a copy of the mapping, and removes any that it overlaps. */
void address_space_load(struct address_space *space, const struct mapping *mapping);

/* Each applies to the mapping that contains `base`, if there is one. */
void address_space_unload(struct address_space *space, uint64_t base);
void address_space_set_build_id(struct address_space *space, uint64_t base,
				const struct build_id *id);

/* Call it when LTTng's state dump starts, which lists all of the process's mappings. */
void address_space_begin_dump(struct address_space *space);

/* Removes the mappings that the dump did not list. Returns whether any is gone, as after exec(). */
bool address_space_end_dump(struct address_space *space);

/* The slow path of address_space_code_at(). */
const struct function_code *address_space_resolve(struct address_space *space,
						  struct binaries *binaries, uint64_t address);

/* Returns the function that starts at `address`. It is never NULL. */
static inline const struct function_code *
address_space_code_at(struct address_space *space, struct binaries *binaries, uint64_t address)
{
	return hash_table_get(&space->cache, address, 0) ?:
		       address_space_resolve(space, binaries, address);
}

void address_space_free(struct address_space *space);

#endif /* SYSTEM_ADDRESS_SPACE_H */
