/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gives numbers to 64-bit keys, and to texts, in the order in which they first come. */

#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as all zeros. */
struct map {
	/* By number. */
	uint64_t *keys;
	size_t count;
	/* Numbers from 1, by hash. */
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

/* Returns the key's number, or `count` if it has none. */
size_t map_find(const struct map *map, uint64_t key);

/* The same, but a key that has none gets the next. */
size_t map_add(struct map *map, uint64_t key);

void map_free(struct map *map);

/* Starts as all zeros. */
struct names {
	struct map map;
	/* Copies, by number. */
	char **each;
};

static inline size_t names_count(const struct names *names)
{
	return names->map.count;
}

size_t names_find(const struct names *names, const char *text);
size_t names_add(struct names *names, const char *text);

/* Returns the one that `text` is most likely a misspelling of, or NULL if there are none. */
const char *names_nearest(const struct names *names, const char *text);

void names_free(struct names *names);

#endif /* BASE_MAP_H */
