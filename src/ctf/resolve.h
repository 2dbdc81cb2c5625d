/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The stage after parsing. It links event classes to stream classes, and stream classes to clock
 * classes. It also gives each scope a private copy of its field classes, in which every field
 * location is replaced by a decoder slot.
 */

#ifndef CTF_RESOLVE_H
#define CTF_RESOLVE_H

#include "ctf/builder.h"

void ctf_resolve(struct ctf_builder *builder);

#endif /* CTF_RESOLVE_H */
