/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Any change of the mappings empties the cache of addresses. */

#include "config.h"

#include "analysis/system/address_space.h"

#include <stdlib.h>

#include "base/memory.h"

/* The most mappings that are kept for one process. Further ones are ignored. */
#define MAPPINGS_MAX 4096

static void remove_mapping(struct address_space *space, size_t place)
{
	space->mappings[place] = space->mappings[--space->count];
	hash_table_free(&space->cache, NULL);
}

static struct mapping *mapping_at(const struct address_space *space, uint64_t address)
{
	for_each(mapping, space->mappings, space->count)
		if (address - mapping->base < mapping->size)
			return mapping;
	return NULL;
}

void address_space_load(struct address_space *space, const struct mapping *mapping)
{
	struct mapping *known = mapping_at(space, mapping->base);

	if (known && known->base == mapping->base && known->path == mapping->path) {
		known->is_unconfirmed = false;
		return;
	}
	for (size_t i = space->count; mapping->size && i--;) {
		struct mapping *old = &space->mappings[i];

		if (old->base - mapping->base >= mapping->size &&
		    mapping->base - old->base >= old->size)
			continue;
		space->has_lost_mapping |= old->is_unconfirmed;
		remove_mapping(space, i);
	}
	if (!mapping->size || space->count == MAPPINGS_MAX)
		return;
	if (space->count == space->capacity) {
		space->capacity = 2 * space->capacity + 16;
		space->mappings = memory_resize(space->mappings, space->capacity, sizeof(*mapping));
	}
	space->mappings[space->count++] = *mapping;
	hash_table_free(&space->cache, NULL);
}

void address_space_unload(struct address_space *space, uint64_t base)
{
	const struct mapping *mapping = mapping_at(space, base);

	if (mapping)
		remove_mapping(space, mapping - space->mappings);
}

void address_space_set_build_id(struct address_space *space, uint64_t base,
				const struct build_id *id)
{
	struct mapping *mapping = mapping_at(space, base);

	if (mapping) {
		mapping->build_id = *id;
		hash_table_free(&space->cache, NULL);
	}
}

void address_space_begin_dump(struct address_space *space)
{
	space->has_lost_mapping = false;
	for_each(mapping, space->mappings, space->count)
		mapping->is_unconfirmed = true;
}

bool address_space_end_dump(struct address_space *space)
{
	for (size_t i = space->count; i--;) {
		if (space->mappings[i].is_unconfirmed) {
			space->has_lost_mapping = true;
			remove_mapping(space, i);
		}
	}
	return space->has_lost_mapping;
}

const struct function_code *address_space_resolve(struct address_space *space,
						  struct binaries *binaries, uint64_t address)
{
	const struct mapping *mapping = mapping_at(space, address);
	const struct binary *binary =
		mapping ? binaries_get(binaries, mapping->path, &mapping->build_id) : NULL;
	uint64_t own = mapping && mapping->is_pic ? address - mapping->base : address;
	struct function_code *code = binaries_code_at(binaries, binary, own);

	hash_table_put(&space->cache, address, 0, code);
	return code;
}

void address_space_free(struct address_space *space)
{
	free(space->mappings);
	hash_table_free(&space->cache, NULL);
}
