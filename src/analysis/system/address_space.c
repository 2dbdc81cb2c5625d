/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A binary is read when the first of its functions is called, and then serves every process. */

#include "config.h"

#include "analysis/system/address_space.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"

/* Of one process. Further ones are left out. */
#define MAPPINGS_MAX 4096

struct binary {
	const char *path;
	struct symbols symbols;
};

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

static const struct binary *get_binary(struct binaries *binaries, const struct mapping *mapping)
{
	uint64_t id = hash_text(0, mapping->build_id.text, strlen(mapping->build_id.text));
	struct binary *binary = hash_table_get(&binaries->files, (uintptr_t)mapping->path, id);
	const char *cause;

	if (binary)
		return binary;
	binary = arena_new(&binaries->arena, struct binary);
	binary->path = mapping->path;
	hash_table_put(&binaries->files, (uintptr_t)mapping->path, id, binary);
	cause = symbols_read(&binary->symbols, mapping->path, &mapping->build_id);
	if (cause) {
		char *text = text_format(
			"%s, so its functions go by address; for names, put the traced binary there",
			cause);

		binaries->trace->warn(mapping->path, text);
		free(text);
	}
	return binary;
}

static struct function_code *add_code(struct binaries *binaries, const struct binary *binary,
				      uint64_t address)
{
	const struct symbol *symbol = binary ? symbols_find(&binary->symbols, address) : NULL;
	struct calls *calls = binaries->calls;
	struct function *function = arena_new(&calls->arena, struct function);
	struct function_code *code = arena_new(&binaries->arena, struct function_code);
	char hex[sizeof("0x") + 16];
	int len = snprintf(hex, sizeof(hex), "0x%" PRIX64, address);

	function->number = calls->function_count;
	function->name = symbol ? symbol_demangle(symbol, &calls->arena) :
				  arena_strndup(&calls->arena, hex, len);
	function->binary = binary ? binary->path : NULL;
	*arena_push(&calls->arena, calls->functions, calls->function_count) = function;
	*code = (struct function_code){ function, symbol ? symbol->size : 0 };
	hash_table_put(&binaries->codes, (uintptr_t)binary, address, code);
	return code;
}

const struct function_code *address_space_resolve(struct address_space *space,
						  struct binaries *binaries, uint64_t address)
{
	const struct mapping *mapping = mapping_at(space, address);
	const struct binary *binary = mapping ? get_binary(binaries, mapping) : NULL;
	uint64_t own = mapping && mapping->is_pic ? address - mapping->base : address;
	struct function_code *code = hash_table_get(&binaries->codes, (uintptr_t)binary, own) ?:
					     add_code(binaries, binary, own);

	hash_table_put(&space->cache, address, 0, code);
	return code;
}

void address_space_free(struct address_space *space)
{
	free(space->mappings);
	hash_table_free(&space->cache, NULL);
}

static void free_binary(void *binary)
{
	symbols_free(&((struct binary *)binary)->symbols);
}

void binaries_free(struct binaries *binaries)
{
	hash_table_free(&binaries->files, free_binary);
	hash_table_free(&binaries->codes, NULL);
	arena_free(&binaries->arena);
}
