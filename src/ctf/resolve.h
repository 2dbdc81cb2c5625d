/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gives each scope types of its own, in which every location has become a slot. */

#ifndef CTF_RESOLVE_H
#define CTF_RESOLVE_H

#include "ctf/builder.h"

void ctf_resolve(struct ctf_builder *builder);

#endif /* CTF_RESOLVE_H */
