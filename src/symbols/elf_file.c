/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libdw gets callbacks of our own, since its standard ones would ask a debuginfod server. */

#include "config.h"

#include "symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define DEBUG_DIRECTORY "/usr/lib/debug/.build-id"

struct build_id build_id_of(const uint8_t *bytes, size_t count)
{
	struct build_id id = { "" };

	for (size_t i = 0; i < count && i < BUILD_ID_MAX; i++)
		snprintf(id.text + 2 * i, 3, "%02x", bytes[i]);
	return id;
}

static struct build_id id_of_module(Dwfl_Module *module)
{
	const unsigned char *bytes = NULL;
	GElf_Addr address;
	int count = dwfl_module_build_id(module, &bytes, &address);

	return build_id_of(bytes, count > 0 ? count : 0);
}

const char *open_regular_file(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (stat(path, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is no regular file";
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *fd < 0 ? strerror(errno) : NULL;
}

/*
 * Looks only in DEBUG_DIRECTORY. Once it has the debug information, libdw calls this again for the
 * part that dwz has moved to a shared file. It finds that one by itself if this fails.
 */
static int
find_debug_file(Dwfl_Module *module, void **data __attribute__((unused)),
		const char *name __attribute__((unused)), Dwarf_Addr base __attribute__((unused)),
		const char *file __attribute__((unused)), const char *link __attribute__((unused)),
		GElf_Word crc __attribute__((unused)), char **found __attribute__((unused)))
{
	struct build_id id = id_of_module(module);
	char *path = text_format(DEBUG_DIRECTORY "/%.2s/%s.debug", id.text, id.text + 2);
	Dwarf_Addr debug_bias;
	int fd = -1;

	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	if (debug_bias == (Dwarf_Addr)-1)
		open_regular_file(path, &fd);
	free(path);
	errno = 0;
	return fd;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file,
						  .section_address = dwfl_offline_section_address };
	struct stat status = { 0 };
	int fd;
	const char *cause = open_regular_file(path, &fd);

	*file = (struct elf_file){ 0 };
	if (cause)
		return cause;
	fstat(fd, &status);
	file->dwfl = dwfl_begin(&callbacks);
	/* If this succeeds, libdw owns the descriptor. */
	file->module = file->dwfl ? dwfl_report_elf(file->dwfl, path, path, fd, 0, true) : NULL;
	if (!file->module) {
		cause = dwfl_errmsg(-1);
		close(fd);
		elf_file_close(file);
		return cause;
	}
	dwfl_report_end(file->dwfl, NULL, NULL);
	file->id = id_of_module(file->module);
	file->size = status.st_size;
	file->inode = status.st_ino;
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	dwfl_end(file->dwfl);
	*file = (struct elf_file){ 0 };
}

/* libdw falls back on a label without a size, which in a stripped file may be far away. */
const char *elf_file_function(const struct elf_file *file, uint64_t address)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name =
		dwfl_module_addrinfo(file->module, address, &offset, &symbol, NULL, NULL, NULL);

	return name && *name && offset < symbol.st_size ? name : NULL;
}

uint64_t elf_file_address(const struct elf_file *file, uint64_t offset)
{
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(file->module, &bias);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}
