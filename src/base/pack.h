/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Serialises structures for another rank of the same program. As with XDR, one function serves both
 * directions: each call here appends a variable to the buffer, or fills the variable from it.
 */

#ifndef BASE_PACK_H
#define BASE_PACK_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/hash_table.h"

struct packer {
	/* When packing: the bytes so far. */
	struct buffer out;
	/* When unpacking: the next byte. NULL when packing. */
	const char *in;
	/* Owns the strings and arrays that are unpacked. */
	struct arena *arena;
};

static inline bool is_unpacking(const struct packer *packer)
{
	return packer->in;
}

void pack_bytes(struct packer *packer, void *variable, size_t size);

/* Copies a variable's bytes. Its pointers are invalid on the other rank: pack each one after it. */
#define pack_value(packer, variable) pack_bytes(packer, &(variable), sizeof(__typeof__(variable)))

/* Returns `number` when packing, and the other rank's number when unpacking. */
uint64_t pack_number(struct packer *packer, uint64_t number);

/* Unpacking adds the other rank's value to `*sum`. */
void pack_sum(struct packer *packer, uint64_t *sum);

/* `*text` may be NULL. */
void pack_string(struct packer *packer, const char **text);

/* Both ranks must know `count`. Returns `items` when packing, and the new array when unpacking. */
void *pack_items(struct packer *packer, void *items, size_t count, size_t size);
#define pack_array(packer, items, count) \
	((items) = pack_items(packer, items, count, sizeof(__typeof__(*(items)))))

/*
 * Packs each item's bytes, and calls `each` to pack what the item points to. Unpacking leaves the
 * table alone: `each` gets a temporary copy of the item, and must merge it in.
 */
void pack_hash_table(struct packer *packer, const struct hash_table *table, size_t size,
		     void (*each)(struct packer *packer, void *item, void *arg), void *arg);

#endif /* BASE_PACK_H */
