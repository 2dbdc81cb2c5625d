/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The last stage. It computes the sizes of field classes, and generates a program for each packet
 * context and event class.
 */

#ifndef CTF_COMPILE_H
#define CTF_COMPILE_H

#include "ctf/builder.h"

void ctf_compile(struct ctf_builder *builder);

#endif /* CTF_COMPILE_H */
