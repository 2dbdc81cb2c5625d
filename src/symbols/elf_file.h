/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One ELF file on this machine, read through libdw. No debuginfod server is ever asked. */

#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <elfutils/libdwfl.h>

#define BUILD_ID_MAX 64

/* A GNU build ID, in hex. It is empty if it is not known. */
struct build_id {
	char text[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id_of(const uint8_t *bytes, size_t count);

/* Addresses are those of the file's own tables, as if it had not been relocated. */
struct elf_file {
	Dwfl *dwfl;
	/* NULL unless the file is open. */
	Dwfl_Module *module;
	struct build_id id;
	uint64_t size, inode;
};

/* Returns NULL on success, or else the reason. */
const char *elf_file_open(struct elf_file *file, const char *path);

/* May be called on a file that is zeroed or closed. */
void elf_file_close(struct elf_file *file);

/* Returns the symbol that holds the address, or NULL. It is valid while the file is open. */
const char *elf_file_function(const struct elf_file *file, uint64_t address);

/* Returns the address at which the byte at `offset` in the file is loaded, or 0 if it is not. */
uint64_t elf_file_address(const struct elf_file *file, uint64_t offset);

/*
 * Returns NULL, or the reason. A trace can name any path, and opening a device may block or do
 * harm.
 */
const char *open_regular_file(const char *path, int *fd);

#endif /* SYMBOLS_ELF_FILE_H */
