/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the source line of an address, from a file's DWARF. */

#ifndef SYMBOLS_SOURCE_LINES_H
#define SYMBOLS_SOURCE_LINES_H

#include "symbols/elf_file.h"

/* The texts are valid while the file is open. What is not known is NULL or 0. */
struct source_line {
	/* A C++ name is mangled. */
	const char *function;
	const char *file;
	unsigned int line;
};

/*
 * Gives the line of the address, and then that of each call through which its function was inlined.
 * Returns how many there are, which is 0 without debug information.
 */
size_t source_lines_at(const struct elf_file *file, uint64_t address, struct source_line *lines,
		       size_t capacity);

#endif /* SYMBOLS_SOURCE_LINES_H */
