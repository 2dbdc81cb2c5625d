/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads symbol tables through libdw, from local files alone. */

#include "config.h"

#include "analysis/system/symbols.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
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

/*
 * Returns NULL, or the reason. A trace can name any path, and opening a device may block or do
 * harm.
 */
static const char *open_regular(const char *path, int *fd)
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

/* Looks only in DEBUG_DIRECTORY. libdw's own search would also ask a debuginfod server. */
static int
find_debug_file(Dwfl_Module *module, void **data __attribute__((unused)),
		const char *name __attribute__((unused)), Dwarf_Addr base __attribute__((unused)),
		const char *file __attribute__((unused)), const char *link __attribute__((unused)),
		GElf_Word crc __attribute__((unused)), char **found __attribute__((unused)))
{
	struct build_id id = id_of_module(module);
	char *path = text_format(DEBUG_DIRECTORY "/%.2s/%s.debug", id.text, id.text + 2);
	int fd;

	open_regular(path, &fd);
	free(path);
	errno = 0;
	return fd;
}

/* Local symbols come first in a table, so a global name for the same address replaces them. */
static void copy_functions(struct symbols *symbols, Dwfl_Module *module)
{
	for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym entry;
		const char *name =
			dwfl_module_getsym_info(module, i, &entry, &address, &section, NULL, NULL);
		struct symbol *symbol;

		if (!name || !*name || GELF_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_value)
			continue;
		symbol = arena_new(&symbols->arena, struct symbol);
		symbol->name = arena_strndup(&symbols->arena, name, strlen(name));
		symbol->size = entry.st_size;
		hash_table_put(&symbols->by_address, address, 0, symbol);
	}
}

const char *symbols_read(struct symbols *symbols, const char *path, const struct build_id *id)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file,
						  .section_address = dwfl_offline_section_address };
	int fd;
	const char *cause = open_regular(path, &fd);
	Dwfl_Module *module;
	Dwfl *dwfl;

	if (cause)
		return cause;
	dwfl = dwfl_begin(&callbacks);
	/* If this succeeds, libdw owns the descriptor. */
	module = dwfl ? dwfl_report_elf(dwfl, path, path, fd, 0, true) : NULL;
	if (!module) {
		cause = dwfl_errmsg(-1);
		close(fd);
	} else if (*id->text && strcmp(id->text, id_of_module(module).text) != 0) {
		cause = "its build ID is not that of the binary that was traced";
	} else {
		dwfl_report_end(dwfl, NULL, NULL);
		copy_functions(symbols, module);
	}
	dwfl_end(dwfl);
	return cause;
}

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

/* libstdc++ is loaded on demand, so that only machines with C++ programs need it. */
static void find_demangler(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	if (library)
		demangle = dlsym(library, "__cxa_demangle");
}

const char *symbol_demangle(const struct symbol *symbol, struct arena *arena)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *plain = NULL;
	const char *name;
	int status;

	if (!strncmp(symbol->name, "_Z", 2)) {
		pthread_once(&once, find_demangler);
		plain = demangle ? demangle(symbol->name, NULL, NULL, &status) : NULL;
	}
	name = plain ?: symbol->name;
	name = arena_strndup(arena, name, strlen(name));
	free(plain);
	return name;
}

void symbols_free(struct symbols *symbols)
{
	hash_table_free(&symbols->by_address, NULL);
	arena_free(&symbols->arena);
}
