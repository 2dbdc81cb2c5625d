/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Treats an ops table as an array of words, so that it works for any type and any release. */

#include "fabric/ops_table.h"

#include <string.h>

static uintptr_t word_at(const void *table, size_t index)
{
	uintptr_t value;

	memcpy(&value, (const char *)table + index * sizeof(value), sizeof(value));
	return value;
}

void efa_tp_ops_table_swap(struct efa_tp_ops_table *table, void *member, const void *wrappers)
{
	const void *_Atomic *pointer = member;
	const void *real = *pointer;
	size_t wrapper_words = word_at(wrappers, 0) / sizeof(uintptr_t);
	size_t real_words;

	if (!real || real == table->copy)
		return;
	real_words = word_at(real, 0) / sizeof(uintptr_t);
	if (real_words > EFA_TP_OPS_TABLE_WORDS)
		real_words = EFA_TP_OPS_TABLE_WORDS;

	table->real = real;
	table->copy[0] = real_words * sizeof(uintptr_t);
	/*
	 * Most callers ignore `size`, so also copy the entries beyond a `size` that is too small.
	 */
	for (size_t i = 1; i < real_words || i < wrapper_words; i++) {
		uintptr_t function = word_at(real, i);

		table->copy[i] = function && i < wrapper_words && word_at(wrappers, i) ?
					 word_at(wrappers, i) :
					 function;
	}
	*pointer = table->copy;
}

void efa_tp_ops_table_restore(struct efa_tp_ops_table *table, void *member)
{
	const void *_Atomic *pointer = member;

	if (*pointer == table->copy)
		*pointer = table->real;
}
