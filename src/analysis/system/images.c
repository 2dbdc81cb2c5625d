/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A binary is read when the first of its functions is called, and then serves every process. */

#include "config.h"

#include "analysis/system/images.h"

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

static void drop(struct image *image, size_t place)
{
	image->mappings[place] = image->mappings[--image->count];
	hash_table_free(&image->codes, NULL);
}

static struct mapping *mapping_at(const struct image *image, uint64_t address)
{
	for_each(mapping, image->mappings, image->count)
		if (address - mapping->base < mapping->size)
			return mapping;
	return NULL;
}

void image_load(struct image *image, const struct mapping *mapping)
{
	struct mapping *known = mapping_at(image, mapping->base);

	if (known && known->base == mapping->base && known->path == mapping->path) {
		known->is_doubted = false;
		return;
	}
	for (size_t i = image->count; mapping->size && i--;) {
		struct mapping *old = &image->mappings[i];

		if (old->base - mapping->base >= mapping->size &&
		    mapping->base - old->base >= old->size)
			continue;
		image->has_changed |= old->is_doubted;
		drop(image, i);
	}
	if (!mapping->size || image->count == MAPPINGS_MAX)
		return;
	if (image->count == image->room) {
		image->room = 2 * image->room + 16;
		image->mappings = memory_resize(image->mappings, image->room, sizeof(*mapping));
	}
	image->mappings[image->count++] = *mapping;
	hash_table_free(&image->codes, NULL);
}

void image_unload(struct image *image, uint64_t base)
{
	const struct mapping *mapping = mapping_at(image, base);

	if (mapping)
		drop(image, mapping - image->mappings);
}

void image_identify(struct image *image, uint64_t base, const struct build_id *id)
{
	struct mapping *mapping = mapping_at(image, base);

	if (mapping) {
		mapping->id = *id;
		hash_table_free(&image->codes, NULL);
	}
}

void image_begin_dump(struct image *image)
{
	image->has_changed = false;
	for_each(mapping, image->mappings, image->count)
		mapping->is_doubted = true;
}

bool image_end_dump(struct image *image)
{
	for (size_t i = image->count; i--;) {
		if (image->mappings[i].is_doubted) {
			image->has_changed = true;
			drop(image, i);
		}
	}
	return image->has_changed;
}

static const struct binary *binary_of(struct binaries *binaries, const struct mapping *mapping)
{
	uint64_t id = hash_text(0, mapping->id.text, strlen(mapping->id.text));
	struct binary *binary = hash_table_get(&binaries->files, (uintptr_t)mapping->path, id);
	const char *cause;

	if (binary)
		return binary;
	binary = arena_new(&binaries->arena, struct binary);
	binary->path = mapping->path;
	hash_table_put(&binaries->files, (uintptr_t)mapping->path, id, binary);
	cause = symbols_read(&binary->symbols, mapping->path, &mapping->id);
	if (cause) {
		char *text = text_format(
			"%s, so its functions go by address; for names, put the traced binary there",
			cause);

		binaries->trace->warn(mapping->path, text);
		free(text);
	}
	return binary;
}

static struct code *add_code(struct binaries *binaries, const struct binary *binary,
			     uint64_t address)
{
	const struct symbol *symbol = binary ? symbols_find(&binary->symbols, address) : NULL;
	struct calls *calls = binaries->calls;
	struct function *function = arena_new(&calls->arena, struct function);
	struct code *code = arena_new(&binaries->arena, struct code);
	char hex[sizeof("0x") + 16];
	int len = snprintf(hex, sizeof(hex), "0x%" PRIX64, address);

	function->number = calls->function_count;
	function->name = symbol ? symbol_spelling(symbol, &calls->arena) :
				  arena_strndup(&calls->arena, hex, len);
	function->binary = binary ? binary->path : NULL;
	*arena_push(&calls->arena, calls->functions, calls->function_count) = function;
	*code = (struct code){ function, symbol ? symbol->size : 0 };
	hash_table_put(&binaries->codes, (uintptr_t)binary, address, code);
	return code;
}

const struct code *image_look_up(struct image *image, struct binaries *binaries, uint64_t address)
{
	const struct mapping *mapping = mapping_at(image, address);
	const struct binary *binary = mapping ? binary_of(binaries, mapping) : NULL;
	uint64_t own = mapping && mapping->is_movable ? address - mapping->base : address;
	struct code *code = hash_table_get(&binaries->codes, (uintptr_t)binary, own) ?:
				    add_code(binaries, binary, own);

	hash_table_put(&image->codes, address, 0, code);
	return code;
}

void image_free(struct image *image)
{
	free(image->mappings);
	hash_table_free(&image->codes, NULL);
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
