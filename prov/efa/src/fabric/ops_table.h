/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Swaps an ops table of a libfabric object, such as its fi_ops_msg, for a copy that holds the
 * plug-in's wrappers.
 *
 * The application keeps the provider's own objects, so the provider's extensions continue to work.
 * The provider's tables are static and shared between objects, so they are never modified.
 */

#ifndef EFA_TP_FABRIC_OPS_TABLE_H
#define EFA_TP_FABRIC_OPS_TABLE_H

#include "core/base.h"

/* Tables grow with each release of libfabric. The longest so far has 14 words. */
#define EFA_TP_OPS_TABLE_WORDS 32

struct efa_tp_ops_table {
	/* The provider's table. */
	const void *_Atomic real;
	/* The table that the object points to: its size in bytes, and then function pointers. */
	uintptr_t copy[EFA_TP_OPS_TABLE_WORDS];
};

/*
 * `member` is the address of the object's pointer to the table. `wrappers` is a table of the same
 * type. Each of its functions replaces the provider's, unless the provider's is NULL. Call this
 * again to wrap a new table that the provider has installed since.
 */
void efa_tp_ops_table_swap(struct efa_tp_ops_table *table, void *member, const void *wrappers);

/* Puts the provider's table back. Some providers compare its address when they close an object. */
void efa_tp_ops_table_restore(struct efa_tp_ops_table *table, void *member);

/* Returns the provider's table, as a `const struct type *`. */
#define efa_tp_real_ops(table, type) ((const struct type *)efa_tp_load(&(table).real))

#endif /* EFA_TP_FABRIC_OPS_TABLE_H */
