/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which binaries a process has loaded where, and so which function an address is. */

#ifndef SYSTEM_ADDRESS_SPACE_H
#define SYSTEM_ADDRESS_SPACE_H

#include "analysis/system/binaries.h"

struct mapping {
	uint64_t base, size;
	/* Equal paths have the same address. */
	const char *path;
	/* Its addresses count from `base`. */
	bool is_pic;
	/* The state dump that is going on has not named it yet. */
	bool is_unconfirmed;
	struct build_id build_id;
};

/* Of one process. Starts as all zeros. */
struct address_space {
	/* None overlap. */
	struct mapping *mappings;
	size_t count, capacity;
	/* The latest dump has done away with one. */
	bool has_lost_mapping;
	/* The answers so far. */
	struct hash_table cache;
};

/* It takes the place of those that it overlaps. */
void address_space_load(struct address_space *space, const struct mapping *mapping);
void address_space_unload(struct address_space *space, uint64_t base);
void address_space_set_build_id(struct address_space *space, uint64_t base,
				const struct build_id *id);

void address_space_begin_dump(struct address_space *space);

/* Drops what the dump has not named. Returns whether there was any, as after an exec(). */
bool address_space_end_dump(struct address_space *space);

const struct function_code *address_space_resolve(struct address_space *space,
						  struct binaries *binaries, uint64_t address);

static inline const struct function_code *
address_space_code_at(struct address_space *space, struct binaries *binaries, uint64_t address)
{
	return hash_table_get(&space->cache, address, 0) ?:
		       address_space_resolve(space, binaries, address);
}

void address_space_free(struct address_space *space);

#endif /* SYSTEM_ADDRESS_SPACE_H */
