/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Carries structures between processes that run the same program. One function serves both ways:
 * each call here writes what is in a place, or else fills that place.
 */

#ifndef BASE_WIRE_H
#define BASE_WIRE_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/index.h"

struct wire {
	/* What has been written. */
	struct buffer out;
	/* What is left to read, or NULL while it is written. */
	const char *in;
	/* Keeps the texts and arrays that are read. */
	struct arena *arena;
};

static inline bool wire_reads(const struct wire *wire)
{
	return wire->in;
}

void wire_bytes(struct wire *wire, void *place, size_t size);

/* Pointers in it mean nothing on the other side, so each must be carried after it. */
#define wire_copy(wire, place) wire_bytes(wire, &(place), sizeof(__typeof__(place)))

/* Returns the number that is written, or else the one that is read. */
uint64_t wire_number(struct wire *wire, uint64_t number);

/* What is read is added to `*sum`. */
void wire_sum(struct wire *wire, uint64_t *sum);

/* It may be NULL. */
void wire_text(struct wire *wire, const char **text);

/* Each side knows `count`. Returns `items`, or else those that are read. */
void *wire_items(struct wire *wire, void *items, size_t count, size_t size);
#define wire_array(wire, items, count) \
	((items) = wire_items(wire, items, count, sizeof(__typeof__(*(items)))))

/*
 * Carries each item, and calls `each` to carry what that points to. Where the wire is read, the
 * index is not touched, and `each` takes in a copy that lasts for the call.
 */
void wire_index(struct wire *wire, const struct index *index, size_t size,
		void (*each)(struct wire *wire, void *item, void *arg), void *arg);

#endif /* BASE_WIRE_H */
