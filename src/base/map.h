/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Assigns consecutive indexes, in order of insertion, to 64-bit keys (struct map) or to strings
 * (struct names). Nothing can be removed.
 */

#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero-initialise before use. */
struct map {
	/* The keys, by index. */
	uint64_t *keys;
	size_t count;
	/* A hash table. Each slot has an index plus 1, or 0 if it is free. */
	uint32_t *slots;
	size_t capacity;
};

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	return hash ^ hash >> 32;
}

uint64_t hash_text(uint64_t hash, const char *text, size_t len);

/* Returns the key's index, or `count` if the key is absent. */
size_t map_find(const struct map *map, uint64_t key);

/* Returns the key's index, and adds the key if it is absent. */
size_t map_add(struct map *map, uint64_t key);

void map_free(struct map *map);

/* Zero-initialise before use. */
struct names {
	struct map map;
	/* Copies of the strings, by index. */
	char **each;
};

static inline size_t names_count(const struct names *names)
{
	return names->map.count;
}

/* Like map_find() and map_add(). */
size_t names_find(const struct names *names, const char *text);
size_t names_add(struct names *names, const char *text);

/* Returns the name with the least edit distance from `text`, or NULL if there are no names. */
const char *names_nearest(const struct names *names, const char *text);

void names_free(struct names *names);

#endif /* BASE_MAP_H */
