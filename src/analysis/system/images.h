/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which binaries a process has loaded where, and so which function an address is. */

#ifndef SYSTEM_IMAGES_H
#define SYSTEM_IMAGES_H

#include "analysis/system/calls.h"
#include "analysis/system/symbols.h"

/* A function as it lies in one process. */
struct code {
	const struct function *function;
	/* In bytes, or 0 if that is not known. */
	uint64_t size;
};

/* What all processes share. Set the first two. */
struct binaries {
	struct calls *calls;
	const struct ctf_trace *trace;
	/* By path and build ID; by binary and its own address. */
	struct hash_table files, codes;
	struct arena arena;
};

struct mapping {
	uint64_t base, size;
	/* Equal paths have the same address. */
	const char *path;
	/* Its addresses count from `base`. */
	bool is_movable;
	/* The state dump that is going on has not named it yet. */
	bool is_doubted;
	struct build_id id;
};

/* Of one process. Starts as all zeros. */
struct image {
	/* None overlap. */
	struct mapping *mappings;
	size_t count, room;
	/* The latest dump has done away with one. */
	bool has_changed;
	/* The answers so far. */
	struct hash_table codes;
};

/* It takes the place of those that it overlaps. */
void image_load(struct image *image, const struct mapping *mapping);
void image_unload(struct image *image, uint64_t base);
void image_identify(struct image *image, uint64_t base, const struct build_id *id);

void image_begin_dump(struct image *image);

/* Drops what the dump has not named. Returns whether there was any, as after an exec(). */
bool image_end_dump(struct image *image);

const struct code *image_look_up(struct image *image, struct binaries *binaries, uint64_t address);

static inline const struct code *image_code(struct image *image, struct binaries *binaries,
					    uint64_t address)
{
	return hash_table_get(&image->codes, address, 0) ?: image_look_up(image, binaries, address);
}

void image_free(struct image *image);
void binaries_free(struct binaries *binaries);

#endif /* SYSTEM_IMAGES_H */
