/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns the symbols of C++ into the names in the source. */

#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "base/arena.h"

/* Returns a copy of the name in `arena`, demangled if it is a C++ name. */
const char *symbol_demangle(const char *name, struct arena *arena);

#endif /* SYMBOLS_DEMANGLE_H */
