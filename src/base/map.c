/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Linear probing, at most half full. */

#include "config.h"

#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"

/* edit_distance() compares at most this many characters. */
#define SPELLING_MAX 128

uint64_t hash_text(uint64_t hash, const char *text, size_t len)
{
	hash = hash_mix(hash, len);
	for (size_t at = 0; at < len; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, text + at, MIN(len - at, sizeof(word)));
		hash = hash_mix(hash, word);
	}
	return hash;
}

static uint32_t *slot_of(const struct map *map, uint64_t key)
{
	size_t at = hash_mix(0, key) & (map->capacity - 1);

	while (map->slots[at] && map->keys[map->slots[at] - 1] != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

size_t map_find(const struct map *map, uint64_t key)
{
	uint32_t number = map->count ? *slot_of(map, key) : 0;

	return number ? number - 1 : map->count;
}

size_t map_add(struct map *map, uint64_t key)
{
	uint32_t *slot;

	if (2 * map->count == map->capacity) {
		map->capacity = MAX(2 * map->capacity, 16);
		map->keys = memory_resize(map->keys, map->capacity / 2, sizeof(*map->keys));
		free(map->slots);
		map->slots = memory_zalloc(map->capacity, sizeof(*map->slots));
		for (size_t i = 0; i < map->count; i++)
			*slot_of(map, map->keys[i]) = i + 1;
	}
	slot = slot_of(map, key);
	if (!*slot) {
		map->keys[map->count] = key;
		*slot = ++map->count;
	}
	return *slot - 1;
}

void map_free(struct map *map)
{
	free(map->keys);
	free(map->slots);
}

/* A string's key is its hash. On a collision with another string, the next key is tried. */
static uint64_t key_of(const struct names *names, const char *text)
{
	uint64_t key = hash_text(0, text, strlen(text));

	for (size_t number; (number = map_find(&names->map, key)) < names_count(names) &&
			    strcmp(names->each[number], text) != 0;)
		key++;
	return key;
}

size_t names_find(const struct names *names, const char *text)
{
	return map_find(&names->map, key_of(names, text));
}

size_t names_add(struct names *names, const char *text)
{
	size_t count = names_count(names), old_capacity = names->map.capacity;
	size_t number = map_add(&names->map, key_of(names, text));

	if (names->map.capacity != old_capacity)
		names->each =
			memory_resize(names->each, names->map.capacity / 2, sizeof(*names->each));
	if (number == count)
		names->each[number] = text_format("%s", text);
	return number;
}

/* The Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[SPELLING_MAX + 1], len = strnlen(b, SPELLING_MAX);

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (size_t i = 0; a[i] && i < SPELLING_MAX; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t changed = diagonal + (tolower((unsigned char)a[i]) !=
						     tolower((unsigned char)b[j - 1]));

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[len];
}

const char *names_nearest(const struct names *names, const char *text)
{
	const char *nearest = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < names_count(names); i++) {
		/* Users often omit the "provider:" of an event name. */
		const char *name = names->each[i], *colon = strchr(name, ':');
		size_t edits = edit_distance(text, colon && !strchr(text, ':') ? colon + 1 : name);

		if (edits < least) {
			least = edits;
			nearest = name;
		}
	}
	return nearest;
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names_count(names); i++)
		free(names->each[i]);
	free(names->each);
	map_free(&names->map);
}
