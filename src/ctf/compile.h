/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Works out sizes, and the programs. */

#ifndef CTF_COMPILE_H
#define CTF_COMPILE_H

#include "ctf/builder.h"

void ctf_compile(struct ctf_builder *builder);

#endif /* CTF_COMPILE_H */
