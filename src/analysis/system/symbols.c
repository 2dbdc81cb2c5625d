/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Copies a file's symbol table, so that the file can be closed. */

#include "config.h"

#include "analysis/system/symbols.h"

#include <string.h>

#include "symbols/search.h"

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
	struct elf_file file;
	const char *cause = binary_search(&file, path, id, 0);

	if (!cause)
		copy_functions(symbols, file.module);
	elf_file_close(&file);
	return cause;
}

void symbols_free(struct symbols *symbols)
{
	hash_table_free(&symbols->by_address, NULL);
	arena_free(&symbols->arena);
}
