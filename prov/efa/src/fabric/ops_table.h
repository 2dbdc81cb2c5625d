/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Swaps an ops table of a libfabric object for a copy with our wrappers in it.
 *
 * The application keeps the provider's own objects, so the provider's
 * extensions go on working. Its tables are shared statics, and are never edited.
 */

#ifndef EFA_TP_FABRIC_OPS_TABLE_H
#define EFA_TP_FABRIC_OPS_TABLE_H

#include "core/base.h"

/* Tables grow from release to release. The longest has 14 entries. */
#define EFA_TP_OPS_TABLE_WORDS 32

struct efa_tp_ops_table {
	const void *_Atomic real;
	/* Like every table: its size in bytes, then function pointers. */
	uintptr_t copy[EFA_TP_OPS_TABLE_WORDS];
};

/*
 * `member` is the address of the object's pointer to the table. Each function of
 * `wrappers`, a table of the same type, replaces the provider's if it has one.
 * Calling again takes up a table that the provider has put there since.
 */
void efa_tp_ops_table_swap(struct efa_tp_ops_table *table, void *member, const void *wrappers);

/* Some providers compare a table's address when they close an object. */
void efa_tp_ops_table_restore(struct efa_tp_ops_table *table, void *member);

/* The provider's table, as a `const struct type *`. */
#define efa_tp_real_ops(table, type) ((const struct type *)efa_tp_load(&(table).real))

#endif /* EFA_TP_FABRIC_OPS_TABLE_H */
