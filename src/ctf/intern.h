/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps each type and program once: with a trace for each process, thousands have the same. */

#ifndef CTF_INTERN_H
#define CTF_INTERN_H

#include "base/hash_table.h"
#include "ctf/layout.h"

/* Returns a copy in `arena`, with the parts that `parts` has from earlier calls. Frees `layout`. */
struct ctf_layout *ctf_intern_trace_class(struct ctf_layout *tc, struct arena *arena,
					  struct hash_table *interned);

#endif /* CTF_INTERN_H */
