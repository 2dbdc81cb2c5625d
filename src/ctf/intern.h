/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Deduplicates field classes, programs and strings across trace classes. With per-process buffers,
 * thousands of traces have nearly the same metadata.
 */

#ifndef CTF_INTERN_H
#define CTF_INTERN_H

#include "base/hash_table.h"
#include "ctf/trace_class.h"

/*
 * Returns a copy of `tc` in `arena`, and frees `tc`. The copy reuses the objects that earlier calls
 * have put in `interned`.
 */
struct ctf_trace_class *ctf_intern_trace_class(struct ctf_trace_class *tc, struct arena *arena,
					       struct hash_table *interned);

#endif /* CTF_INTERN_H */
