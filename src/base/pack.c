/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Nothing is validated or converted: all ranks run the same build on the same architecture. */

#include "base/pack.h"

#include <stdlib.h>

#include "base/memory.h"

void pack_bytes(struct packer *packer, void *variable, size_t size)
{
	if (!size)
		return;
	if (is_unpacking(packer)) {
		memcpy(variable, packer->in, size);
		packer->in += size;
	} else {
		buffer_add(&packer->out, variable, size);
	}
}

uint64_t pack_number(struct packer *packer, uint64_t number)
{
	pack_value(packer, number);
	return number;
}

void pack_sum(struct packer *packer, uint64_t *sum)
{
	uint64_t part = pack_number(packer, *sum);

	*sum += is_unpacking(packer) ? part : 0;
}

void *pack_items(struct packer *packer, void *items, size_t count, size_t size)
{
	if (is_unpacking(packer))
		items = count ? arena_alloc(packer->arena, count * size) : NULL;
	pack_bytes(packer, items, count * size);
	return items;
}

void pack_string(struct packer *packer, const char **text)
{
	size_t size = pack_number(packer, !is_unpacking(packer) && *text ? strlen(*text) + 1 : 0);

	*text = pack_items(packer, (char *)*text, size, 1);
}

void pack_hash_table(struct packer *packer, const struct hash_table *table, size_t size,
		     void (*each)(struct packer *packer, void *item, void *arg), void *arg)
{
	void *copy = memory_zalloc(1, size);

	for (size_t left = pack_number(packer, table->count), at = 0; left; left--) {
		void *item = is_unpacking(packer) ? copy : hash_table_next(table, &at);

		pack_bytes(packer, item, size);
		each(packer, item, arg);
	}
	free(copy);
}
